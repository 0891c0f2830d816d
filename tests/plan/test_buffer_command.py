"""`ascendc-skills plan buffers`, as typed, and the formulas that it reads."""

import json
import random

import numpy as np
import pytest
from buffer_graphs import random_formulas

from ascendc_skills.cli import main
from ascendc_skills.errors import InputError
from ascendc_skills.paths import ROOT
from ascendc_skills.plan.buffers.graph import read_graph
from ascendc_skills.plan.buffers.samples import evaluate

ADAM = ROOT / "skills/ascendc-paradigms/assets/adam_apply_one_assign/graph.yaml"
GATED = (
    "dtype: float16\ninputs: {x: [7, 3, 19], gate: [3, 1], bias: [19]}\noutputs:\n  y: (x + bias) / (1 + exp(-gate))\n"
)


@pytest.fixture
def plan(capsys, tmp_path):
    def run(text, *options):
        (path := tmp_path / "graph.yaml").write_bytes(text.encode())
        return main(["plan", "buffers", str(path), *map(str, options)]), *capsys.readouterr()

    return run


def with_formula(formula):
    return f"inputs: {{x: [2, 3], gate: [2]}}\noutputs:\n  y: {json.dumps(formula)}\n"


@pytest.mark.parametrize("chip", ["910b", "950"])
@pytest.mark.parametrize(("options", "peak"), [([], 4), (["--hold-outputs"], 5), (["--no-fusion"], 5)])
def test_adam(plan, chip, options, peak):
    data = json.loads(plan(ADAM.read_text(), "--json", "--chip", chip, *options)[1])
    assert (data["logical_peak"], data["physical_peak"], data["physical_peak_is_least"]) == (5, peak, True)
    assert data["buffer_bytes"] == {"910b": {4: 47_104, 5: 37_664}, "950": {4: 63_488, 5: 50_784}}[chip][peak]
    assert max(len(step["during"]) for step in data["steps"]) == peak


def test_run_and_emit(plan, tmp_path):
    status, out, _ = plan(GATED, "--run", "--emit", tmp_path / "out.asc", "--json")
    assert (status, json.loads(out)["verdict"]) == (0, "clean")
    assert "int main()" in (tmp_path / "out.asc").read_text()


def test_a_file_from_windows_gives_the_same_plan(plan):
    retyped = GATED.replace("dtype: float16", "DType: FP16").replace("exp", "Exp").replace("\n", "\r\n\r\n")
    assert plan("\ufeff" + retyped) == plan(GATED)


