"""y = x + 1 on a matrix, in tiles of whole rows."""

from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, boundaries, layout, sweep
from ascendc_skills.npu import TPosition
from ascendc_skills.plan.split import split_rows


class RowTiling(NamedTuple):
    rows: int
    cols: int
    pitch: int
    share: int
    tile_rows: int
    slots: int


def case_elementwise_rows(x: ac.GmAddr, y: ac.GmAddr, tiling: RowTiling) -> None:
    x_gm = ac.GlobalTensor(x, ac.float32)
    y_gm = ac.GlobalTensor(y, ac.float32)

    pipe = ac.TPipe()
    x_queue, y_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, tiling.slots, tiling.tile_rows * tiling.pitch * 4)
    pipe.init_buffer(y_queue, tiling.slots, tiling.tile_rows * tiling.pitch * 4)

    begin = ac.get_block_idx() * tiling.share
    end = min(begin + tiling.share, tiling.rows)
    for row in range(begin, end, tiling.tile_rows):
        rows = min(end - row, tiling.tile_rows)
        bursts = ac.DataCopyExtParams(rows, tiling.cols * 4, 0, 0, 0)

        x_tile = x_queue.alloc_tensor(ac.float32)
        ac.data_copy_pad(x_tile, x_gm[row * tiling.cols :], bursts, ac.DataCopyPadExtParams(False, 0, 0, 0))
        x_queue.en_que(x_tile)

        x_tile = x_queue.de_que(ac.float32)
        y_tile = y_queue.alloc_tensor(ac.float32)
        ac.adds(y_tile, x_tile, 1.0, rows * tiling.pitch)
        y_queue.en_que(y_tile)
        x_queue.free_tensor(x_tile)

        y_tile = y_queue.de_que(ac.float32)
        ac.data_copy_pad(y_gm[row * tiling.cols :], y_tile, bursts)
        y_queue.free_tensor(y_tile)


def plan(rows: int, cols: int, cores: int, slots: int, budget: int) -> tuple[int, RowTiling]:
    """The number of cores to launch, and their tiling."""
    (used, tile_rows, normal, _), _, _, _, pitch = split_rows(
        rows, cols, 4, cores=cores, buffers=2 * slots, budget=budget
    )
    assert pitch is not None and pitch >= cols, "a whole row must fit a buffer"
    return used, RowTiling(rows, cols, pitch, normal.size, tile_rows, slots)


def case(chip: ac.Chip, rng: np.random.Generator, rows: int, cols: int, cores: int, slots: int, budget: int) -> Case:
    x = rng.standard_normal((rows, cols), np.float32)
    used, tiling = plan(rows, cols, cores, slots, min(budget, chip.ub_budget))
    queue = slots, tiling.tile_rows * ac.align_up(cols * 4)
    return Case(
        kernel=case_elementwise_rows,
        blocks=used,
        args={"x": x, "y": Output(x.astype(np.float64) + 1, np.float32, rtol=0), "tiling": tiling},
        buffers=layout(x=queue, y=queue),
    )


def rows_that_fit() -> str:
    lines = []
    for chip in ac.CHIPS.values():
        for slots, name in (1, "single"), (2, "double"):
            tile = plan(1000, 128, 1, slots, chip.ub_budget)[1].tile_rows
            assert tile * 2 * slots * 512 <= chip.ub_budget < (tile + 1) * 2 * slots * 512
            full, last = divmod(1000, tile)
            lines.append(f"{chip}, {name} buffered: {tile} rows a tile; on one core, 1000 = {full} x {tile} + {last}")
    return "\n".join(lines)


WHOLE_UB = max(chip.ub_budget for chip in ac.CHIPS.values())
WORKED = sweep(rows=[1000], cols=[128], cores=[1], slots=[1, 2], budget=[WHOLE_UB])
# A 1,024 B budget gives tiles of 4 rows of 9 floats.
check = Check(
    case,
    sweep(rows=boundaries(tile=4, cores=3), cols=[9], cores=[3], slots=[2], budget=[1024])
    + sweep(rows=[19], cols=[1, 7, 8, 128], cores=[2], slots=[1], budget=[1024])
    + sweep(rows=[4100], cols=[1], cores=[1], slots=[1], budget=[WHOLE_UB])
    + WORKED,
    full=sweep(rows=[1000], cols=[127, 128], cores=[48], slots=[2], budget=[WHOLE_UB]),
    claims=[rows_that_fit],
    mistakes=[
        Mistake(
            "tiles-of-256-rows",
            "memory-exhausted",
            {"normal.size, tile_rows,": "normal.size, 256,"},
            shape=WORKED[0],
            chip=3510,
        ),
        Mistake("full-last-tile", "out-of-bounds", {"min(end - row, tiling.tile_rows)": "tiling.tile_rows"}),
        Mistake("count-without-padding", "undefined-result", {"1.0, rows * tiling.pitch": "1.0, rows * tiling.cols"}),
    ],
)
