"""Reductions against models that add in the documented order."""

from functools import reduce
from operator import add

import numpy as np
import pytest
from npu_bench import CHIPS, clean, element, numbers, on_ub, pick, random_mask, randomly, same

from ascendc_skills import npu as ac
from ascendc_skills.npu import ReduceOrder, ReduceType

FLOATS = [ac.half, ac.float32]
EXTREMES = {ReduceType.MAX: max, ReduceType.MIN: min}


def tree(values):
    while len(values) > 1:
        values = [reduce(add, values[i : i + 2]) for i in range(0, len(values), 2)]
    return values[0]


def combine(kind, by_lane, lanes, dtype):
    """The result over `lanes`, of which only the keys of `by_lane` are enabled, and its lane."""
    if kind is ReduceType.SUM:
        return tree([by_lane.get(lane, dtype.type(0)) for lane in lanes]), None
    best = EXTREMES[kind]((lane for lane in lanes if lane in by_lane), key=by_lane.get)
    return by_lane[best], best


def source(rng):
    """A kind, data with ties or with rounding errors, the call's mask and strides, and each repeat's lanes."""
    kind, dtype = pick(rng, list(ReduceType)), pick(rng, FLOATS)
    x = rng.standard_normal(1024).astype(dtype) if kind is ReduceType.SUM else numbers(rng, dtype, 1024, -2, 2)
    if kind is not ReduceType.SUM and rng.random() < 0.2:
        x[:] = -np.inf if kind is ReduceType.MAX else np.inf
    mask, lanes = random_mask(rng, 256 // dtype.itemsize)
    strides = pick(rng, [0, 1, 1, 2]), pick(rng, [0, 1, 8, 9])
    return kind, x, mask, strides, [{lane: x[element(dtype, r, lane, *strides)] for lane in lanes} for r in range(3)]


def as_bits(index, dtype):
    return np.array(index, f"u{dtype.itemsize}").tobytes()


@randomly(100)
def test_one_result_for_each_repeat(rng):
    kind, x, mask, strides, repeats = source(rng)
    order, step = pick(rng, list(ReduceOrder)), pick(rng, [0, 1, 1, 3])
    want = bytearray(128)
    for repeat, by_lane in enumerate(repeats):
        value, lane = combine(kind, by_lane, range(256 // x.itemsize), x.dtype)
        result = value.tobytes()
        if lane is not None:
            index = as_bits(lane, x.dtype)
            result = [result + index, index + result, result, as_bits(lane, ac.uint32)][order]
        want[repeat * step * len(result) : (repeat * step + 1) * len(result)] = result
    before = np.zeros(128 // x.itemsize, x.dtype)
    got = clean(on_ub(lambda dst, src: ac.reduce_repeat(kind, dst, src, mask, 3, step, *strides, order), before, x))
    assert got.tobytes() == want


@randomly(60)
def test_one_result_for_each_block(rng):
    kind, x, mask, strides, repeats = source(rng)
    chip, step, size = pick(rng, CHIPS), pick(rng, [1, 2]), 32 // x.itemsize
    want = np.full(48, 77, x.dtype)
    got = clean(on_ub(lambda d, s: ac.reduce_data_block(kind, d, s, mask, 3, step, *strides), want, x, chip=chip))
    for repeat, by_lane in enumerate(repeats):
        for block in range(8):
            lanes = range(block * size, (block + 1) * size)
            if by_lane.keys() & lanes:
                want[8 * step * repeat + block] = combine(kind, by_lane, lanes, x.dtype)[0]
            elif chip == 3510:
                want[8 * step * repeat + block] = [0, -np.inf, np.inf][kind]
    same(got, want)


@randomly(40)
def test_the_extreme_of_a_whole_tensor_and_its_index(rng):
    _, x, mask, (_, step), _ = source(rng)
    call, extreme = pick(rng, [(ac.reduce_max, max), (ac.reduce_min, min)])
    width = 256 // x.itemsize
    if rng.random() < 0.5:
        form = (int(rng.integers(1, 1024)),)
        values = dict(enumerate(x[: form[0]]))
    else:
        mask, lanes = random_mask(rng, width)
        form = mask, 3, step
        values = {r * width + lane: x[element(x.dtype, r, lane, 1, step)] for r in range(3) for lane in lanes}
    best = extreme(values, key=values.get)

    def body(dst, src, work):
        call(dst, src, work, *form, True)
        ac.duplicate(work, 0, 64)

    got = clean(on_ub(body, np.zeros(16, x.dtype), x, np.zeros(64, x.dtype), chip=pick(rng, CHIPS)))
    assert got[:2].tobytes() == values[best].tobytes() + as_bits(best, x.dtype)


@pytest.mark.parametrize(("chip", "counted"), [(2201, True), (2201, False), (3510, True), (3510, False)])
def test_a_whole_sum_adds_repeats_in_the_documented_order(chip, counted):
    x = np.repeat(np.float16([16, *[2**-7] * 10]), 128)  # the repeats sum to 2048, 1, 1, ...
    sums = [tree(list(row)) for row in x.reshape(11, 128)]
    assert reduce(add, sums) != tree(sums)

    def body(dst, src, work):
        ac.reduce_sum(dst, src, work, *([x.size] if counted else [128, 11, 8]))
        ac.duplicate(work, 0, 16)

    got = clean(on_ub(body, np.zeros(16, x.dtype), x, np.zeros(16, x.dtype), chip=chip))
    same(got, [reduce(add, sums) if (chip, counted) == (2201, True) else tree(sums), *[0] * 15])


def test_the_work_tensor_must_hold_a_result_for_each_repeat():
    arrays = np.zeros(8, np.float32), np.ones(9 * 64, np.float32), np.zeros(8, np.float32)
    assert on_ub(lambda *t: ac.reduce_sum(*t, 64, 9, 8), *arrays)[0] == ["out-of-bounds"]
    assert clean(on_ub(lambda *t: ac.reduce_sum(*t, 9 * 64), *arrays))[0] == 9 * 64
