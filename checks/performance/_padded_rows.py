"""The problem that both whole-block tails solve: double rows that are padded to 32 B, and store them back to back."""

import numpy as np

from ascendc_skills import npu as ac

PADDING = 1000  # far from any valid value, so that a leak shows


def padded_rows(rng: np.random.Generator, rows: int, cols: int, dtype: ac.DType) -> tuple[ac.Array, ac.Array]:
    """The input and the expected output."""
    valid = rng.standard_normal((rows, cols)).astype(dtype)
    padding = -cols % (ac.BLOCK // dtype.itemsize)
    return np.pad(valid, [(0, 0), (0, padding)], constant_values=PADDING), valid + valid
