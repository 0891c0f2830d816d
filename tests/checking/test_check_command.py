"""`ascendc-skills check` on a knowledge base whose one recipe is spoilt in various ways."""

import json
import shlex
from pathlib import Path

import pytest

from ascendc_skills import cli
from ascendc_skills.errors import InputError

RECIPE = Path(__file__).with_name("toy_recipe.py").read_text()
SHAPES = "sweep(length=[40, 0, 17, 1, 16])"
NO_REUSE_FLAG = {"        order(HardEvent.MTE3_MTE2)\n": ""}
WRONG = {"tile, 2, count": "tile, 3 if length > 16 else 2, count"}


@pytest.fixture
def check(tmp_path):
    """Runs the command, after `edits` to the recipe if there are any."""
    (tmp_path / "routes.yaml").write_text("routes: {}\n")
    path = tmp_path / "checks/toy/double_it.py"
    path.parent.mkdir(parents=True)
    path.write_text(RECIPE)

    def run(*argv, edits=()):
        for old, new in dict(edits).items():
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new, 1))
        args = cli.parse(["check", *argv], tmp_path)
        return args.run(args)

    run.path = path
    return run


def failure(reply):
    (result,) = reply.data["checks"]
    assert (reply.status, result["passed"]) == (1, False)
    assert f"{result['id']} failed" in reply.text
    return result["failure"]


def test_a_sound_recipe_passes(check):
    reply = check()
    (result,) = json.loads(json.dumps(reply.data))["checks"]
    assert reply.status == 0
    expected = {"id": "double-it", "page": None, "passed": True, "cases": 10, "cpp": "not-run", "mistakes": 1}
    assert expected.items() <= result.items()
    assert "1 of 1 checks passed" in reply.text


@pytest.mark.parametrize(
    ("argv", "cases"), [(["--full"], 12), (["--chip", "910b"], 5), (["Double_It", "--shape", "length=33"], 2)]
)
def test_options_choose_the_cases(check, argv, cases):
    assert check(*argv).data["checks"][0]["cases"] == cases


def test_a_failure_names_its_smallest_shape(check):
    text = failure(check(edits=NO_REUSE_FLAG))
    assert "chip 2201, length=17" in text
    assert "overwrite-before-read" in text


@pytest.mark.parametrize(
    "edits",
    [
        {},
        {SHAPES: "sweep(length=[1])"},
        {SHAPES: "sweep(length=[17], dtype=['float32'])"},
        {SHAPES: "sweep(length=[1], cores=[1]) + sweep(cores=[1], length=[17])"},
        {SHAPES: "sweep(length=[1], cores=[1]) + sweep(length=[17])"},
        {SHAPES: "sweep(length=[1])", "length=[100]": "length=[100], cores=[2]"},
        {SHAPES: "sweep(length=[17], perm=['0,2,1'])"},
        {SHAPES: "sweep(length=[17], form='a b'.split(','))"},
        {SHAPES: "sweep(length=[17], causal=[True])"},
    ],
    ids=["plain", "full", "text", "order", "fewer axes", "more axes", "comma", "space", "bool"],
)
def test_the_repeat_command_gives_the_same_failure(check, edits):
    first = check("--full", edits=WRONG | edits)
    program, command, *argv = shlex.split(first.data["checks"][0]["repeat"])
    assert (program, command) == ("ascendc-skills", "check")
    again = check(*argv)
    assert failure(again) == failure(first)
    assert again.data["checks"][0]["cases"] == 1


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        (WRONG, "17 of the 17 elements of `y` differ"),
        ({"tile=64": "tile=96"}, "only in the plan: UB [0, 96); only in the run: UB [0, 64)"),
        ({"tile=64": "tile=(2, 64)"}, "only in the plan: UB [64, 128)"),
        ({"Output(2 * x)": "Output(2 * x, atol=100)"}, "an all-zero 'y' would pass"),
        ({"range(0, length, 16)": "range(0, length - 1, 16)"}, "undefined-result"),
        ({"        order(HardEvent.V_MTE3)": "        ac.abs(tile[8:], tile[8:], 0)"}, "read-before-write"),
        ({"2, count)": "1, count); ac.muls(tile, tile, 2, count)"}, "with auto-sync off"),
        ({'"out-of-bounds"': '"wrong-result"'}, "should draw wrong-result, but at chip 2201, length=1"),
        ({': "16"}': ': "min(length - offset, 16)"}'}, "but every shape passes"),
        (
            {
                "})]": "}, shape={'length': 17, 'short': 1})]",
                "length, **_": "length, short=0",
                "(length)": "(length - short)",
            },
            "even without its edit",
        ),
        ({'{"min(16,': '{"min(61,'}, "stands there 0 times"),
        ({"== 64": "== 60"}, "double_it.py:37: AssertionError"),
        ({"def double(x, y, length):": "def double(x, y, length)"}, "double_it.py:15: SyntaxError"),
        ({"rng.standard_normal": "rng.nothing"}, "double_it.py:32: AttributeError"),
        ({"check = Check": "other = Check"}, "must end with `check = Check"),
        ({SHAPES: "[]"}, "no shapes"),
        ({"Output(2 * x)": "2 * x"}, "no Output"),
        ({"blocks=1": "blocks=0"}, "1 to 65535 blocks"),
        ({"blocks=1": "blocks=1, launches=0"}, "launches"),
        ({"pipe, buffer =": "ac.TQue(ac.TPosition.GM); pipe, buffer ="}, "is not modelled"),
    ],
)
def test_a_spoilt_recipe_fails_and_says_why(check, edits, words):
    assert words in " ".join(failure(check(edits=edits)).split())


