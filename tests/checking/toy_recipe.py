"""A recipe for the tests to copy and spoil: y = 2 * x with hand-written flags."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, sweep
from ascendc_skills.npu import HardEvent


def order(event):
    ac.set_flag(event, 0)
    ac.wait_flag(event, 0)


def double(x, y, length):
    x_gm, y_gm = ac.GlobalTensor(x, ac.float32), ac.GlobalTensor(y, ac.float32)
    pipe, buffer = ac.TPipe(), ac.TBuf()
    pipe.init_buffer(buffer, 64)
    tile = buffer.get(ac.float32)
    for offset in range(0, length, 16):
        count = min(16, length - offset)
        exact = ac.DataCopyExtParams(1, 4 * count)
        ac.data_copy_pad(tile, x_gm[offset:], exact, ac.DataCopyPadExtParams())
        order(HardEvent.MTE2_V)
        ac.muls(tile, tile, 2, count)
        order(HardEvent.V_MTE3)
        ac.data_copy_pad(y_gm[offset:], tile, exact)
        order(HardEvent.MTE3_MTE2)


def case(chip, rng, length, **_):
    x = rng.standard_normal(length).astype(np.float32)
    return Case(kernel=double, blocks=1, args={"x": x, "y": Output(2 * x), "length": length}, buffers=layout(tile=64))


def tile_bytes():
    assert ac.align_up(60) == 64
    return "64 B"


check = Check(
    case,
    sweep(length=[40, 0, 17, 1, 16]),
    full=sweep(length=[100]),
    claims=[tile_bytes],
    mistakes=[Mistake("no-clamp", "out-of-bounds", {"min(16, length - offset)": "16"})],
)
