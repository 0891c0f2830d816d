"""One cause gives one finding, and a doubt about the model never hides an error."""

import numpy as np
import pytest
from npu_bench import on_gm, ub

from ascendc_skills import npu as ac
from ascendc_skills.npu import HardEvent, Pipe

X = np.arange(16, dtype=np.float32)


def test_a_missing_flag_does_not_also_blame_the_later_stages():
    def kernel(x):
        tile = ub(ac.float32, 16)
        ac.data_copy(tile, x, 16)
        ac.adds(tile, tile, 1, 16)
        ac.set_flag(HardEvent.V_MTE3, 0)
        ac.wait_flag(HardEvent.V_MTE3, 0)
        ac.data_copy(x, tile, 16)

    assert on_gm(kernel, X)[0] == ["read-before-write"]


@pytest.mark.parametrize("waits", [2, 3])
def test_a_flag_set_from_two_unordered_pipes_is_not_modelled_unless_the_kernel_fails_anyway(waits):
    @ac.mix(0, 1)
    def kernel(x):
        ac.cross_core_set_flag(0, Pipe.V, 1)
        ac.cross_core_set_flag(0, Pipe.MTE3, 1)
        for _ in range(waits):
            ac.cross_core_wait_flag(0, Pipe.MTE2, 1)

    if waits == 3:
        assert on_gm(kernel, X, chip=3510)[0] == ["cross-core-deadlock"]
    else:
        with pytest.raises(ac.NotModelled, match="use two ids"):
            on_gm(kernel, X, chip=3510)
