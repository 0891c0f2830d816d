"""Swaps the two outer axes of each [rows, blocks, 16] tile of halves: contiguous reads, and writes at an odd stride."""

from math import gcd
from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, run, sweep
from ascendc_skills.checking.gain import advised, gain_claims, variant
from ascendc_skills.npu import TPosition, half
from ascendc_skills.npu.cost.banks import Operand, contend

HALVES = 16
THIRD = 64 * 1024


class SwapTiling(NamedTuple):
    tiles: int
    rows: int
    blocks: int


def pitch_of(rows: int) -> int:
    return rows | 1


def by_columns(out: ac.LocalTensor, tile: ac.LocalTensor, rows: int, blocks: int, pitch: int) -> None:
    for first in range(0, blocks, 8):
        mask = min(blocks - first, 8) * HALVES
        strides = ac.CopyRepeatParams(pitch, 1, 1, blocks)
        ac.copy(out[first * pitch * HALVES :], tile[first * HALVES :], mask, rows, strides)


def strided_write(x: ac.GmAddr, y: ac.GmAddr, tiling: SwapTiling) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, half), ac.GlobalTensor(y, half)
    rows, blocks = tiling.rows, tiling.blocks
    size, pitch = rows * blocks * HALVES, pitch_of(rows)

    pipe = ac.TPipe()
    in_queue, out_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(in_queue, 2, size * 2)
    pipe.init_buffer(ac.TBuf(), THIRD - 4 * size % THIRD)
    pipe.init_buffer(out_queue, 2, blocks * pitch * 32)

    for index in range(ac.get_block_idx(), tiling.tiles, ac.get_block_num()):
        tile = in_queue.alloc_tensor(half)
        ac.data_copy(tile, x_gm[index * size :], size)
        in_queue.en_que(tile)

        tile = in_queue.de_que(half)
        out = out_queue.alloc_tensor(half)
        by_columns(out, tile, rows, blocks, pitch)
        out_queue.en_que(out)
        in_queue.free_tensor(tile)

        out = out_queue.de_que(half)
        ac.data_copy(y_gm[index * size :], out, ac.DataCopyParams(blocks, rows, pitch - rows, 0))
        out_queue.free_tensor(out)


def case(chip: ac.Chip, rng: np.random.Generator, tiles: int, rows: int, blocks: int, cores: int) -> Case:
    x = rng.standard_normal((tiles, rows, blocks, HALVES)).astype(half)
    slot = rows * blocks * 32
    return Case(
        kernel=strided_write,
        blocks=cores,
        args={"x": x, "y": Output(x.swapaxes(1, 2), rtol=0), "tiling": SwapTiling(tiles, rows, blocks)},
        buffers=layout(x=(2, slot), gap=THIRD - 2 * slot % THIRD, y=(2, blocks * pitch_of(rows) * 32)),
    )


def strided_read(out: ac.LocalTensor, tile: ac.LocalTensor, rows: int, blocks: int, pitch: int) -> None:
    """The naive order, for whole groups of 8 rows: a repeat takes one block from each."""
    for first in range(0, rows, 8):
        strides = ac.CopyRepeatParams(1, blocks, pitch, 1)
        ac.copy(out[first * HALVES :], tile[first * blocks * HALVES :], 128, blocks, strides)


def row_by_row(out: ac.LocalTensor, tile: ac.LocalTensor, rows: int, blocks: int, pitch: int) -> None:
    """One instruction for each row, whose repeats move along it."""
    for row in range(rows):
        strides = ac.UnaryRepeatParams(dst_blk_stride=pitch, src_blk_stride=1, dst_rep_stride=8 * pitch)
        ac.adds(out[row * HALVES :], tile[row * blocks * HALVES :], 0, 128, blocks // 8, strides)


UNPADDED = {"return rows | 1\n": "return rows\n"}


def using(swap: str) -> dict[str, str]:
    return UNPADDED | {"by_columns(out, tile, rows, blocks, pitch)\n": f"{swap}(out, tile, rows, blocks, pitch)\n"}


def rivals(chip: ac.Chip, rng: np.random.Generator) -> dict[str, Case]:
    shape = 4, 56, 16, 1
    return {
        "strided read": variant(__file__, using("strided_read"))(chip, rng, *shape),
        "strided write": variant(__file__, UNPADDED)(chip, rng, *shape),
        "odd stride": case(chip, rng, *shape),
    }


def strides() -> str:
    """Cycles for one repeat of one operand."""
    tried = 1, 2, 3, 4, 8, 12, 16, 17, 144, 145
    lines = [f"{'block stride':<12}" + "".join(f"{stride:>5}" for stride in tried)]
    for chip in ac.CHIPS.values():
        for verb in "read", "write":
            operands = [[Operand(0, stride).blocks(1)] for stride in tried]
            found = [contend(chip, each, []) if verb == "read" else contend(chip, [], each) for each in operands]
            cycles = [int(each.cycles[0]) for each in found]
            one_port = (chip.arch, verb) == (3510, "write")
            assert cycles == [gcd(each, 8) if one_port else max(1, gcd(each, 16) // 2) for each in tried]
            lines.append(f"{chip} {verb:<7}" + "".join(f"{each:>5}" for each in cycles))
    return "\n".join(lines)


def repaired() -> str:
    chip, rng = ac.find_chip(2201), np.random.default_rng(0)
    assert not advised(case(chip, rng, 1, 56, 16, 1), chip)
    assert not run(variant(__file__, using("row_by_row"))(chip, rng, 1, 8, 16, 1), chip).findings
    return "The recipe draws no advice, and an (8, 16, 16) tile is right row by row with dstRepStride 64."


SMALL = {"tiles": 1, "rows": 8, "blocks": 16, "cores": 1}
check = Check(
    case,
    [
        SMALL,
        *sweep(tiles=[0, 3], rows=[1, 2], blocks=[1, 9], cores=[1]),
        *sweep(tiles=[2, 7], rows=[17], blocks=[7], cores=[3]),
    ],
    full=sweep(tiles=[200], rows=[144], blocks=[7], cores=[48])
    + sweep(tiles=[200], rows=[255], blocks=[4], cores=[48]),
    claims=[strides, repaired, *gain_claims(rivals, at_least=3, pipe=ac.Pipe.V)],
    mistakes=[
        Mistake("even-stride", "bank-conflict", UNPADDED, shape=SMALL),
        Mistake("strided-read", "bank-conflict", using("strided_read"), shape=SMALL),
        Mistake(
            "default-repeat-stride",
            "undefined-result",
            using("row_by_row") | {", dst_rep_stride=8 * pitch": ""},
            shape=SMALL,
        ),
        Mistake("spare-block-stored", "undefined-result", {"pitch - rows, 0": "0, 0"}),
        Mistake("spare-block-not-allocated", "out-of-bounds", {"blocks * pitch * 32": "size * 2"}, shape=SMALL),
    ],
)
