"""LayerNorm over rows of any length."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output

from ._float_tiles import new_floats
from ._row_cases import FULL, SHAPES, matrix, rows_case, tiling_table
from ._rows import SPREAD, Rows, RowTiling

EPSILON = 1e-5


def layer_norm(
    dtype: ac.DType, x: ac.GmAddr, gamma: ac.GmAddr, beta: ac.GmAddr, y: ac.GmAddr, tiling: RowTiling, epsilon: float
) -> None:
    pipe = ac.TPipe()
    rows = Rows(dtype, pipe, x, y, tiling)
    mean, deviation = new_floats(pipe, SPREAD), new_floats(pipe, SPREAD)
    scale, shift = new_floats(pipe, tiling.tile), new_floats(pipe, tiling.tile)
    for row in range(rows.begin, rows.end, tiling.tile_rows):
        for col in range(0, tiling.cols, tiling.tile):
            rows.move_to(row, col)
            rows.load()
            rows.accumulate(ac.add)
        rows.average()
        rows.keep(mean)

        for col in range(0, tiling.cols, tiling.tile):
            rows.move_to(row, col)
            if not rows.resident:
                rows.load()
            rows.per_row(ac.sub, mean)
            rows.accumulate(ac.add, squares=True)
        rows.average()
        rows.root(epsilon)
        rows.keep(deviation)

        for col in range(0, tiling.cols, tiling.tile):
            rows.move_to(row, col)
            if not rows.resident:
                rows.load()
                rows.per_row(ac.sub, mean)
            if not rows.resident or row == rows.begin:
                rows.load_vector(scale, gamma)
                rows.load_vector(shift, beta)
            rows.per_row(ac.div, deviation)
            rows.per_column(ac.mul, scale)
            rows.per_column(ac.add, shift)
            rows.store()


def case(
    chip: ac.Chip, rng: np.random.Generator, rows: int, cols: int, dtype: str, ub_bytes: int, cores: int = 2
) -> Case:
    element, ub_bytes = np.dtype(dtype), ub_bytes or chip.ub_budget
    x = matrix(rng, rows, cols).astype(element)
    gamma, beta = rng.uniform(0.5, 2, (2, cols)).astype(element)
    wide = x.astype(np.float64)
    centred = wide - wide.sum(1, keepdims=True) / max(cols, 1)
    variance = (centred * centred).sum(1, keepdims=True) / max(cols, 1)
    y = centred / np.sqrt(variance + EPSILON) * gamma.astype(np.float64) + beta.astype(np.float64)
    vectors = {"gamma": gamma, "beta": beta}
    return rows_case(layer_norm, x, vectors, Output(y, element), cores, ub_bytes, statistics=2, epsilon=EPSILON)


def worked_tiling() -> str:
    return tiling_table(vectors=2)


def cancellation() -> str:
    """Both formulas for the variance, in float32."""
    x = (10_000 + np.arange(5121) % 3).astype(np.float32)
    exact, centred = x.var(dtype=np.float64), np.square(x - x.mean()).mean()
    one_pass = np.square(x).mean() - np.square(x.mean())
    assert abs(centred - exact) < 1e-3 < 0.5 < abs(one_pass - exact)
    return (
        f"5121 values of 10000, 10001 and 10002 have variance {exact:.3f}\n"
        f"mean((x - mean)^2)  {centred:.3f}\nmean(x^2) - mean^2  off by more than 0.5"
    )


check = Check(
    case,
    SHAPES,
    full=FULL,
    claims=[worked_tiling, cancellation],
    mistakes=[
        Mistake(
            "padding-summed",
            "undefined-result",
            {"self.work, self.size)": "self.work, self.size._replace(cols=self.size.pitch))"},
            file="_rows.py",
        ),
        Mistake("reloaded-not-centred", "wrong-result", {"                rows.per_row(ac.sub, mean)\n": ""}),
        Mistake("no-epsilon", "wrong-result", {"rows.root(epsilon)": "rows.root(0)"}),
    ],
)
