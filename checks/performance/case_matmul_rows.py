"""C[m, n] = A[m, k] B[k, n] in float32 on vector cores, split by rows of C."""

from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, boundaries, layout, sweep
from ascendc_skills.npu import HardEvent, Pipe, TPosition
from ascendc_skills.plan.split import split


class MatmulRowTiling(NamedTuple):
    m: int
    k: int
    n: int
    share: int
    block_m: int


def case_matmul_rows(a: ac.GmAddr, b: ac.GmAddr, c: ac.GmAddr, tiling: MatmulRowTiling) -> None:
    begin = ac.get_block_idx() * tiling.share
    end = min(begin + tiling.share, tiling.m)
    if begin >= end:
        return

    a_gm = ac.GlobalTensor(a, ac.float32)
    b_gm = ac.GlobalTensor(b, ac.float32)
    c_gm = ac.GlobalTensor(c, ac.float32)

    row_bytes = tiling.n * 4
    pitch = ac.align_up(tiling.n, 8)
    pipe = ac.TPipe()
    a_buf, b_buf = ac.TBuf(), ac.TBuf()
    c_queue = ac.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(a_buf, tiling.block_m * tiling.k * 4)
    pipe.init_buffer(b_buf, tiling.k * pitch * 4)
    pipe.init_buffer(c_queue, 1, tiling.block_m * pitch * 4)
    a_block = a_buf.get(ac.float32)
    b_all = b_buf.get(ac.float32)
    loaded = pipe.fetch_event_id(HardEvent.MTE2_S)
    read = pipe.fetch_event_id(HardEvent.S_MTE2)

    no_padding = ac.DataCopyPadExtParams(False, 0, 0, 0)
    ac.data_copy_pad(b_all, b_gm, ac.DataCopyExtParams(tiling.k, row_bytes, 0, 0, 0), no_padding)
    for row in range(begin, end, tiling.block_m):
        rows = min(end - row, tiling.block_m)
        a_bytes = rows * tiling.k * 4
        ac.data_copy_pad(a_block, a_gm[row * tiling.k :], ac.DataCopyExtParams(1, a_bytes, 0, 0, 0), no_padding)
        ac.set_flag(HardEvent.MTE2_S, loaded)
        ac.wait_flag(HardEvent.MTE2_S, loaded)

        c_block = c_queue.alloc_tensor(ac.float32)
        ac.duplicate(c_block, 0.0, rows * pitch)
        for j in range(tiling.k):
            ac.pipe_barrier(Pipe.V)
            for i in range(rows):
                factor = a_block.get_value(i * tiling.k + j)
                ac.axpy(c_block[i * pitch :], b_all[j * pitch :], factor, tiling.n)
        ac.set_flag(HardEvent.S_MTE2, read)
        ac.wait_flag(HardEvent.S_MTE2, read)

        c_queue.en_que(c_block)
        c_block = c_queue.de_que(ac.float32)
        ac.data_copy_pad(c_gm[row * tiling.n :], c_block, ac.DataCopyExtParams(rows, row_bytes, 0, 0, 0))
        c_queue.free_tensor(c_block)


def case(chip: ac.Chip, rng: np.random.Generator, m: int, k: int, n: int, cores: int, block_m: int) -> Case:
    a, b = rng.standard_normal((m, k), np.float32), rng.standard_normal((k, n), np.float32)
    _, block_m, normal, _ = split(m, cores, block_m)
    row = ac.align_up(n * 4)
    return Case(
        kernel=case_matmul_rows,
        blocks=cores,  # with work or without
        args={
            "a": a,
            "b": b,
            "c": Output(a.astype(np.float64) @ b, np.float32),
            "tiling": MatmulRowTiling(m, k, n, normal.size, block_m),
        },
        buffers=layout(a=block_m * k * 4, b=k * row, c=block_m * row),
    )


def worked_split() -> str:
    lines = []
    for cores in 8, 24, 48, 64:
        used, _, normal, tail = split(1023, cores, 128)
        rest = (1023 - (cores - 1) * normal.size) % 2**32
        assert (rest == tail.size) == (used == cores)
        lines.append(
            f"{cores:>2} cores: {used - 1} x {normal.size} + {tail.size} rows, {cores - used} idle; "
            f'"the rest" for core {cores - 1} is {rest:,}'
        )
    return "\n".join(lines)


def unsafe_sizes() -> str:
    lines = []
    for cores in 24, 48, 64:
        unsafe = [m for m in range(1, 2 * cores * cores) if (cores - 1) * ac.ceil_div(m, cores) > m]
        assert unsafe[-1] == (cores - 1) * (cores - 2) - 1
        lines.append(f"{cores} cores: {len(unsafe):,} values of M fail, the largest being {unsafe[-1]:,}")
    return "\n".join(lines)


def hidden_wrap() -> str:
    m, cores, block_m = 1, 3, 128
    share = ac.ceil_div(m, cores)
    rest = (m - (cores - 1) * share) % 2**32
    loops = (rest + block_m - 1) % 2**32 // block_m
    assert rest > m and loops == 0 and share >= m
    return f"M = {m} on {cores} cores: core 2 gets {rest:,} rows in {loops} loops, and core 1 works on row {share}"


check = Check(
    case,
    sweep(m=boundaries(tile=2, cores=3, slots=1), k=[3], n=[9], cores=[3], block_m=[2])
    + sweep(m=[5], k=[1, 8], n=[1, 8, 65], cores=[4], block_m=[2]),
    full=sweep(m=[1023], k=[8], n=[40], cores=[1, 48], block_m=[128]),
    claims=[worked_split, unsafe_sizes, hidden_wrap],
    mistakes=[
        Mistake(
            "only-last-core-clamped",
            "out-of-bounds",
            {
                "end = min(begin + tiling.share, tiling.m)": (
                    "end = tiling.m if ac.get_block_idx() == ac.get_block_num() - 1 else begin + tiling.share"
                )
            },
        ),
        Mistake("full-last-block", "out-of-bounds", {"min(end - row, tiling.block_m)": "tiling.block_m"}),
        Mistake("rows-not-padded", "misaligned-address", {"pitch = ac.align_up(tiling.n, 8)": "pitch = tiling.n"}),
    ],
)
