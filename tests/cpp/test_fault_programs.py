"""Programs modelled on bugs in real kernels. Each is right as it is, and has one fault with -D FAULT."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("faults")
CASES = json.loads((FOLDER / "cases.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: Path(case["file"]).stem)
def test_only_the_faulty_build_draws_an_error(command, case):
    argv = ["verify", FOLDER / case["file"], "--chip", case["chip"], *case["flags"]]
    sound, faulty = command(*argv), command(*argv, "-D", "FAULT")
    assert (sound["status"], sound["findings"], sound["stdout"]) == (0, [], "output matches\n")
    assert (faulty["status"], faulty["verdict"]) == (1, "faulty")
    first = faulty["findings"][0]
    assert (first["severity"], first["kind"] in case["kinds"]) == ("error", True), first
    files = {Path(at["file"]).name for finding in faulty["findings"] for at in finding["locations"]}
    assert case["file"] in files or first["kind"] == "wrong-result"


def test_every_program_has_a_case():
    assert {path.name for path in FOLDER.glob("*.asc")} == {case["file"] for case in CASES}
