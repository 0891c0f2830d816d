"""y[index[row]] += x[row] for a sorted index: with one owner for each output, and with atomic adds for contrast."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, InOut, Mistake, Output, sweep
from ascendc_skills.plan.split import split

from ._row_sums import RowSums, row_buffers


class SegmentTiling(NamedTuple):
    rows: int
    cols: int
    outputs: int
    share: int


def end_of_run(index_gm: ac.GlobalTensor, row: int, limit: int, output: int) -> int:
    """The first row from `row` on whose index is above `output`, or `limit`."""
    while row < limit and index_gm.get_value(row) <= output:
        row += 1
    return row


def segment_sum_owned(x: ac.GmAddr, index: ac.GmAddr, y: ac.GmAddr, tiling: SegmentTiling) -> None:
    index_gm = ac.GlobalTensor(index, ac.int32)
    rows = RowSums(ac.TPipe(), x, y, tiling.cols)
    begin = ac.get_block_idx() * tiling.share
    end = min(begin + tiling.share, tiling.rows)

    first = index_gm.get_value(begin - 1) + 1 if begin else 0
    last = index_gm.get_value(end - 1) + 1 if end < tiling.rows else tiling.outputs
    row = end_of_run(index_gm, begin, end, first - 1)
    for output in range(first, last):
        stop = end_of_run(index_gm, row, tiling.rows, output)
        rows.store(rows.sum(row, stop), output, output + 1)
        row = stop


def segment_sum_atomic(x: ac.GmAddr, index: ac.GmAddr, y: ac.GmAddr, tiling: SegmentTiling) -> None:
    index_gm = ac.GlobalTensor(index, ac.int32)
    rows = RowSums(ac.TPipe(), x, y, tiling.cols)
    row = ac.get_block_idx() * tiling.share
    end = min(row + tiling.share, tiling.rows)

    ac.set_atomic_add(ac.float32)
    while row < end:
        output = index_gm.get_value(row)
        stop = end_of_run(index_gm, row, end, output)
        rows.store(rows.sum(row, stop), output, output + 1)
        row = stop
    ac.disable_dma_atomic()


def plan(rows: int, cols: int, outputs: int, cores: int) -> tuple[int, SegmentTiling]:
    """The number of cores to launch, and their tiling."""
    parts = split(max(rows, 1), cores, 1)
    return parts.cores, SegmentTiling(rows, cols, outputs, parts.normal.size)


def case(
    chip: ac.Chip, rng: np.random.Generator, form: str, rows: int, outputs: int, cores: int = 3, cols: int = 9
) -> Case:
    x = rng.standard_normal((rows, cols), np.float32)
    index = np.sort(rng.integers(outputs, size=rows, dtype=np.int32))
    owned = form == "owned"
    # The owned form must equal a sequential float32 sum bit for bit. The atomic form can only be close to the true sum.
    expected = np.zeros((outputs, cols), np.float32 if owned else np.float64)
    np.add.at(expected, index, x)
    blocks, tiling = plan(rows, cols, outputs, cores)
    y = Output(expected, rtol=0) if owned else InOut(expected, np.float32, initial=0)
    return Case(
        kernel=segment_sum_owned if owned else segment_sum_atomic,
        blocks=blocks,
        args={"x": x, "index": index, "y": y, "tiling": tiling},
        buffers=row_buffers(cols),
        repeatable=owned,
    )


def sum_three(kernel: Callable[..., None], cores: int, reverse: bool) -> float:
    """1 + 1e8 - 1e8, as three rows with one index."""
    device = ac.Device(ac.find_chip(2201))
    x = device.upload(np.array([1, 1e8, -1e8], np.float32), "x")
    index, y = device.upload(np.zeros(3, np.int32), "index"), device.upload(np.zeros(1, np.float32), "y")
    blocks, tiling = plan(3, 1, 1, cores)
    device.launch(kernel, blocks, x, index, y, tiling, reverse=reverse)
    result = float(device.download(y, ac.float32, 1)[0])
    assert not device.findings.errors
    return result


def core_order() -> str:
    runs = {"1 core": (1, False), "cores 0, 1, 2": (3, False), "cores 2, 1, 0": (3, True)}
    atomic, owned = (
        [sum_three(kernel, *each) for each in runs.values()] for kernel in (segment_sum_atomic, segment_sum_owned)
    )
    assert atomic[1] != atomic[2]
    assert len(set(owned)) == 1
    lines = [f"{name:<13}  atomic {a}  owned {b}" for name, a, b in zip(runs, atomic, owned, strict=True)]
    return "\n".join(["1 + 1e8 - 1e8 in float32", *lines])


check = Check(
    case,
    sweep(form=["owned"], rows=[0, 1, 2, 3, 4, 13], outputs=[1, 4])
    + sweep(form=["owned"], rows=[13], outputs=[3, 20], cores=[1, 5], cols=[8])
    + sweep(form=["atomic"], rows=[0, 1, 4, 13], outputs=[1, 4]),
    full=sweep(form=["owned", "atomic"], rows=[2000], outputs=[7, 3000], cores=[48], cols=[259]),
    claims=[core_order],
    mistakes=[
        Mistake("atomic-sum", "launch-not-repeatable", {"repeatable=owned": "repeatable=True"}),
        Mistake(
            "boundary-owned-twice",
            "cross-core-race",
            {"index_gm.get_value(begin - 1) + 1 if begin": "index_gm.get_value(begin - 1) if begin"},
        ),
        Mistake("owner-stops-at-share", "wrong-result", {"row, tiling.rows, output)": "row, end, output)"}),
        Mistake("leading-rows-kept", "wrong-result", {"end_of_run(index_gm, begin, end, first - 1)": "begin"}),
        Mistake(
            "empty-outputs-skipped",
            "undefined-result",
            {"row, tiling.rows, output)\n": "row, tiling.rows, output)\n        if stop == row: continue\n"},
        ),
        Mistake(
            "index-not-sorted",
            "wrong-result",
            {"index = np.sort(": "index = np.array("},
            shape={"form": "owned", "rows": 13, "outputs": 4, "cores": 1},
        ),
    ],
)