def test_a_recipe_may_declare_that_it_needs_auto_sync(check):
    edits = {"2, count)": "1, count); ac.muls(tile, tile, 2, count)", "    full=": "    needs_auto_sync=True, full="}
    assert check(edits=edits).status == 0


def test_a_file_with_a_bom_and_crlf_is_the_same_check(check):
    expected = check("--mutate").data
    check.path.write_bytes(RECIPE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert check("--mutate").data == expected


def test_every_needed_flag_is_missed(check):
    reply = check("--mutate")
    assert (reply.status, reply.data["mutants"]) == (0, {"total": 3, "caught": 3})


@pytest.mark.parametrize(
    ("edits", "total", "words"),
    [
        ({SHAPES: "sweep(length=[1, 16])"}, 3, "without MTE3_MTE2 at double_it.py:28"),
        ({"2, count)": "2, count); ac.pipe_barrier(ac.Pipe.V)"}, 4, "at double_it.py:25"),
        ({"2, count)": "2, count); order(HardEvent.V_MTE2)"}, 4, "without V_MTE2 at double_it.py:25"),
    ],
)
def test_a_surviving_mutant_fails_the_check(check, edits, total, words):
    assert check(edits=edits).status == 0
    reply = check("--mutate")
    assert words in failure(reply)
    assert reply.data["mutants"] == {"total": total, "caught": total - 1}


def test_one_failure_hides_no_other_check(check):
    check.path.with_name("broken.py").write_text("raise SystemExit(0)\n")
    reply = check("--jobs", "2")
    assert reply.status == 1
    assert [(each["id"], each["passed"]) for each in reply.data["checks"]] == [("broken", False), ("double-it", True)]


def test_show_prints_a_claim_or_a_mistake(check):
    assert check("double-it", "--show", "tile-bytes").text == "64 B"
    text = check("double-it", "--show", "no-clamp").text
    assert text.startswith("- min(16, length - offset)\n+ 16\ncaught on chip 2201, length=1:\nerror[out-of-bounds]")
    assert text == check("double-it", "--show", "no-clamp").text


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["duble-it"], "the nearest: double-it"),
        (["--jobs", "0"], "at least 1"),
        (["--chip", "310"], "unknown chip"),
        (["--shape", "length=1"], "exactly one check id"),
        (["double-it", "--shape", "rows=1"], "length"),
        (["double-it", "--shape", "length=many"], "'many'"),
        (["double-it", "--shape", "length=-1"], "negative"),
        (["double-it", "--show", "nothing"], "no-clamp, tile-bytes"),
    ],
)
def test_bad_usage(check, argv, words):
    with pytest.raises(InputError, match=words):
        check(*argv)


def test_the_program_prints_one_json_object_and_sets_its_status(capsys):
    assert cli.main(["check", "first-kernel", "--chip", "950", "--shape", "length=9", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["checks"][0]["chips"] == [3510]
    assert cli.main(["check", "no-such-check", "--json"]) == 2
    printed = capsys.readouterr()
    assert json.loads(printed.out)["error"] in printed.err
