"""NDDMA, against an element-by-element model."""

from itertools import product

import numpy as np
import pytest
from npu_bench import clean, drain, on_gm, pick, randomly, same, ub

from ascendc_skills import npu as ac


def params(*fields, constant=0):
    return ac.NdDmaParams(ac.NdDmaLoopInfo(*map(tuple, fields)), constant)


@randomly(60)
def test_nddma_walks_its_loops_and_pads_each(rng):
    dims, nearest, dtype = int(rng.integers(1, 6)), rng.random() < 0.5, np.dtype(pick(rng, ["u1", "i2", "f4"]))
    sizes, reads = rng.integers(1, 4, dims).tolist(), rng.integers(0, 9, dims).tolist()
    left, right = (rng.integers(0, 2, (2, dims)) * (dims < 4)).tolist()
    padded, writes, extent = np.sum([left, sizes, right], 0).tolist(), [], int(rng.integers(1, 3))
    for size in padded:
        writes.append(extent)
        extent = extent * size + int(rng.integers(2))
    x, want = rng.integers(1, 99, 96).astype(dtype), np.zeros(ac.align_up(extent), dtype)
    for index in product(*map(range, padded)):
        source = np.subtract(index, left)
        inside = np.clip(source, 0, np.subtract(sizes, 1))
        want[np.dot(index, writes)] = x[inside @ reads] if nearest or (source == inside).all() else 100

    def kernel(y, x):
        local = ub(dtype, want.size)
        ac.data_copy(local, y, want.size)
        drain()
        ac.data_copy_nd(local, x, params(reads, writes, sizes, left, right, constant=100), ac.NdDmaConfig(nearest))
        drain()
        ac.data_copy(y, local, want.size)

    same(clean(on_gm(kernel, np.zeros_like(want), x, chip=3510)), want)


@pytest.mark.parametrize(
    ("chip", "fields", "code"),
    [
        (2201, ([1], [1], [8]), "unsupported-on-chip"),
        (3510, ([1] * 6, [1] * 6, [1] * 6), "bad-parameter"),
        (3510, ([1], [1], [8], [256], [0]), "bad-parameter"),
        (3510, ([10], [1], [8]), "out-of-bounds"),
        (3510, ([1], [1], [60], [3], [2]), "out-of-bounds"),
        (3510, ([1, 8], [1, 4], [8, 2]), "overlapping-operands"),
    ],
)
def test_refused_nddma_copies(chip, fields, code):
    assert on_gm(lambda x: ac.data_copy_nd(ub("f4", 64), x, params(*fields)), np.ones(64, "f4"), chip=chip)[0] == [code]


@pytest.mark.parametrize(("empties", "expected"), [(True, []), (False, ["stale-cache-read"])])
def test_nddma_keeps_an_old_copy_until_its_cache_is_emptied(empties, expected):
    def kernel(x):
        local = ub("f4", 8)
        ac.data_copy_nd(local, x[8:], params([1], [1], [8]))
        drain()
        ac.data_copy(x[8:], local, 8)
        drain()
        if empties:
            ac.nd_dma_dci()
        ac.data_copy_nd(local, x[8:], params([1], [1], [8]))

    assert on_gm(kernel, np.ones(16, "f4"), chip=3510)[0] == expected
