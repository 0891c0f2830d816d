"""The counterpart of common/rows.h, and the shapes that the kernels on it share."""

from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Placed, Shape, layout, sweep
from ascendc_skills.npu import Pipe

from ._float_tiles import LANES, PER_BLOCK, SLOTS, FloatTiles, new_floats, rows_that_fit, tile_of
from ._tile_math import Op, apply, fold_columns

MOST_ROWS = 128
SPREAD = MOST_ROWS * PER_BLOCK
STATISTIC_BYTES = 2 * (MOST_ROWS + SPREAD) * 4


class RowTiling(NamedTuple):
    rows: int
    share: int
    cols: int
    tile: int
    tile_rows: int
    inverse: float


def plan_rows(item: int, rows: int, cols: int, cores: int, ub_bytes: int, vectors: int) -> tuple[int, RowTiling]:
    rows = rows if cols else 0
    share = ac.ceil_div(rows, cores)
    tile = (ub_bytes - STATISTIC_BYTES) // (2 * SLOTS * item + (2 + vectors) * 4) // LANES * LANES
    tile_rows = min(rows_that_fit(cols, item, tile), MOST_ROWS)
    return ac.ceil_div(rows, share) if rows else 1, RowTiling(
        rows, share, cols, tile, tile_rows, 1 / cols if cols else 0
    )


class Rows:
    def __init__(self, dtype: ac.DType, pipe: ac.TPipe, x: ac.GmAddr, y: ac.GmAddr, tiling: RowTiling) -> None:
        self.dtype, self.tiling = dtype, tiling
        self.x_gm, self.y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
        self.tiles = FloatTiles(pipe, tiling.tile * dtype.itemsize, tiling.tile * dtype.itemsize)
        self.x, self.work = new_floats(pipe, tiling.tile), new_floats(pipe, tiling.tile)
        self.total, self.part = new_floats(pipe, MOST_ROWS), new_floats(pipe, MOST_ROWS)
        self.begin = ac.get_block_idx() * tiling.share
        self.end = min(self.begin + tiling.share, tiling.rows)
        self.resident = tiling.cols <= tiling.tile

    def move_to(self, row: int, col: int) -> None:
        tiling = self.tiling
        self.size = tile_of(self.dtype, min(self.end - row, tiling.tile_rows), min(tiling.cols - col, tiling.tile))
        self.col, self.offset = col, row * tiling.cols + col

    def load(self) -> None:
        self.tiles.load(self.x, self.x_gm[self.offset :], self.size, self.tiling.cols)

    def store(self) -> None:
        self.tiles.store(self.y_gm[self.offset :], self.x, self.size, self.tiling.cols)

    def load_vector(self, dst: ac.LocalTensor, vector: ac.GmAddr) -> None:
        self.tiles.load(dst, ac.GlobalTensor(vector, self.dtype)[self.col :], tile_of(self.dtype, 1, self.size.cols))

    def per_row(self, op: Op, statistic: ac.LocalTensor) -> None:
        apply(op, self.x, statistic, self.size, "blocks")

    def per_column(self, op: Op, vector: ac.LocalTensor) -> None:
        apply(op, self.x, vector, self.size, "row")

    def exponentiate(self) -> None:
        ac.pipe_barrier(Pipe.V)
        ac.exp(self.x, self.x, self.size.span)

    def accumulate(self, op: Op, squares: bool = False) -> None:
        ac.pipe_barrier(Pipe.V)
        if squares:
            ac.mul(self.work, self.x, self.x, self.size.span)
        else:
            ac.muls(self.work, self.x, 1.0, self.size.span)
        fold_columns(op, self.part if self.col else self.total, self.work, self.size)
        if self.col:
            apply(op, self.total, self.part, tile_of(ac.float32, 1, self.size.rows), "tile")

    def average(self) -> None:
        ac.pipe_barrier(Pipe.V)
        ac.muls(self.total, self.total, self.tiling.inverse, self.size.rows)

    def root(self, epsilon: float) -> None:
        ac.pipe_barrier(Pipe.V)
        ac.adds(self.total, self.total, epsilon, self.size.rows)
        ac.pipe_barrier(Pipe.V)
        ac.sqrt(self.total, self.total, self.size.rows)

    def keep(self, statistic: ac.LocalTensor) -> None:
        ac.pipe_barrier(Pipe.V)
        ac.brcb(statistic, self.total, ac.ceil_div(self.size.rows, 8), ac.BrcbRepeatParams(1, 8))


def buffers(tiling: RowTiling, item: int, statistics: int, vectors: int) -> list[Placed]:
    tile = tiling.tile
    return layout(
        slots=(2 * SLOTS, tile * item),
        tiles=(2, tile * 4),
        totals=(2, MOST_ROWS * 4),
        statistics=(statistics, SPREAD * 4),
        vectors=(vectors, tile * 4),
    )


def worked_tiling(vectors: int) -> str:
    """How rows of 5121 elements, and others, are tiled."""
    lines = []
    for chip in ac.CHIPS.values():
        for dtype in (ac.half, ac.float32):
            short, hidden, long = (
                plan_rows(dtype.itemsize, 4096, cols, chip.vector_cores, chip.ub_budget, vectors)[1]
                for cols in (128, 5121, 50257)
            )
            assert hidden.cols <= hidden.tile <= 255 * LANES
            lines.append(
                f"{chip} {dtype.name}: tile {hidden.tile}; it holds {short.tile_rows} rows of 128 or "
                f"{hidden.tile_rows} of 5121, and a row of 50257 takes {ac.ceil_div(long.cols, long.tile)} pieces"
            )
    return "\n".join(lines)


def matrix(rng: np.random.Generator, rows: int, cols: int) -> ac.Array:
    """Rows that differ in mean and spread, so that one row's statistic is wrong for the next."""
    return rng.standard_normal((rows, cols)) * rng.uniform(0.5, 2, (rows, 1)) + rng.uniform(-2, 2, (rows, 1))


# This budget gives tiles of 128 or 192 floats. A budget of 0 stands for the chip's own.
SMALL = STATISTIC_BYTES + 128 * 36
SHAPES: list[Shape] = [
    *sweep(rows=[0, 1], cols=[0, 1], dtype=["float32"], ub_bytes=[SMALL])[1:],
    *sweep(rows=[5], cols=[9, 65, 128], dtype=["float32"], ub_bytes=[SMALL]),
    *sweep(rows=[2], cols=[129, 385], dtype=["float32"], ub_bytes=[SMALL], cores=[1]),
    *sweep(rows=[261], cols=[7], dtype=["float16"], ub_bytes=[0]),
    *sweep(rows=[3], cols=[130, 2040, 5121], dtype=["float16"], ub_bytes=[0]),
    *sweep(rows=[2], cols=[5121], dtype=["float32", "bfloat16"], ub_bytes=[0], cores=[1]),
]
FULL: list[Shape] = [
    *sweep(rows=[97], cols=[5121], dtype=["bfloat16"], ub_bytes=[0], cores=[48]),
    *sweep(rows=[300], cols=[63], dtype=["float32"], ub_bytes=[0]),
    *sweep(rows=[3], cols=[2032, 50257], dtype=["float16", "float32"], ub_bytes=[0]),
]
