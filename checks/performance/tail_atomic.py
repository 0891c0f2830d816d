"""Store rows of any length with whole-block copies: zero the padding, and add atomically into a zeroed output."""

from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, run, sweep
from ascendc_skills.npu import Pipe, TPosition

from ._padded_rows import padded_rows

SLOTS = 2


class AtomicTiling(NamedTuple):
    rows: int
    cols: int
    tile: int


def zero_output(y_gm: ac.GlobalTensor, queue: ac.TQue, length: int, tile: int) -> None:
    zeros = queue.alloc_tensor(y_gm.dtype)
    ac.duplicate(zeros, 0, tile)
    queue.en_que(zeros)
    zeros = queue.de_que(y_gm.dtype)
    for offset in range(ac.get_block_idx() * tile, length, ac.get_block_num() * tile):
        ac.data_copy(y_gm[offset:], zeros, min(length - offset, tile))
    queue.free_tensor(zeros)


def padding_mask(cols: int, per_block: int) -> int:
    return (1 << per_block) - (1 << cols % per_block)


@ac.mix(0, 1)
def tail_atomic(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: AtomicTiling) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
    per_block = 32 // dtype.itemsize
    pitch = ac.ceil_div(tiling.cols, per_block) * per_block

    pipe = ac.TPipe()
    x_queue, y_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, SLOTS, tiling.tile * dtype.itemsize)
    pipe.init_buffer(y_queue, SLOTS, tiling.tile * dtype.itemsize)

    zero_output(y_gm, y_queue, ac.ceil_div(tiling.rows * tiling.cols, per_block) * per_block, tiling.tile)
    ac.sync_all()

    ac.set_atomic_add(dtype)
    for row in range(ac.get_block_idx(), tiling.rows, ac.get_block_num()):
        x_row = x_queue.alloc_tensor(dtype)
        ac.data_copy(x_row, x_gm[row * pitch :], pitch)
        x_queue.en_que(x_row)
        x_row = x_queue.de_que(dtype)
        y_row = y_queue.alloc_tensor(dtype)
        ac.muls(y_row, x_row, 2, pitch)
        x_queue.free_tensor(x_row)

        if tiling.cols % per_block:
            mask = [padding_mask(tiling.cols, per_block), 0]
            ac.pipe_barrier(Pipe.V)
            ac.duplicate(y_row[pitch - per_block :], 0, mask, 1, 1, 8)
        y_queue.en_que(y_row)
        y_row = y_queue.de_que(dtype)
        ac.data_copy(y_gm[row * tiling.cols :], y_row, pitch)
        y_queue.free_tensor(y_row)
    ac.disable_dma_atomic()


def launch_case(x: ac.Array, expected: ac.Array, cores: int) -> Case:
    rows, cols = expected.shape
    per_block = 32 // x.itemsize
    tile = max(x.shape[1], 64)
    return Case(
        kernel=tail_atomic,
        template=[x.dtype],
        blocks=cores,
        args={
            "x": x,
            "y": Output(expected, rtol=0, initial=1, slack=per_block - 1),
            "tiling": AtomicTiling(rows, cols, tile),
        },
        buffers=layout(x=(SLOTS, tile * x.itemsize), y=(SLOTS, tile * x.itemsize)),
    )


def case(chip: ac.Chip, rng: np.random.Generator, rows: int, cols: int, dtype: str, cores: int = 2) -> Case:
    return launch_case(*padded_rows(rng, rows, cols, np.dtype(dtype)), cores)


def worked_masks() -> str:
    lines = []
    for name, per_block, cols in ("float", 8, 9), ("float", 8, 3), ("half", 16, 21):
        mask, last = padding_mask(cols, per_block), cols // per_block * per_block
        zeroed = [last + bit for bit in range(64) if mask >> bit & 1]
        assert zeroed == list(range(cols, last + per_block))
        lines.append(
            f"{cols} {name}: mask {mask:#06x} at element {last} zeroes [{cols}, {last + per_block}); "
            f"the store ends {len(zeroed)} elements past the row"
        )
    return "\n".join(lines)


def negative_zero() -> str:
    x = np.full((1, 8), -0.0, np.float32)
    outcome = run(launch_case(x, x + x, 1), 2201)
    assert not outcome.errors
    exact, stored = (x + x)[0, 0], outcome.outputs["y"][0, 0]
    assert np.signbit(exact)
    assert not np.signbit(stored)
    return f"the row holds {exact}; the output holds {stored}"


NINE_FLOATS: dict[str, int | str] = {"rows": 1, "cols": 9, "dtype": "float32"}
check = Check(
    case,
    sweep(rows=[1, 7], cols=[1, 7, 8, 9, 65], dtype=["float32"])
    + sweep(rows=[0, 2, 3], cols=[17], dtype=["float32"])
    + sweep(rows=[7], cols=[1, 15, 16, 21], dtype=["float16"])
    + sweep(rows=[7], cols=[11], dtype=["int32"]),
    full=sweep(rows=[200], cols=[10_001], dtype=["float16", "float32"], cores=[48]),
    claims=[worked_masks, negative_zero],
    mistakes=[
        Mistake("output-not-zeroed", "wrong-result", {"    zero_output(y_gm, y": "    # zero_output(y_gm, y"}),
        Mistake(
            "zeroed-only-once",
            "launch-not-repeatable",
            {"    zero_output(y_gm, y": "    # zero_output(y_gm, y", "initial=1": "initial=0"},
        ),
        Mistake(
            "local-barrier-only",
            "cross-core-race",
            {"ac.sync_all()": "ac.pipe_barrier(Pipe.ALL)"},
            shape={"rows": 2, "cols": 17, "dtype": "float32"},
        ),
        Mistake("no-slack", "out-of-bounds", {"slack=per_block - 1": "slack=0"}, shape=NINE_FLOATS),
        Mistake(
            "mask-from-length",
            "wrong-result",
            {
                "(1 << per_block) - (1 << cols % per_block)": "((1 << per_block) - (1 << cols)) % 2**64",
                "y_row[pitch - per_block :]": "y_row",
            },
            shape=NINE_FLOATS,
        ),
        Mistake("full-block-masked", "wrong-result", {"if tiling.cols % per_block:": "if tiling.cols:"}),
        Mistake("padding-not-zeroed", "wrong-result", {"if tiling.cols % per_block:": "if False:"}),
        Mistake("atomic-left-on", "mode-left-on", {"    ac.disable_dma_atomic()\n": ""}),
    ],
)
