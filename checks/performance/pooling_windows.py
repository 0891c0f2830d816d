"""Adaptive average pooling of [batch, length, channels], forward and backward, from a table of windows in UB."""

from fractions import Fraction
from itertools import product
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, sweep
from ascendc_skills.npu import Pipe, TPosition

from ._row_sums import RowSums, row_buffers


class PoolTiling(NamedTuple):
    batch: int
    in_len: int
    out_len: int
    channels: int
    share: int
    overlap: int


def window(index: int, in_len: int, out_len: int) -> tuple[int, int]:
    return index * in_len // out_len, ac.ceil_div((index + 1) * in_len, out_len)


class Windows:
    """This core's windows, `count` of them from `first` on. `bounds` holds a start and an end for each."""

    def __init__(self, pipe: ac.TPipe, tiling: PoolTiling) -> None:
        self.first = ac.get_block_idx() * tiling.share
        self.count = min(tiling.out_len - self.first, tiling.share)
        table = ac.TBuf(TPosition.VECCALC)
        pipe.init_buffer(table, 2 * tiling.share * 4)
        self.bounds = table.get(ac.int32)
        for i in range(self.count):
            start, end = window(self.first + i, tiling.in_len, tiling.out_len)
            self.bounds.set_value(2 * i, start)
            self.bounds.set_value(2 * i + 1, end)


def divide(total: ac.LocalTensor, size: int, channels: int) -> None:
    ac.pipe_barrier(Pipe.V)
    ac.muls(total, total, np.float32(1) / np.float32(size), channels)


def pool_forward(x: ac.GmAddr, y: ac.GmAddr, tiling: PoolTiling) -> None:
    pipe = ac.TPipe()
    rows = RowSums(pipe, x, y, tiling.channels)
    windows = Windows(pipe, tiling)
    for n, i in product(range(tiling.batch), range(windows.count)):
        start, end = windows.bounds.get_value(2 * i), windows.bounds.get_value(2 * i + 1)
        base, out = n * tiling.in_len, n * tiling.out_len + windows.first + i
        mean = rows.sum(base + start, base + end)
        divide(mean, end - start, tiling.channels)
        rows.store(mean, out, out + 1)


