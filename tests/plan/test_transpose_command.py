"""`ascendc-skills plan transpose`, as typed."""

import json
import shlex
import shutil

import pytest

from ascendc_skills.cli import main, parse
from ascendc_skills.paths import ROOT


@pytest.fixture
def plan(capsys):
    def run(line):
        return main(["plan", "transpose", *shlex.split(line)]), *capsys.readouterr()

    return run


def test_the_padded_tile_fits_ub(plan):
    status, out, _ = plan("--shape 59545,67 --perm 1,0 --dtype float32 --run --json")
    data = json.loads(out)
    assert (status, data["tiling_key"], data["strategy"], data["verdict"]) == (0, 10002, "CUT_ONCE", "clean")
    assert (data["tiling"]["outUbFactor"], data["ub_bytes"]) == (944, 67 * 944 * 4)


def test_the_text_says_why(plan):
    _, out, _ = plan("--shape 50,76,306 --perm 0,2,1")
    assert "GATHER: its tile" in out and "CUT_ONCE (10002): the output cut, at output position 0" in out
    assert "inputShape={50,76,306}" in out and "run " not in out


@pytest.mark.parametrize(
    ("line", "strategy"),
    [
        ("--shape '[4, 0, 3]' --perm '(2, 0, 1)'", "TENSOR_MOVE"),
        ("--shape 0,9999999999999999999 --perm 1,0", "TENSOR_MOVE"),
        ("--shape '' --perm ''", "TENSOR_MOVE"),
        ("--shape 4x5x6 --perm -1,0,-2 --dtype BFloat16", "SMALL_SHAPE"),
        ("--shape 4,5,6 --perm 2,1,0 --dtype bool --chip 910b", "ANY_PERM"),
        ("--shape 3,70,50 --perm 0,2,1 --dtype half --chip A2 --cores 2", "VCONV_021"),
        ("--shape 70,50 --perm 1,0 --dtype double --strategy gather_transpose", "GATHER"),
        ("--shape 70,50 --perm 1,0 --strategy 10007", "VCONV"),
    ],
)
def test_it_runs(plan, line, strategy):
    status, out, _ = plan(f"{line} --run --json")
    data = json.loads(out)
    assert (status, data["strategy"], data["verdict"]) == (0, strategy, "clean")
    assert (ROOT / "skills" / f"ascendc-{data['page'].replace('/', '/references/', 1)}.md").is_file()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--shape 2,3 --perm 0,0", "axis 0 twice"),
        ("--shape 2,3 --perm 1,-1", "axis 1 twice"),
        ("--shape 2,3 --perm 0,2", "perm[1] is 2"),
        ("--shape 2,3 --perm 0", "2, not 1"),
        ("--shape 1,1,1,1,1,1,1,1,1 --perm 0,1,2,3,4,5,6,7,8", "rank 9"),
        ("--shape 2,-3 --perm 1,0", "axis 1 of the shape"),
        ("--shape 2,,3 --perm 1,0", "--shape takes whole numbers"),
        ("--shape 2,3 --perm 1,0.0", "--perm takes whole numbers"),
        ("--shape 2,3 --perm 1,0 --dtype int4", "unknown dtype"),
        ("--shape 2,3 --perm 1,0 --cores 0", "--cores"),
        ("--shape 2,3 --perm 1,0 --strategy fast", "unknown strategy"),
        ("--shape 2,3 --perm 1,0 --strategy n-last", "the last axis moves"),
        ("--shape 2,3 --perm 1,0 --strategy big_dim --chip 2201", "NDDMA"),
        ("--shape 8192,8193 --perm 1,0 --run", "too large to run"),
        ("--shape 65536,65536 --perm 1,0 --chip 2201", "2^32"),
    ],
)
def test_bad_input_gets_one_line(plan, line, said):
    status, out, err = plan(line)
    assert (status, out, err.count("\n")) == (2, "", 1) and said in err


def test_a_broken_kernel_is_faulty(tmp_path):
    checks = shutil.copytree(ROOT / "checks" / "performance", tmp_path / "checks" / "performance")
    kernel = checks / "transpose_small_shape.py"
    kernel.write_text(kernel.read_text().replace("x_gm[dot(index, x_strides) :]", "x_gm"))
    args = parse(["plan", "transpose", "--shape", "20,30", "--perm", "1,0", "--run"], tmp_path)
    reply = args.run(args)
    assert (reply.status, reply.data["verdict"], reply.data["findings"][0]["code"]) == (1, "faulty", "wrong-result")
