"""y = 2 * x over [planes, rows, cols], tiled on all three axes, each with a tail of its own."""

from collections import Counter
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, sweep
from ascendc_skills.npu import TPosition

SLOTS = 2


class BoxTiling(NamedTuple):
    size: tuple[int, ...]
    tile: tuple[int, ...]


def locate(tiling: BoxTiling, index: int) -> tuple[list[int], list[int]]:
    """Where a tile starts on each axis, and its extent there."""
    start, extent = [0] * 3, [0] * 3
    for axis in 2, 1, 0:
        size, tile = tiling.size[axis], tiling.tile[axis]
        index, step = divmod(index, ac.ceil_div(size, tile))
        start[axis] = step * tile
        extent[axis] = min(size - start[axis], tile)
    return start, extent


def tile_count(tiling: BoxTiling) -> int:
    return prod(map(ac.ceil_div, tiling.size, tiling.tile))


def tail_multi_axis(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: BoxTiling) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
    item = dtype.itemsize
    pipe = ac.TPipe()
    x_queue, y_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    slot_bytes = tiling.tile[0] * tiling.tile[1] * ac.align_up(tiling.tile[2] * item)
    pipe.init_buffer(x_queue, SLOTS, slot_bytes)
    pipe.init_buffer(y_queue, SLOTS, slot_bytes)

    gm_plane = tiling.size[1] * tiling.size[2]
    no_padding = ac.DataCopyPadExtParams(False, 0, 0, 0)
    for index in range(ac.get_block_idx(), tile_count(tiling), ac.get_block_num()):
        start, (planes, rows, cols) = locate(tiling, index)
        corner = start[0] * gm_plane + start[1] * tiling.size[2] + start[2]
        gm_gap = (tiling.size[2] - cols) * item
        ub_plane = rows * ac.align_up(cols * item) // item
        load = ac.DataCopyExtParams(rows, cols * item, gm_gap, 0, 0)
        store = ac.DataCopyExtParams(rows, cols * item, 0, gm_gap, 0)

        x_tile = x_queue.alloc_tensor(dtype)
        for plane in range(planes):
            ac.data_copy_pad(x_tile[plane * ub_plane :], x_gm[corner + plane * gm_plane :], load, no_padding)
        x_queue.en_que(x_tile)
        x_tile = x_queue.de_que(dtype)
        y_tile = y_queue.alloc_tensor(dtype)
        ac.muls(y_tile, x_tile, 2, planes * ub_plane)
        x_queue.free_tensor(x_tile)
        y_queue.en_que(y_tile)
        y_tile = y_queue.de_que(dtype)
        for plane in range(planes):
            ac.data_copy_pad(y_gm[corner + plane * gm_plane :], y_tile[plane * ub_plane :], store)
        y_queue.free_tensor(y_tile)


TILES = {"small": (2, 3, 16), "ragged": (2, 3, 11), "large": (2, 32, 128)}


def case(
    chip: ac.Chip, rng: np.random.Generator, planes: int, rows: int, cols: int, dtype: str, tiles: str, cores: int = 2
) -> Case:
    x = rng.standard_normal((planes, rows, cols)).astype(dtype)
    tile = TILES[tiles]
    slot = SLOTS, tile[0] * tile[1] * ac.align_up(tile[2] * x.itemsize)
    return Case(
        kernel=tail_multi_axis,
        template=[x.dtype],
        blocks=cores,
        args={"x": x, "y": Output(x + x, rtol=0), "tiling": BoxTiling(x.shape, tile)},
        buffers=layout(x=slot, y=slot),
    )


def worked_tiles() -> str:
    tiling = BoxTiling((5, 70, 300), TILES["large"])
    kinds = Counter(tuple(locate(tiling, index)[1]) for index in range(tile_count(tiling)))
    assert set(kinds) == set(product((2, 1), (32, 6), (128, 44)))
    assert sum(prod(extent) * count for extent, count in kinds.items()) == prod(tiling.size)
    lines = [f"{list(tiling.size)} floats in tiles of {list(tiling.tile)}: {tile_count(tiling)} tiles"]
    for extent, count in kinds.items():
        row = extent[2] * 4
        gap = tiling.size[2] * 4 - row
        lines.append(f"{count} of {list(extent)!s:<13} blockLen {row} B, GM gap {gap} B, UB pitch {ac.align_up(row)} B")
    return "\n".join(lines)


ALL_TAILS: dict[str, int | str] = {"planes": 3, "rows": 4, "cols": 19, "dtype": "float32", "tiles": "small"}
check = Check(
    case,
    sweep(planes=[2, 3], rows=[3, 4], cols=[16, 19], dtype=["float32"], tiles=["small"])
    + sweep(planes=[0, 1], rows=[0, 2], cols=[0, 1], dtype=["float32"], tiles=["small"])
    + sweep(planes=[3], rows=[5], cols=[15, 32, 33], dtype=["float16"], tiles=["small"])
    + sweep(planes=[3], rows=[4], cols=[23], dtype=["float32"], tiles=["ragged"]),
    full=sweep(planes=[5], rows=[70], cols=[300], dtype=["float16", "float32"], tiles=["large"], cores=[48]),
    claims=[worked_tiles],
    mistakes=[
        Mistake(
            "only-columns-clamped",
            "out-of-bounds",
            {"min(size - start[axis], tile)": "min(size - start[axis], tile) if axis == 2 else tile"},
        ),
        Mistake(
            "remainder-as-tail",
            "undefined-result",
            {"min(size - start[axis], tile)": "size % tile if start[axis] + tile >= size else tile"},
        ),
        Mistake(
            "gap-of-a-full-tile",
            "cross-core-race",
            {"(tiling.size[2] - cols) * item": "(tiling.size[2] - tiling.tile[2]) * item"},
            shape=ALL_TAILS,
        ),
        Mistake(
            "unpadded-plane",
            "misaligned-address",
            {"rows * ac.align_up(cols * item) // item": "rows * cols"},
            shape=ALL_TAILS,
        ),
        Mistake("unpadded-count", "undefined-result", {"2, planes * ub_plane)": "2, planes * rows * cols)"}),
    ],
)
