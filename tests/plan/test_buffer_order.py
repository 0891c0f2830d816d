"""The peaks of `plan buffers`, and the rules that its traces keep."""

import random

import pytest
from buffer_graphs import least_peak, plan_of, random_graph

from ascendc_skills.plan.buffers.graph import in_order
from ascendc_skills.plan.buffers.lowering import lower


def graph(dtype="float32", **outputs):
    return {"dtype": dtype, "inputs": {name: [8] for name in "abcdx"}, "outputs": outputs}


def assert_least(document, arch, hold=False):
    plan = plan_of(document, arch, hold_outputs=hold)
    results = plan.graph.outputs.values()
    instructions = [*map(lower(in_order(results)).get, results)]
    casts = document["dtype"] != "float32"
    assert plan.logical == (least_peak(in_order(results), results, hold=hold), True)
    assert plan.physical == (least_peak(in_order(instructions), instructions, True, arch == 3510, casts, hold), True)
    return plan.physical.buffers


def test_peaks_match_an_exhaustive_search():
    for seed in range(400):
        rng = random.Random(seed)
        document = random_graph(rng, rng.randint(1, 8), rng.randint(1, 4))
        assert_least(document, rng.choice([2201, 3510]), hold=rng.random() < 0.25)


@pytest.mark.parametrize(
    ("document", "on_2201", "on_3510"),
    [
        (graph(y="a + b + c + d"), 3, 3),  # one chain would take 5
        (graph(y="x + exp(x) * sqrt(x)"), 3, 2),
        (graph(y="a * b + c * d"), 3, 3),  # MulAddDst, where a plain Add would take 4
        (graph(y="a * 2 + b"), 2, 2),  # Axpy
        (graph(y="1 / x"), 3, 2),  # 2201 fills a buffer with the constant
        (graph(p="exp(x) + 1", q="exp(x) * 2", y="p * q + x"), 4, 3),  # a chain with two results
        (graph("float16", y="(a * 0.5 + (c + b)) * c * b"), 4, 4),  # `a` is cast before the step that could use it
        (graph(y="x"), 1, 1),
        (graph("float16", y="x"), 2, 2),
        (graph(y="2 * 3"), 1, 1),
    ],
)
def test_known_peaks(document, on_2201, on_3510):
    assert [assert_least(document, arch) for arch in (2201, 3510)] == [on_2201, on_3510]


def test_traces_keep_the_rules():
    for seed in range(120):
        rng = random.Random(seed)
        plan = plan_of(random_graph(rng, rng.randint(1, 16), 4, (3, 40), broadcast=True), rng.choice([2201, 3510]))
        for loop in plan.loops:
            steps = loop.steps
            assert [{}, *(step.after for step in steps)] == [*(step.before for step in steps), {}]
            for index, step in enumerate(steps):
                assert step.reads.items() <= step.before.items()
                assert len(set(step.during.values())) == len(step.during)
                assert step.kind in ("fused", "expand") or not set(step.writes.values()) & set(step.before.values())
                assert set(step.after) == {node for later in steps[index + 1 :] for node in later.reads} & {
                    *step.during
                }
        assert max(len(step.during) for loop in plan.loops for step in loop.steps) == plan.physical.buffers
        assert 0 <= plan.chip.ub_budget - plan.physical.buffers * plan.buffer_bytes < 32 * plan.physical.buffers
        assert plan.buffer_bytes % 32 == 0


@pytest.mark.parametrize("arch", [2201, 3510])
def test_a_graph_too_large_to_search_gets_the_same_bound_every_time(arch):
    document = random_graph(random.Random(0), 70, 10)
    first, again = plan_of(document, arch), plan_of(document, arch)
    assert not first.physical.least
    assert [*map(str, first.loops[0].steps)] == [*map(str, again.loops[0].steps)]


def test_a_long_formula_of_one_input_is_one_chain():
    plan = plan_of(graph(y="sqrt(x + " * 20 + "x" + ")" * 20), 3510)
    assert plan.physical == (2, True)
    assert [step.kind for step in plan.loops[0].steps] == ["copy-in", "chain", "copy-out"]
