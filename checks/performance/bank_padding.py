"""z = x + y with gaps between the queues, so that the Add meets no bank conflict."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, sweep
from ascendc_skills.checking.gain import advised, gain_claims, variant
from ascendc_skills.npu import TPosition, float32

from ._measured_banks import measured_ratios

HALF_CYCLE = 256
THIRD = 64 * 1024


class PaddedTiling(NamedTuple):
    length: int
    share: int
    tile: int


def result_gap(slot: int) -> int:
    return THIRD - (4 * slot + HALF_CYCLE) % THIRD


def bank_padding(x: ac.GmAddr, y: ac.GmAddr, z: ac.GmAddr, tiling: PaddedTiling) -> None:
    x_gm, y_gm, z_gm = (ac.GlobalTensor(address, float32) for address in (x, y, z))
    begin = ac.get_block_idx() * tiling.share
    end = min(begin + tiling.share, tiling.length)
    no_padding = ac.DataCopyPadExtParams(False, 0, 0, 0)
    slot = tiling.tile * 4

    pipe = ac.TPipe()
    x_queue, y_queue, z_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, slot)
    pipe.init_buffer(ac.TBuf(), HALF_CYCLE)
    pipe.init_buffer(y_queue, 2, slot)
    pipe.init_buffer(ac.TBuf(), result_gap(slot))
    pipe.init_buffer(z_queue, 2, slot)

    for offset in range(begin, end, tiling.tile):
        count = min(end - offset, tiling.tile)
        exact = ac.DataCopyExtParams(1, count * 4, 0, 0, 0)
        x_tile = x_queue.alloc_tensor(float32)
        y_tile = y_queue.alloc_tensor(float32)
        ac.data_copy_pad(x_tile, x_gm[offset:], exact, no_padding)
        ac.data_copy_pad(y_tile, y_gm[offset:], exact, no_padding)
        x_queue.en_que(x_tile)
        y_queue.en_que(y_tile)

        x_tile = x_queue.de_que(float32)
        y_tile = y_queue.de_que(float32)
        z_tile = z_queue.alloc_tensor(float32)
        ac.add(z_tile, x_tile, y_tile, count)
        z_queue.en_que(z_tile)
        x_queue.free_tensor(x_tile)
        y_queue.free_tensor(y_tile)

        z_tile = z_queue.de_que(float32)
        ac.data_copy_pad(z_gm[offset:], z_tile, exact)
        z_queue.free_tensor(z_tile)


def case(chip: ac.Chip, rng: np.random.Generator, length: int, tile: int, cores: int) -> Case:
    x, y = rng.standard_normal((2, length), float32)
    tiling, slot = PaddedTiling(length, ac.align_up(ac.ceil_div(length, cores), 8), tile), tile * 4
    return Case(
        kernel=bank_padding,
        blocks=cores,
        args={"x": x, "y": y, "z": Output(x + y, rtol=0), "tiling": tiling},
        buffers=layout(x=(2, slot), gap=HALF_CYCLE, y=(2, slot), result_gap=result_gap(slot), z=(2, slot)),
    )


NO_GAPS = {f"    pipe.init_buffer(ac.TBuf(), {size})\n": "" for size in ("HALF_CYCLE", "result_gap(slot)")}


def rivals(chip: ac.Chip, rng: np.random.Generator) -> dict[str, Case]:
    shape = 4 * 7168, 7168, 1
    packed = replace(variant(__file__, NO_GAPS)(chip, rng, *shape), buffers=None)
    return {"packed": packed, "padded": case(chip, rng, *shape)}


def worked_layouts() -> str:
    chip, lines = ac.find_chip(2201), []
    for tile in 2048, 4096, 7168:
        padded = case(chip, np.random.default_rng(0), 2 * tile, tile, 1)
        assert not advised(padded, chip)
        x, _, _, y, _, _, z, last = padded.buffers or ()
        assert last.offset + last.size <= chip.ub_budget
        starts = f"x at {x.offset:#x}, y at {y.offset:#x}, z at {z.offset:#x}"
        lines.append(f"slots of {x.size:>6,} B: {starts}; UB {last.offset + last.size:,} B, no conflict")
    return "\n".join(lines)


SLOW = {"length": 4096, "tile": 2048, "cores": 1}
check = Check(
    case,
    sweep(length=[0, 1, 127, 129, 385], tile=[128], cores=[1]) + sweep(length=[2, 1201], tile=[128], cores=[3]),
    full=sweep(length=[2_000_003], tile=[7168], cores=[48]),
    chips=[2201],
    claims=[worked_layouts, measured_ratios, *gain_claims(rivals, at_least=1.6, chips=[2201], pipe=ac.Pipe.V)],
    mistakes=[
        Mistake("gap-of-512", "bank-conflict", {"HALF_CYCLE = 256": "HALF_CYCLE = 512"}, shape=SLOW),
        Mistake("gap-of-32", "bank-conflict", {"HALF_CYCLE = 256": "HALF_CYCLE = 32"}, shape=SLOW),
        Mistake(
            "result-in-the-same-third", "bank-conflict", {"THIRD - (4 * slot + HALF_CYCLE) % THIRD": "256"}, shape=SLOW
        ),
        Mistake("gaps-not-budgeted", "memory-exhausted", shape={"length": 1, "tile": 8192, "cores": 1}),
    ],
)
