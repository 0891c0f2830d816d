"""The counterpart of common/tile_math.h."""

from collections.abc import Callable
from typing import Literal

from ascendc_skills import npu as ac
from ascendc_skills.npu import Pipe, ReduceOrder, ReduceType

from ._float_tiles import LANES, PER_BLOCK, TileSize

Op = Callable[..., None]
_KINDS: dict[Op, ReduceType] = {ac.add: ReduceType.SUM, ac.max: ReduceType.MAX, ac.min: ReduceType.MIN}


def apply(
    op: Op, tile: ac.LocalTensor, other: ac.LocalTensor, size: TileSize, with_: Literal["tile", "row", "blocks"]
) -> None:
    ac.pipe_barrier(Pipe.V)
    if size.rows > 1:
        stride, along = size.pitch // PER_BLOCK, int(with_ != "blocks")
        params = ac.BinaryRepeatParams(1, 1, along, stride, stride, stride if with_ == "tile" else 1 - along)
        for col in range(0, size.cols, LANES):
            op(tile[col:], tile[col:], other[col * along :], min(size.cols - col, LANES), size.rows, params)
    elif with_ == "blocks":
        op(tile, tile, other, LANES, ac.ceil_div(size.cols, LANES), ac.BinaryRepeatParams(1, 1, 0, 8, 8, 0))
    else:
        op(tile, tile, other, size.cols)


def halve_columns(op: Op, tile: ac.LocalTensor, size: TileSize, width: int) -> int:
    cols = size.cols
    while cols > width:
        left = ac.align_up(ac.ceil_div(cols, 2), width)
        apply(op, tile, tile[left:], size._replace(cols=cols - left), "tile")
        cols = left
    return cols


def fold_columns(op: Op, dst: ac.LocalTensor, tile: ac.LocalTensor, size: TileSize) -> None:
    mask = halve_columns(op, tile, size, LANES)
    ac.pipe_barrier(Pipe.V)
    stride = size.pitch // PER_BLOCK
    ac.reduce_repeat(_KINDS[op], dst, tile, mask, size.rows, 1, 1, stride, ReduceOrder.ORDER_ONLY_VALUE)
