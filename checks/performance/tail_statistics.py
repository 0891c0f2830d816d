"""The mean, variance and maximum of rows that end inside a block."""

from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, run, sweep
from ascendc_skills.npu import HardEvent, LocalTensor, Pipe, TPosition


class StatisticsTiling(NamedTuple):
    rows: int
    cols: int
    inverse: np.float32


def one_row(
    pipe: ac.TPipe,
    stats: LocalTensor,
    row: LocalTensor,
    max_work: LocalTensor,
    sum_work: LocalTensor,
    cols: int,
    inverse: np.float32,
) -> None:
    sum_ready, sum_read = pipe.fetch_event_id(HardEvent.V_S), pipe.fetch_event_id(HardEvent.S_V)
    ac.reduce_max(stats[2:], row, max_work, cols)
    ac.reduce_sum(stats, row, sum_work, cols)
    ac.set_flag(HardEvent.V_S, sum_ready)
    ac.wait_flag(HardEvent.V_S, sum_ready)
    mean = stats.get_value(0) * inverse
    ac.set_flag(HardEvent.S_V, sum_read)
    ac.wait_flag(HardEvent.S_V, sum_read)

    ac.adds(row, row, -mean, cols)
    ac.pipe_barrier(Pipe.V)
    ac.mul(row, row, row, cols)
    ac.pipe_barrier(Pipe.V)
    ac.reduce_sum(stats[1:], row, sum_work, cols)
    ac.pipe_barrier(Pipe.V)
    ac.muls(stats, stats, inverse, 2)


def row_statistics(x: ac.GmAddr, y: ac.GmAddr, tiling: StatisticsTiling) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, ac.float32), ac.GlobalTensor(y, ac.float32)
    repeats = ac.ceil_div(tiling.cols, 64)
    pipe = ac.TPipe()
    x_queue, y_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
    max_buf, sum_buf = ac.TBuf(), ac.TBuf()
    pipe.init_buffer(x_queue, 1, tiling.cols * 4)
    pipe.init_buffer(y_queue, 2, 32)
    pipe.init_buffer(max_buf, repeats * 2 * 4)
    pipe.init_buffer(sum_buf, repeats * 4)
    max_work = max_buf.get(ac.float32)
    sum_work = sum_buf.get(ac.float32)

    exact = ac.DataCopyExtParams(1, tiling.cols * 4, 0, 0, 0)
    padding = ac.DataCopyPadExtParams(False, 0, 0, 0)
    for index in range(ac.get_block_idx(), tiling.rows, ac.get_block_num()):
        row = x_queue.alloc_tensor(ac.float32)
        ac.data_copy_pad(row, x_gm[index * tiling.cols :], exact, padding)
        x_queue.en_que(row)

        row = x_queue.de_que(ac.float32)
        stats = y_queue.alloc_tensor(ac.float32)
        one_row(pipe, stats, row, max_work, sum_work, tiling.cols, tiling.inverse)
        y_queue.en_que(stats)
        x_queue.free_tensor(row)

        stats = y_queue.de_que(ac.float32)
        ac.data_copy_pad(y_gm[index * 3 :], stats, ac.DataCopyExtParams(1, 3 * 4, 0, 0, 0))
        y_queue.free_tensor(stats)


def case_for(x: ac.Array, divisor: int) -> Case:
    rows, cols = x.shape
    exact, repeats = x.astype(np.float64), ac.ceil_div(cols, 64)
    y = Output(np.stack([exact.mean(1), exact.var(1), exact.max(1)], 1), np.float32, rtol=2e-6, atol=1e-7)
    return Case(
        kernel=row_statistics,
        blocks=2,
        args={"x": x, "y": y, "tiling": StatisticsTiling(rows, cols, np.float32(1 / divisor))},
        buffers=layout(x=cols * 4, y=(2, 32), max_work=repeats * 8, sum_work=repeats * 4),
    )


def case(chip: ac.Chip, rng: np.random.Generator, rows: int, cols: int) -> Case:
    # All negative and far from 0, so that a padded zero changes every statistic.
    return case_for(rng.uniform(-9, -5, (rows, cols)).astype(np.float32), cols)


def padded_row() -> str:
    """The kernel on five elements, then on their whole block. The divisor is 5 each time."""
    row, lines = [-2, -1, -3, -6, -3], [f"{'elements reduced':<36}{'mean':>6}{'variance':>10}{'maximum':>9}"]
    for filler, expected in [([], [-3, 2.8, -1]), ([0] * 3, [-3, 8.2, 0]), (row[:1] * 3, [-4.2, 7.144, -1])]:
        got = run(case_for(np.array([row + filler], np.float32), len(row)), 2201).outputs["y"][0]
        assert np.allclose(got, expected)
        lines.append(f"{row + filler!s:<36}{got[0]:>6.1f}{got[1]:>10.1f}{got[2]:>9.1f}")
    return "\n".join(lines)


check = Check(
    case,
    sweep(rows=[2], cols=[1, 7, 8, 9, 63, 64, 65, 128, 257, 1025]) + sweep(rows=[0, 1, 3, 7], cols=[13, 300]),
    full=sweep(rows=[100], cols=[4099]) + sweep(rows=[5], cols=[40_001]),
    claims=[padded_row],
    mistakes=[
        Mistake(
            "filler-in-sum",
            "wrong-result",
            {"(stats, row, sum_work, cols)": "(stats, row, sum_work, ac.align_up(cols, 8))"},
        ),
        Mistake(
            "zeros-in-maximum",
            "wrong-result",
            {
                "(False, 0, 0, 0)": "(True, 0, -tiling.cols % 8, 0)",
                "max_work, cols)": "max_work, ac.align_up(cols, 8))",
            },
        ),
        Mistake(
            "zeros-in-variance",
            "wrong-result",
            {
                "(False, 0, 0, 0)": "(True, 0, -tiling.cols % 8, 0)",
                "    ac.adds(row,": "    cols = ac.align_up(cols, 8)\n    ac.adds(row,",
            },
        ),
        Mistake("padded-divisor", "wrong-result", {"1 / divisor": "1 / ac.align_up(divisor, 8)"}),
    ],
)
