"""The paradigm examples on random shapes, beyond those that their checks list."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendc_skills.checking import run
from ascendc_skills.checking.source import load_check
from ascendc_skills.npu import CHIPS
from ascendc_skills.paths import ROOT

NAMES = "reduce_axes", "arg_reduce", "rms_norm", "layer_norm", "row_softmax"
CHECKS = {name: load_check(ROOT / "checks/paradigms" / f"{name}.py") for name in NAMES}
QUICK = settings(derandomize=True, max_examples=40, deadline=None)
SETTING = {
    "chip": st.sampled_from(list(CHIPS.values())),
    "dtype": st.sampled_from(["float32", "float16", "bfloat16"]),
    "cores": st.integers(1, 7),
}


def assert_clean(name, chip, **shape):
    case = CHECKS[name].case(chip, np.random.default_rng(0), **shape)
    assert not run(case, chip, auto_sync=[False]).errors


@st.composite
def shapes_with_axes(draw):
    dims = draw(st.lists(st.integers(1, 3), max_size=4))
    dims.insert(draw(st.integers(0, len(dims))), draw(st.integers(0, 300)))
    axes = draw(st.lists(st.integers(-len(dims), len(dims) - 1), min_size=1, max_size=4))
    return f"{'x'.join(map(str, dims))}/{'+'.join(map(str, axes))}"


@QUICK
@given(reducer=st.sampled_from(["sum", "mean", "max", "min", "prod", "any", "all"]), x=shapes_with_axes(), **SETTING)
def test_any_reducer_over_any_axes(**shape):
    assert_clean("reduce_axes", **shape)


@QUICK
@given(name=st.sampled_from(NAMES[2:]), rows=st.integers(1, 9), cols=st.integers(1, 700), **SETTING)
def test_rows_of_any_length(**shape):
    assert_clean(ub_bytes=16 * 1024, **shape)


@QUICK
@given(
    find=st.sampled_from(["max", "min"]),
    sizes=st.tuples(st.integers(1, 9), st.integers(1, 900), st.just(1))
    | st.tuples(st.integers(1, 3), st.integers(1, 12), st.integers(2, 300)),
    **SETTING,
)
def test_the_first_extreme_along_any_axis(sizes, **shape):
    assert_clean("arg_reduce", x="x".join(map(str, sizes)), **shape)
