"""The examples of the findings about TPipe, its queues and their buffers."""

from dataclasses import replace

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Output, layout, sweep
from ascendc_skills.npu import TPosition

from ._shorthand import TILE, draws, gm, launch, whole_numbers


def copy_through_queue(x: ac.GmAddr, y: ac.GmAddr, tiles: int, slot_bytes: int = TILE * 4) -> None:
    pipe, queue = ac.TPipe(), ac.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)
    pipe.init_buffer(queue, 2, slot_bytes)
    for i in range(tiles):
        tile = queue.alloc_tensor(ac.float32)
        ac.data_copy(tile, gm(x)[i * TILE :], TILE)
        queue.en_que(tile)
        tile = queue.de_que(ac.float32)
        ac.data_copy(gm(y)[i * TILE :], tile, TILE)
        queue.free_tensor(tile)


def fill_the_budget(x: ac.GmAddr, y: ac.GmAddr, ub_bytes: int) -> None:
    copy_through_queue(x, y, 1, ub_bytes // 2 // 32 * 32)


def case(chip: ac.Chip, rng: np.random.Generator, example: str) -> Case:
    x = whole_numbers(rng, 10, TILE)
    if example == "fill_the_budget":
        return launch(fill_the_budget, x=x[0], y=Output(x[0]), ub_bytes=chip.ub_budget)
    copy = launch(copy_through_queue, x=x, y=Output(x), tiles=len(x))
    # region: plan
    return replace(copy, buffers=layout(queue=(2, TILE * 4)))  # two slots of 256 B, from byte 0 of UB
    # endregion: plan


check = Check(
    case,
    sweep(example=["copy_through_queue", "fill_the_budget"]),
    mistakes=[
        draws("queue-exhausted", "copy_through_queue", {"queue.free_tensor(tile)": ""}),
        draws("queue-misuse", "copy_through_queue", {"queue.en_que(tile)": ""}),
        draws("ids-exhausted", "copy_through_queue", {"(queue, 2,": "(queue, 9,"}),
        draws("buffer-plan-differs", "copy_through_queue", {"(queue, 2,": "(queue, 1,"}),
        draws("memory-exhausted", "fill_the_budget", {"ub_bytes // 2": "ub_bytes"}),
    ],
)
