"""CUT_TWICE: NDDMA rearranges a tile that is partial along two axes, so tiles come in four classes."""

from math import prod

from ascendc_skills import npu as ac
from ascendc_skills.checking import Check, Mistake
from ascendc_skills.plan.transpose import Strategy
from ascendc_skills.plan.transpose.job import NDDMA_LOOPS
from ascendc_skills.plan.transpose.structs import TransposeOpTilingData

from ._nddma import CutTiles
from ._tiles import decode, share
from ._transposes import cases, planned, tensor


def transpose_cut_twice(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: TransposeOpTilingData) -> None:
    classes = [
        (0, tiling.range_main_end, False, False, tiling.in_ub_main_src_shape),
        (tiling.range_input_tail_start, tiling.range_input_tail_end, True, False, tiling.in_ub_input_tail_src_shape),
        (tiling.range_output_tail_start, tiling.range_output_tail_end, False, True, tiling.in_ub_output_tail_src_shape),
        (tiling.range_tail_start, tiling.range_tail_end, True, True, tiling.in_ub_tail_src_shape),
    ]
    tiles = CutTiles(dtype, ac.TPipe(), x, y, tiling)
    into, out = tiles.in_cut, tiles.out_cut
    full_in, full_out = tiles.grid.shape[into] // tiling.in_ub_factor, tiles.grid.shape[out] // tiling.out_ub_factor

    mine = share(tiling.blk_factor, tiling.blk_tail_factor)
    bases, digits = list(tiles.grid.counts), [0] * NDDMA_LOOPS
    for start, end, in_tail, out_tail, src_shape in classes:
        bases[into] = 1 if in_tail else full_in
        bases[out] = 1 if out_tail else full_out
        for number in range(max(mine.start, start), min(mine.stop, end + 1)):
            decode(number - start, bases, digits)
            digits[into] = full_in if in_tail else digits[into]
            digits[out] = full_out if out_tail else digits[out]
            tiles.move(digits, src_shape)


def worked_classes() -> str:
    job, strategy, tiled, *_ = planned(ac.CHIPS[3510], None, "3001x2003", "10", 4)
    assert strategy is Strategy.CUT_TWICE
    fields, lines, elements = tiled.tiling._asdict(), [f"{list(job.shape)} float32, perm {job.perm}"], 0
    for name in "main", "input_tail", "output_tail", "tail":
        start, end = fields.get(f"range_{name}_start", 0), fields[f"range_{name}_end"]
        extents = fields[f"in_ub_{name}_src_shape"][-job.rank :]
        elements += (end + 1 - start) * prod(extents)
        lines.append(f"  {name.replace('_', ' '):<12} tiles {start} to {end}, each {extents}")
    assert elements == job.size
    return "\n".join(lines)


BOTH_TAILS = tensor("50x47", "10", 4, cores=1)

check = Check(
    cases(Strategy.CUT_TWICE, transpose_cut_twice),
    [
        tensor("46x44", "10", 4),  # no tail
        tensor("46x47", "10", 4),  # on the input cut
        tensor("50x44", "10", 4),  # on the output cut
        BOTH_TAILS,
        tensor("19x2x3x15x5", "32410", 1, cores=3, ub=1024),
        tensor("31x4x9x3", "2103", 4, cores=5),
    ],
    full=[tensor("11x645x918", "210", 1, cores=0, ub=0), tensor("25x14x444x8", "2130", 8, cores=0, ub=0)],
    chips=[3510],
    claims=[worked_classes],
    mistakes=[
        Mistake("corner-forgotten", "undefined-result", {"src_shape in classes:": "src_shape in classes[:3]:"}),
        Mistake("end-taken-as-excluded", "undefined-result", {"mine.stop, end + 1": "mine.stop, end"}),
        Mistake(
            "decoder-stops-early",
            "undefined-result",
            {"divmod(number, bases[i])\n": "divmod(number, bases[i])\n        if number == 0:\n            break\n"},
            file="_tiles.py",
            shape=BOTH_TAILS,
        ),
    ],
)
