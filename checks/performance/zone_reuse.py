"""RMSNorm and then RoPE on rows of halves, with five float temporaries in three zones of one TBuf."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, Output, layout, run, sweep
from ascendc_skills.checking.gain import gain_claims, variant
from ascendc_skills.checking.layout_picture import Sizes, draw_layouts
from ascendc_skills.npu import BinaryRepeatParams, LocalTensor, Pipe, RoundMode, TPosition, float32, half

ZONES = 3


class ZoneTiling(NamedTuple):
    rows: int
    dim: int
    share: int
    tile: int
    epsilon: float


def rms_norm(
    normed: LocalTensor,
    x: LocalTensor,
    squares: LocalTensor,
    sums: LocalTensor,
    gamma: LocalTensor,
    rows: int,
    tiling: ZoneTiling,
) -> None:
    width, pitch = tiling.dim // 2, tiling.dim // 8
    ac.mul(squares, x, x, rows * tiling.dim)
    ac.pipe_barrier(Pipe.V)
    ac.add(squares, squares, squares[width:], width, rows, BinaryRepeatParams(1, 1, 1, pitch, pitch, pitch))
    ac.pipe_barrier(Pipe.V)
    ac.reduce_repeat(ac.ReduceType.SUM, sums, squares, width, rows, 1, 1, pitch)
    ac.pipe_barrier(Pipe.V)
    ac.muls(sums, sums, 1 / tiling.dim, rows)
    ac.pipe_barrier(Pipe.V)
    ac.adds(sums, sums, tiling.epsilon, rows)
    ac.pipe_barrier(Pipe.V)
    ac.sqrt(sums, sums, rows)
    ac.pipe_barrier(Pipe.V)
    ac.brcb(squares, sums, ac.ceil_div(rows, 8), ac.BrcbRepeatParams(1, 8))
    ac.pipe_barrier(Pipe.V)
    for at in 0, width:
        ac.div(x[at:], x[at:], squares, width, rows, BinaryRepeatParams(1, 1, 0, pitch, pitch, 1))
    ac.pipe_barrier(Pipe.V)
    for at in 0, width:
        ac.mul(normed[at:], x[at:], gamma[at:], width, rows, BinaryRepeatParams(1, 1, 1, pitch, pitch, 0))


def rope(cos: LocalTensor, sin: LocalTensor, x: LocalTensor, rows: int, dim: int) -> None:
    width, pitch = dim // 2, dim // 8
    by_row = BinaryRepeatParams(1, 1, 1, pitch, pitch, pitch)
    ac.mul(cos, cos, x, rows * dim)
    ac.mul(sin, sin, x[width:], width, rows, by_row)
    ac.mul(sin[width:], sin[width:], x, width, rows, by_row)
    ac.pipe_barrier(Pipe.V)
    ac.sub(cos, cos, sin, width, rows, by_row)
    ac.add(cos[width:], cos[width:], sin[width:], width, rows, by_row)


def zone_reuse(
    x: ac.GmAddr, cos: ac.GmAddr, sin: ac.GmAddr, gamma: ac.GmAddr, y: ac.GmAddr, tiling: ZoneTiling
) -> None:
    x_gm, cos_gm, sin_gm, y_gm = (ac.GlobalTensor(address, half) for address in (x, cos, sin, y))
    begin = ac.get_block_idx() * tiling.share
    end = min(begin + tiling.share, tiling.rows)

    pipe = ac.TPipe()
    in_queue, gamma_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECIN, 1)
    out_queue, zone_buf, sums_buf = ac.TQue(TPosition.VECOUT, 1), ac.TBuf(), ac.TBuf()
    zone = tiling.tile * tiling.dim
    pipe.init_buffer(in_queue, 2, 3 * zone * 2)
    pipe.init_buffer(out_queue, 2, zone * 2)
    pipe.init_buffer(zone_buf, ZONES * zone * 4)
    pipe.init_buffer(gamma_queue, 1, tiling.dim * 4)
    pipe.init_buffer(sums_buf, tiling.tile * 4)
    zones = zone_buf.get(float32)
    x32, squares = zones, zones[zone:]
    cos32, sin32 = zones, zones[zone:]
    normed = zones[2 * zone :]

    scale = gamma_queue.alloc_tensor(float32)
    ac.data_copy(scale, ac.GlobalTensor(gamma, float32), tiling.dim)
    gamma_queue.en_que(scale)
    scale = gamma_queue.de_que(float32)

    for row in range(begin, end, tiling.tile):
        rows = min(end - row, tiling.tile)
        count = rows * tiling.dim
        inputs = in_queue.alloc_tensor(half)
        ac.data_copy(inputs, x_gm[row * tiling.dim :], count)
        ac.data_copy(inputs[zone:], cos_gm[row * tiling.dim :], count)
        ac.data_copy(inputs[2 * zone :], sin_gm[row * tiling.dim :], count)
        in_queue.en_que(inputs)

        inputs = in_queue.de_que(half)
        ac.cast(x32, inputs, RoundMode.CAST_NONE, count)
        ac.pipe_barrier(Pipe.V)
        rms_norm(normed, x32, squares, sums_buf.get(float32), scale, rows, tiling)
        ac.pipe_barrier(Pipe.V)  # the zones change hands

        ac.cast(cos32, inputs[zone:], RoundMode.CAST_NONE, count)
        ac.cast(sin32, inputs[2 * zone :], RoundMode.CAST_NONE, count)
        in_queue.free_tensor(inputs)
        ac.pipe_barrier(Pipe.V)
        rope(cos32, sin32, normed, rows, tiling.dim)
        ac.pipe_barrier(Pipe.V)
        out = out_queue.alloc_tensor(half)
        ac.cast(out, cos32, RoundMode.CAST_RINT, count)
        ac.pipe_barrier(Pipe.V)  # and back again
        out_queue.en_que(out)

        out = out_queue.de_que(half)
        ac.data_copy(y_gm[row * tiling.dim :], out, count)
        out_queue.free_tensor(out)
    gamma_queue.free_tensor(scale)


def ub_sizes(tile: int, dim: int, **temporaries: int) -> Sizes:
    return {"in": (2, 6 * tile * dim), "out": (2, 2 * tile * dim), **temporaries, "gamma": dim * 4, "sums": tile * 4}


def case(chip: ac.Chip, rng: np.random.Generator, rows: int, dim: int, tile: int, cores: int) -> Case:
    x, gamma = rng.standard_normal((rows, dim)).astype(half), rng.uniform(0.5, 2, dim).astype(float32)
    angles = np.tile(rng.uniform(0, 7, (rows, dim // 2)), 2)
    cos, sin = np.cos(angles).astype(half), np.sin(angles).astype(half)
    wide = x.astype(np.float64)
    normed = wide / np.sqrt((wide**2).mean(1, keepdims=True) + 1e-5) * gamma
    a, b = np.hsplit(normed, 2)
    y = Output(normed * cos + np.hstack([-b, a]) * sin, half)
    tiling = ZoneTiling(rows, dim, ac.ceil_div(rows, cores), tile, 1e-5)
    return Case(
        kernel=zone_reuse,
        blocks=cores,
        args={"x": x, "cos": cos, "sin": sin, "gamma": gamma, "y": y, "tiling": tiling},
        buffers=layout("UB", **ub_sizes(tile, dim, zones=ZONES * 4 * tile * dim)),
    )


APART = {
    "\nZONES = 3": "\nZONES = 5",
    "sin32 = zones, zones[zone:]\n": "sin32 = zones[3 * zone :], zones[4 * zone :]\n",
}


def rivals(chip: ac.Chip, rng: np.random.Generator) -> dict[str, Case]:
    shape = 32, 128, 8, 1
    return {"five buffers": variant(__file__, APART)(chip, rng, *shape), "three zones": case(chip, rng, *shape)}


def peak() -> str:
    chip, dim, tile = ac.find_chip(2201), 128, 8
    lines = []
    for (label, each), zones in zip(rivals(chip, np.random.default_rng(0)).items(), (5, 3), strict=True):
        used = max(offset + size for _, offset, size in run(replace(each, launches=1), chip).launches[0].buffers[0])
        per_row = (16 + 4 * zones) * dim + 4
        assert used == tile * per_row + 4 * dim
        most = [f"{(chip.ub_budget - 4 * dim) // per_row // 8 * 8} rows on {chip}" for chip in ac.CHIPS.values()]
        lines.append(f"{label:<14}peak {used:,} B for tiles of {tile} x {dim}; the largest tile is {', '.join(most)}")
    return "\n".join(lines)


def ub_picture() -> str:
    dim, tile = 128, 8
    owners = {
        "Five buffers": ["x32", "squares", "normed", "cos32", "sin32"],
        "Three zones, during RMSNorm": ["x32", "squares", "normed"],
        "Three zones, during RoPE": ["cos32", "sin32", "normed"],
    }
    return draw_layouts(
        {label: ub_sizes(tile, dim, **dict.fromkeys(names, 4 * tile * dim)) for label, names in owners.items()}
    )


check = Check(
    case,
    sweep(rows=[0, 1, 9, 25], dim=[16], tile=[8], cores=[1]) + sweep(rows=[2, 35], dim=[80, 128], tile=[16], cores=[3]),
    full=sweep(rows=[10_001], dim=[128], tile=[48], cores=[48]),
    claims=[peak, ub_picture, *gain_claims(rivals, at_least=1)],
    mistakes=[
        Mistake("reused-too-early", "overwrite-before-read", {"ac.pipe_barrier(Pipe.V)  # the zones change hands": ""}),
        Mistake("next-tile-too-early", "overwrite-before-read", {"ac.pipe_barrier(Pipe.V)  # and back again": ""}),
        Mistake(
            "live-zone-reused", "wrong-result", {"sin32 = zones, zones[zone:]\n": "sin32 = zones, zones[2 * zone :]\n"}
        ),
        Mistake("offset-in-bytes", "out-of-bounds", {"normed = zones[2 * zone :]": "normed = zones[2 * zone * 4 :]"}),
    ],
)
