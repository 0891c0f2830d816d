"""Softmax over rows of any length."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output

from ._float_tiles import new_floats
from ._row_cases import FULL, SHAPES, matrix, rows_case, tiling_table
from ._rows import SPREAD, Rows, RowTiling


def row_softmax(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: RowTiling) -> None:
    pipe = ac.TPipe()
    rows = Rows(dtype, pipe, x, y, tiling)
    peak, total = new_floats(pipe, SPREAD), new_floats(pipe, SPREAD)
    for row in range(rows.begin, rows.end, tiling.tile_rows):
        for col in range(0, tiling.cols, tiling.tile):
            rows.move_to(row, col)
            rows.load()
            rows.accumulate(ac.max)
        rows.keep(peak)

        for col in range(0, tiling.cols, tiling.tile):
            rows.move_to(row, col)
            if not rows.resident:
                rows.load()
            rows.per_row(ac.sub, peak)
            rows.exponentiate()
            rows.accumulate(ac.add)
        rows.keep(total)

        for col in range(0, tiling.cols, tiling.tile):
            rows.move_to(row, col)
            if not rows.resident:
                rows.load()
                rows.per_row(ac.sub, peak)
                rows.exponentiate()
            rows.per_row(ac.div, total)
            rows.store()


def case(
    chip: ac.Chip, rng: np.random.Generator, rows: int, cols: int, dtype: str, ub_bytes: int, cores: int = 2
) -> Case:
    element, ub_bytes = np.dtype(dtype), ub_bytes or chip.ub_budget
    x = (matrix(rng, rows, cols) + rng.choice([-120, 120], (rows, 1))).astype(element)  # past the range of exp
    x[1:2, : cols * 2 // 3] = -np.inf  # masked, by whole pieces if the row is long
    x[4:5] = -np.inf
    wide = x.astype(np.float64)
    with np.errstate(invalid="ignore"):
        powers = np.exp(wide - wide.max(1, keepdims=True, initial=-np.inf))
    y = powers / powers.sum(1, keepdims=True)

    def sums_to_one(got: ac.Array) -> None:
        sums = got.astype(np.float64).sum(1)[np.isfinite(wide).any(1)]
        np.testing.assert_allclose(sums, 1, rtol=1e-5 if element == ac.float32 else 8e-3)

    spacing = 2.0**-24 if element == ac.half else 0  # of half's subnormals
    output = Output(y, element, atol=spacing, also=sums_to_one)
    return rows_case(row_softmax, x, {}, output, cores, ub_bytes, statistics=2)


def worked_tiling() -> str:
    return tiling_table(vectors=0)


check = Check(
    case,
    SHAPES,
    full=FULL,
    claims=[worked_tiling],
    mistakes=[
        Mistake("maximum-not-subtracted", "wrong-result", {"rows.keep(peak)": "ac.duplicate(peak, 0, SPREAD)"}),
        Mistake(
            "last-piece-only",
            "wrong-result",
            {"self.part if self.col else self.total": "self.total", "if self.col:": "if False:"},
            file="_rows.py",
        ),
    ],
)
