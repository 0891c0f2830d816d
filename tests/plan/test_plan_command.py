"""`ascendc-skills plan split`, as typed."""

import json
import subprocess
import sys

import pytest

from ascendc_skills.cli import main


@pytest.fixture
def plan(capsys):
    def run(line):
        return main(["plan", *line.split()]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("line", ["--json split {}", "split --json {}", "split {} --json"])
def test_json_may_stand_anywhere(plan, line):
    status, out, _ = plan(line.format("--length 1000003 --buffers 6 --chip 910b --dtype Float"))
    data = json.loads(out)
    assert (status, data["chip"], data["used_cores"], data["tile"], data["ub_bytes"]) == (0, 2201, 48, 7848, 188_352)
    assert data["normal"] == {"size": 20_840, "loops": 3, "last_tile": 5144}
    assert data["tail"] == {"size": 20_523, "loops": 3, "last_tile": 4827}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--length 0", "core 0, 0 elements in 0 loops"),
        ("--length 9", "the last tile ends 4 B into a 32 B block"),
        ("--length 4096 --align 512", "cores 0 to 30, each 128 elements in 1 loop"),
        (f"--length {2**63 - 1}", "uint64_t"),
        ("--rows 49 --cols 8", "25 of 48"),
        ("--rows 1000 --cols 128 --cores 1 --buffers 2 --chip 950", "1,000 rows in 5 loops: 4 x 248 + 8"),
        ("--rows 1000 --cols 128 --cores 1 --reserve 184320", "4 buffers of 1,024 B: 4,096 of 4,096 B"),
        ("--rows 2 --cols 20000", "20,000 elements in 2 loops: 1 x 11,776 + 8,224"),
    ],
)
def test_the_split_is_explained(plan, options, said):
    status, out, _ = plan(f"split {options}")
    assert status == 0
    assert said in out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give either --length"),
        ("--rows 4", "both --rows and --cols"),
        ("--length 4 --rows 4 --cols 4", "give either"),
        ("--length -1", "length must be at least 0"),
        ("--length 1e6", "--length takes a whole number"),
        (f"--length {2**63}", "length must be below 2^63"),
        ("--rows 4 --cols 0", "cols must be at least 1"),
        ("--length 4 --cores 0", "--cores must lie in [1, 48]"),
        ("--length 4 --cores 49", "--cores must lie in [1, 48]"),
        ("--length 4 --buffers 0", "buffers must be at least 1"),
        ("--length 4 --buffers 6000", "need 192,000 B of UB"),
        ("--length 4 --reserve 200000", "--reserve must lie in [0, 188416]"),
        ("--length 4 --align 48", "multiple of 32 B"),
        ("--length 4 --chip 310", "unknown chip"),
        ("--length 4 --dtype real", "unknown dtype"),
    ],
)
def test_bad_input_is_one_line(plan, options, cause):
    status, out, err = plan(f"split {options}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_listing_the_planners_loads_none_of_them():
    code = """
import atexit, sys
from ascendc_skills.cli import main
atexit.register(lambda: print([name for name in sys.modules if name.startswith("ascendc_skills.cli.plan.")]))
main(["plan", "--help"])
"""
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "split" in out
    assert out.endswith("[]\n")
