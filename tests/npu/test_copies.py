"""Copies against models that move one burst at a time."""

from itertools import product

import numpy as np
import pytest
from npu_bench import CHIPS, clean, drain, numbers, on_gm, on_ub, pick, randomly, same, ub

from ascendc_skills import npu as ac
from ascendc_skills.npu import DataCopyExtParams, DataCopyMVType, DataCopyPadExtParams, PaddingMode

DTYPES = [ac.uint8, ac.half, ac.bfloat16, ac.float32, ac.int64]
SIZE = 2048  # bytes on each side


def copied(copy, inward, dst, src, chip):
    """The bytes of `dst` after `copy(dst, src)`, with one of them in UB."""

    def kernel(dst_gm, src_gm):
        local = ub(dst.dtype, dst.size)
        ac.data_copy(local, dst_gm if inward else src_gm, dst.size)
        drain()
        copy(*((local, src_gm) if inward else (dst_gm, local)))
        drain()
        if inward:
            ac.data_copy(dst_gm, local, dst.size)

    return clean(on_gm(kernel, dst, src, chip=chip)).tobytes()


def sides(rng):
    dtype = pick(rng, DTYPES)
    dst, src = (numbers(rng, dtype, SIZE // dtype.itemsize, 1, 60) for _ in range(2))
    return dst, src, bytearray(dst.tobytes()), src.tobytes()


def put(target, start, data):
    target[start : start + len(data)] = data


@randomly(50)
def test_data_copy_counts_blocks_and_gaps(rng):
    dst, src, want, raw = sides(rng)
    params = ac.DataCopyParams(*rng.integers(0, 5, 4).tolist())
    count, length, src_gap, dst_gap = params
    for burst in range(count):
        put(want, 32 * burst * (length + dst_gap), raw[32 * burst * (length + src_gap) :][: 32 * length])
    copy = lambda a, b: ac.data_copy(a, b, params)  # noqa: E731
    assert copied(copy, rng.random() < 0.5, dst, src, pick(rng, CHIPS)) == want
    assert clean(on_ub(copy, dst, src)).tobytes() == want


@randomly(120)
def test_data_copy_pad_into_ub(rng):
    dst, src, want, raw = sides(rng)
    item, chip = dst.itemsize, pick(rng, CHIPS)
    count, size, start = int(rng.integers(0, 5)), item * int(rng.integers(0, 80 // item)), int(rng.integers(0, 9))
    gm_gap, ub_gap = int(rng.integers(-size if chip == 3510 else 0, 40)), int(rng.integers(0, 3))
    left, right = (pick(rng, [0, 0, 1, 32 // item]) for _ in range(2))
    value = 0 if item == 8 else 99
    row = -(-(size + (left + right) * item) // 32) * 32
    for burst in range(count if size else 0):
        data = raw[start * item + burst * (size + gm_gap) :][:size]
        filler = np.array(value, dst.dtype).tobytes() if left or right or chip == 3510 else data[:item]
        put(want, burst * (row + 32 * ub_gap), (filler * left + data + filler * 64)[:row])
    params, pad = DataCopyExtParams(count, size, gm_gap, ub_gap), DataCopyPadExtParams(True, left, right, value)
    assert copied(lambda a, b: ac.data_copy_pad(a, b[start:], params, pad), True, dst, src, chip) == want


@randomly(80)
def test_data_copy_pad_out_of_ub_and_compact_mode(rng):
    dst, src, want, raw = sides(rng)
    compact, item = rng.random() < 0.5, dst.itemsize
    inward, mode = compact and rng.random() < 0.5, PaddingMode(compact)
    count, size = int(rng.integers(1, 5)), item * int(rng.integers(1, 80 // item))
    gaps = [int(rng.integers(0, 3)), int(rng.integers(0, 40))]
    pitches = [size if compact else -(-size // 32) * 32 + 32 * gaps[0], size + gaps[1]]
    if inward:
        gaps, pitches = gaps[::-1], pitches[::-1]
    for burst in range(count):
        put(want, burst * pitches[1], raw[burst * pitches[0] :][:size])
    params, pad = DataCopyExtParams(count, size, *gaps), DataCopyPadExtParams() if inward else None
    got = bytearray(copied(lambda a, b: ac.data_copy_pad(a, b, params, pad, mode), inward, dst, src, 3510))
    if inward:  # the end is padded to a whole block
        put(want, count * size, got[count * size : -(-count * size // 32) * 32])
    assert got == want


@randomly(40)
def test_loop_mode_wraps_a_copy_in_two_loops(rng):
    dst, src, want, raw = sides(rng)
    inward, size, sizes = rng.random() < 0.5, pick(rng, [8, 24, 32]), rng.integers(1, 4, 2).tolist()
    gm_strides, ub_strides = pick(rng, [(64, 512), (72, 304), (400, 64)]), pick(rng, [(64, 256), (384, 96)])
    reads, writes = (gm_strides, ub_strides) if inward else (ub_strides, gm_strides)
    for outer, inner, burst in product(range(sizes[1]), range(sizes[0]), range(2)):
        data = raw[inner * reads[0] + outer * reads[1] + burst * (size if inward else 32) :][:size]
        data += data[: dst.itemsize] * ((32 - size) // dst.itemsize) * inward
        put(want, inner * writes[0] + outer * writes[1] + burst * len(data), data)
    direction = DataCopyMVType.OUT_TO_UB if inward else DataCopyMVType.UB_TO_OUT

    def copy(a, b):
        ac.set_loop_mode_para(ac.LoopModeParams(*sizes, reads[0], writes[0], reads[1], writes[1]), direction)
        ac.data_copy_pad(a, b, DataCopyExtParams(2, size), DataCopyPadExtParams() if inward else None)
        ac.reset_loop_mode_para(direction)

    assert copied(copy, inward, dst, src, 3510) == want


def test_compact_mode_pads_the_end_of_each_turn_of_a_loop():
    def copy(dst, src):
        ac.set_loop_mode_para(ac.LoopModeParams(2, 1, 6, 64, 0, 0), DataCopyMVType.OUT_TO_UB)
        ac.data_copy_pad(dst, src, DataCopyExtParams(2, 3), DataCopyPadExtParams(True, 0, 0, 9), PaddingMode.Compact)
        ac.reset_loop_mode_para(DataCopyMVType.OUT_TO_UB)

    got = copied(copy, True, np.zeros(96, np.uint8), np.arange(32, dtype=np.uint8), 3510)
    assert list(got) == [*range(6), *[9] * 26, *[0] * 32, *range(6, 12), *[9] * 26]


def test_set_pad_value_and_the_bits_of_the_short_parameters():
    def copy(dst, src):
        ac.data_copy_pad(dst, src, ac.DataCopyParams(1, 4), ac.DataCopyPadParams(True, 1, 0, 0x4000))
        ac.set_pad_value(7)
        ac.data_copy_pad(dst[16:], src, DataCopyExtParams(1, 4), DataCopyPadExtParams(False, 0, 1, 0))

    got = copied(copy, True, np.zeros(32, np.float16), np.ones(32, np.float16), 2201)
    same(np.frombuffer(got, np.float16), [2, 1, 1, *[2] * 13, 1, 1, *[7] * 14])


@pytest.mark.parametrize("dtype", [ac.int8, ac.int16, ac.int32, ac.half, ac.bfloat16, ac.float32], ids=str)
@pytest.mark.parametrize(
    ("mode", "model"), [(ac.set_atomic_add, sum), (ac.set_atomic_max, max), (ac.set_atomic_min, min)]
)
def test_atomic_copies_of_many_cores_combine(dtype, mode, model):
    rng = np.random.default_rng(0)
    before, parts = numbers(rng, dtype, 32), numbers(rng, dtype, 96)

    def kernel(total, x):
        local = ub(dtype, 32)
        ac.data_copy(local, x[32 * ac.get_block_idx() :], 32)
        drain()
        mode(dtype)
        ac.data_copy_pad(total, local, DataCopyExtParams(1, 21 * dtype.itemsize))
        ac.disable_dma_atomic()

    found, got, _ = on_gm(kernel, before, parts, blocks=3)
    assert found == ["unordered-float-atomics"] * (model is sum and dtype.kind != "i")
    same(got, [model(map(float, [before[i], *parts[i::32]])) if i < 21 else before[i] for i in range(32)])


@pytest.mark.parametrize(("barrier", "expected"), [(False, ["unordered-writes"]), (True, [])])
def test_a_plain_copy_must_land_before_an_atomic_one(barrier, expected):
    def kernel(total):
        local = ub(ac.int32, 8)
        ac.duplicate(local, 1, 8)
        drain()
        ac.data_copy(total, local, 8)
        if barrier:
            ac.pipe_barrier(ac.Pipe.MTE3)
        ac.set_atomic_add(ac.half)
        ac.set_atomic_type(ac.int32)
        ac.data_copy(total, local, 8)
        ac.disable_dma_atomic()

    assert on_gm(kernel, np.zeros(8, np.int32))[0] == expected


@pytest.mark.parametrize(
    ("code", "copy"),
    [
        ("bad-parameter", lambda t, g: ac.data_copy(t, g, ac.DataCopyParams(4096, 0))),
        ("bad-parameter", lambda t, g: ac.data_copy(t, g, ac.DataCopyParams(1, 1, 65536))),
        ("bad-parameter", lambda t, g: ac.data_copy(g, g, 8)),
        ("bad-parameter", lambda t, g: ac.data_copy_pad(g, t, DataCopyExtParams(1, 6))),
        ("bad-parameter", lambda t, g: ac.data_copy_pad(t, g, DataCopyExtParams(2, 4, -4), DataCopyPadExtParams())),
        ("bad-parameter", lambda t, g: ac.data_copy_pad(t, g, DataCopyExtParams(1, 4), DataCopyPadExtParams(True, 9))),
        ("misaligned-address", lambda t, g: ac.data_copy(t[1:], g, 8)),
        ("out-of-bounds", lambda t, g: ac.data_copy(t, g[57:], 8)),
        ("out-of-bounds", lambda t, g: ac.data_copy(t, g[-8:], 8)),
        ("out-of-bounds", lambda t, g: ac.data_copy_pad(t, g, DataCopyExtParams(9, 4), DataCopyPadExtParams())),
        ("overlapping-operands", lambda t, g: ac.data_copy(t[8:], t, 32)),
        (
            "unsupported-on-chip",
            lambda t, g: ac.data_copy_pad(g, t, DataCopyExtParams(1, 4), None, PaddingMode.Compact),
        ),
        ("unsupported-on-chip", lambda t, g: ac.set_loop_mode_para(ac.LoopModeParams(), DataCopyMVType.OUT_TO_UB)),
    ],
)
def test_refused_copies(code, copy):
    assert on_gm(lambda gm: copy(ub(ac.float32, 64), gm), np.ones(64, np.float32))[0] == [code]
