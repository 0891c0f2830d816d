"""The fused kernels are right on shapes that their checks do not list."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendc_skills import npu as ac
from ascendc_skills.checking import run
from ascendc_skills.checking.source import load_check
from ascendc_skills.paths import ROOT

OWN_AXES = {
    "softmax": {"mask": st.sampled_from(["none", "first", "last", "all"]), "ub_bytes": st.sampled_from([8192, 20_000])},
    "reduce": {"kind": st.sampled_from(["SUM", "MAX", "MIN"]), "ub_bytes": st.just(200)},
    "elementwise": {},
    "glu": {"activation": st.sampled_from(["REGLU", "SWIGLU", "GEGLU"])},
    "quant": {"between": st.sampled_from(["NOTHING", "ELEMENTWISE"]), "after_div": st.integers(0, 1)},
}
CHECKS = {name: load_check(ROOT / "checks" / "matmul" / f"matmul_{name}.py") for name in OWN_AXES}


@st.composite
def problems(draw):
    rows = draw(st.lists(st.integers(0, 40), min_size=2, max_size=3).filter(any))
    return {
        "m": sum(rows),
        "n": draw(st.integers(1, 150)),
        "k": draw(st.integers(1, 70)),
        "groups": draw(st.sampled_from(["1", "+".join(map(str, rows))])),
        "blocks": draw(st.integers(1, 4)),
        "bias": draw(st.integers(0, 1)),
        "dtype": draw(st.sampled_from(["float16", "bfloat16"])),
        "tile": draw(st.sampled_from(["16x16x16", "32x64x48", "48x32x32"])),
    }


@pytest.mark.parametrize("name", OWN_AXES)
@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.data(), problems(), st.sampled_from(list(ac.CHIPS.values())))
def test_any_shape(name, data, problem, chip):
    own = data.draw(st.fixed_dictionaries(OWN_AXES[name]))
    assert run(CHECKS[name].case(chip, np.random.default_rng(0), **problem, **own), chip).findings == []