@ac.mix(0, 1)
def pool_backward(dy: ac.GmAddr, dx: ac.GmAddr, tiling: PoolTiling) -> None:
    pipe = ac.TPipe()
    rows = RowSums(pipe, dy, dx, tiling.channels)
    windows = Windows(pipe, tiling)
    if tiling.overlap:
        total, core, cores = tiling.batch * tiling.in_len, ac.get_block_idx(), ac.get_block_num()
        rows.store(rows.sum(0, 0), total * core // cores, total * (core + 1) // cores)
        ac.sync_all()
        ac.set_atomic_add(ac.float32)
    for n, i in product(range(tiling.batch), range(windows.count)):
        start, end = windows.bounds.get_value(2 * i), windows.bounds.get_value(2 * i + 1)
        base, out = n * tiling.in_len, n * tiling.out_len + windows.first + i
        part = rows.sum(out, out + 1)
        divide(part, end - start, tiling.channels)
        rows.store(part, base + start, base + end)
    if tiling.overlap:
        ac.disable_dma_atomic()


# region: tiling
def plan(batch: int, in_len: int, out_len: int, channels: int, cores: int) -> tuple[int, PoolTiling]:
    """The number of cores to launch, and their tiling. Both lengths are at least 1."""
    share = ac.ceil_div(out_len, cores)
    overlap = in_len % out_len != 0
    return ac.ceil_div(out_len, share), PoolTiling(batch, in_len, out_len, channels, share, int(overlap))
    # endregion: tiling


def membership(in_len: int, out_len: int) -> ac.Array:
    """[out_len, in_len]: whether an input cell meets an output cell, with both axes stretched to one length."""
    cell, out = np.arange(in_len), np.arange(out_len)[:, None]
    return (cell * out_len < (out + 1) * in_len) & (out * in_len < (cell + 1) * out_len)


def case(
    chip: ac.Chip,
    rng: np.random.Generator,
    direction: str,
    in_len: int,
    out_len: int,
    channels: int = 9,
    batch: int = 2,
    cores: int = 3,
) -> Case:
    members = membership(in_len, out_len)
    weights = members / members.sum(axis=1, keepdims=True)
    forward = direction == "forward"
    source = rng.standard_normal((batch, in_len if forward else out_len, channels), np.float32)
    result = Output((weights if forward else weights.T) @ source, np.float32)
    blocks, tiling = plan(batch, in_len, out_len, channels, cores)
    return Case(
        kernel=pool_forward if forward else pool_backward,
        blocks=blocks,
        args=dict(zip(("x", "y") if forward else ("dy", "dx"), (source, result), strict=True), tiling=tiling),
        buffers=row_buffers(channels, bounds=8 * tiling.share),
        repeatable=forward or in_len >= out_len,
    )


def worked_windows() -> str:
    lines = []
    for in_len, out_len in (8, 4), (10, 4), (2, 5):
        spans = [window(index, in_len, out_len) for index in range(out_len)]
        step = Fraction(in_len, out_len)
        assert spans == [(floor(index * step), ceil((index + 1) * step)) for index in range(out_len)]
        most = membership(in_len, out_len).sum(axis=0).max()
        shown = " ".join(f"[{start}, {end})" for start, end in spans)
        lines.append(f"{in_len} -> {out_len}: {shown}; most windows on one input: {most}")
    return "\n".join(lines)


def overlap_rule() -> str:
    lengths = range(1, 41)
    for in_len, out_len in product(lengths, lengths):
        most = membership(in_len, out_len).sum(axis=0).max()
        assert (most > 1) == plan(1, in_len, out_len, 1, 1)[1].overlap
        assert most <= 2 or in_len < out_len
    return (
        f"for all lengths up to {lengths[-1]}: windows overlap exactly when inLen % outLen != 0,\n"
        "and no input is in more than 2 windows while inLen >= outLen"
    )


BOTH = ["forward", "backward"]
LENGTHS = [(1, 1), (5, 1), (1, 3), (4, 4), (8, 4), (7, 3), (10, 4), (2, 5), (9, 7)]
TEN_TO_FOUR: dict[str, int | str] = {"direction": "backward", "in_len": 10, "out_len": 4}
check = Check(
    case,
    [shape for n, m in LENGTHS for shape in sweep(direction=BOTH, in_len=[n], out_len=[m])]
    + sweep(direction=BOTH, in_len=[3], out_len=[2], channels=[1, 8])
    + sweep(direction=BOTH, in_len=[3], out_len=[2], batch=[0]),
    full=sweep(direction=BOTH, in_len=[1000], out_len=[100, 96], channels=[1027], cores=[48]),
    claims=[worked_windows, overlap_rule],
    mistakes=[
        Mistake(
            "end-rounded-down",
            "wrong-result",
            {"ac.ceil_div((index + 1) * in_len, out_len)": "(index + 1) * in_len // out_len"},
            shape={**TEN_TO_FOUR, "direction": "forward"},
        ),
        Mistake(
            "one-divisor",
            "wrong-result",
            {"divide(mean, end - start,": "divide(mean, ac.ceil_div(tiling.in_len, tiling.out_len),"},
        ),
        Mistake(
            "overlap-only-when-growing",
            "cross-core-race",
            {"overlap = in_len % out_len != 0": "overlap = in_len < out_len"},
            shape={**TEN_TO_FOUR, "in_len": 7, "out_len": 3},
        ),
        Mistake(
            "gradient-not-zeroed", "undefined-result", {"rows.store(rows.sum(0, 0),": "# rows.store(rows.sum(0, 0),"}
        ),
        Mistake("local-barrier-only", "cross-core-race", {"ac.sync_all()": "ac.pipe_barrier(Pipe.ALL)"}),
    ],
)
