"""The counterpart of common/rows.h."""

from typing import NamedTuple

from ascendc_skills import npu as ac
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