def test_notes(plan):
    out = plan("inputs: {a: [2], b: [3], c: []}\noutputs: {y: a, z: b}")[1]
    assert "no output needs c" in out
    assert "each shape has its own loop" in out


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (with_formula("x + gat"), "graph.yaml:3: output 'y': unknown name 'gat' at column 5; did you mean 'gate'?"),
        (with_formula("y + 1"), "a formula names inputs and earlier outputs"),
        (with_formula("tanh(x)"), "unknown function 'tanh' at column 1"),
        (with_formula("__import__('os')"), "unknown function '__import__'"),
        (with_formula("x * gate"), "shapes [2, 3] and [2] do not broadcast at column 3"),
        (with_formula("x ** 2"), "there is no power"),
        (with_formula("max(x)"), "max takes two or more arguments"),
        (with_formula("exp(x, x)"), "exp takes one argument"),
        (with_formula("(x"), "expected an operator or ')', but found the end at column 3"),
        (with_formula(""), "but found the end"),
        (with_formula("x + 1 / 0"), "no finite float32 at column 7"),
        (with_formula("x * 1e39"), "no finite float32"),
        (with_formula("(" * 100_000), "limit of 100 levels"),
        (with_formula("-" * 101 + "x"), "limit of 100 levels"),
        (with_formula("x" + " + x" * 257), "limit of 256 operations"),
        (with_formula("1" + "+1" * 100_000), "limit of 10,000 operators"),
        (with_formula("9" * 65), "limit of 64 characters"),
        (with_formula(["x"]), "expected a formula"),
        ("inputs: {a: [1], b: [1]}\noutputs: {y: max(a, b)}", "between { } a formula with a comma needs quotes"),
        ("inputs: {x: [1, 1, 1, 1, 1, 1, 1, 1, 1]}\noutputs: {y: x}", "limit of 8"),
        ("inputs: {a: [2000000, 1], b: [2000000]}\noutputs: {y: a + b}", "limit of 2^40 elements"),
        ("inputs: {x: (4, 5)}\noutputs: {y: x}", "a shape is a list of sizes"),
        ("inputs: {x: [-1]}\noutputs: {y: x}", "a shape is a list of sizes"),
        ("inputs: {x: [true]}\noutputs: {y: x}", "a shape is a list of sizes"),
        ("inputs: {on: [1]}\noutputs: {y: on}", "put it in quotes"),
        ("inputs: {x: [1]}\noutputs: {x: x}", "an input has this name already"),
        ('inputs: {x: [1]}\noutputs: {"y\\n#error": x}', "a name has up to 64 letters"),
        ("inputs: {x: [1]}\noutputs: {'y*/\\': x}", "a name has up to 64 letters"),
        (f"inputs: {{{', '.join(f'x{n}: []' for n in range(65))}}}\noutputs: {{y: x0}}", "limit of 64"),
        ("inputs: {x: [1]}\noutput: {y: x}", "graph.yaml:2: unknown or repeated key 'output'"),
        ("inputs: {x: [1]}", "`outputs` must map at least one name"),
        (GATED.replace("float16", "int8"), "dtype is float32, float16 or bfloat16"),
        ("", "a graph is a mapping"),
        ("inputs: {x: [100000000]}\noutputs: {y: x}", "use smaller shapes"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_gets_one_line(plan, text, said):
    status, out, err = plan(text, "--run")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert said in err


@pytest.mark.parametrize("formula", ["x" + " + x" * 256, "exp(" * 100 + "x" + ")" * 100])
def test_a_graph_at_a_limit_is_planned(plan, formula):
    assert plan(with_formula(formula))[0] == 0


@pytest.mark.parametrize(("name", "said"), [("graph.yaml", "overwrite the graph"), ("no/out.asc", "cannot write")])
def test_a_bad_place_to_emit(plan, tmp_path, name, said):
    status, _, err = plan(GATED, "--emit", tmp_path / name)
    assert status == 2
    assert said in err


def test_formulas_mean_what_they_do_in_numpy():
    rng, values = random.Random(0), {"a": np.float32([0.5, 1.75, 3]), "b": np.float32([[1.25], [2.5]])}
    functions = {"exp": np.exp, "log": np.log, "sqrt": np.sqrt, "max": np.maximum, "min": np.minimum}
    cases = [{"y": text} for text in ("a - b - a", "a / b / 2 * a", "-a * -b + +a", "a - -2.e0 * .5", "a / 1e-39 / b")]
    for outputs in cases + [random_formulas(rng, values, 6) for _ in range(200)]:
        known = functions | values
        got = evaluate(read_graph({"inputs": {"a": [3], "b": [2, 1]}, "outputs": outputs}), values)
        for name, text in outputs.items():
            with np.errstate(all="ignore"):
                known[name] = eval(text, known)
            np.testing.assert_allclose(got[name], known[name], rtol=1e-4, atol=1e-6, err_msg=text)


def test_any_text_is_read_or_refused_in_one_printable_line():
    rng = random.Random(0)
    pieces = [*"x+-*/(),.e0 \n\0\\'²٣\u202e\u2028\ud800", "exp(", "max(", "1e38", "1e-45", "**"]
    refused = []
    for _ in range(3000):
        try:
            read_graph({"inputs": {"x": [2]}, "outputs": {"y": "".join(rng.choices(pieces, k=rng.randint(0, 7)))}})
        except InputError as error:
            refused.append(str(error))
    assert 0 < len(refused) < 3000
    assert all(map(str.isprintable, refused))
