"""CUT_ONCE: NDDMA rearranges a tile that is partial along one axis."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake
from ascendc_skills.checking.transpose_plans import transpose_case
from ascendc_skills.plan.transpose import Strategy
from ascendc_skills.plan.transpose.copies import two_cuts
from ascendc_skills.plan.transpose.job import NDDMA_LOOPS
from ascendc_skills.plan.transpose.structs import TransposeOpTilingData

from ._nddma import CutTiles
from ._tiles import decode, share
from ._transposes import cases, planned, tensor


def transpose_cut_once(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: TransposeOpTilingData) -> None:
    tiles = CutTiles(dtype, ac.TPipe(), x, y, tiling)
    digits = [0] * NDDMA_LOOPS
    for number in share(tiling.blk_factor, tiling.blk_tail_factor):
        decode(number, tiles.grid.counts, digits)
        is_tail = tiling.out_tail_factor and digits[tiles.out_cut] == tiles.grid.counts[tiles.out_cut] - 1
        tiles.move(digits, tiling.in_ub_tail_src_shape if is_tail else tiling.in_ub_main_src_shape)


def padding_not_counted(chip: ac.Chip, rng: np.random.Generator) -> Case:
    """The tile that the two cuts give, in all of UB, without the step that fits its padded rows."""
    plan = planned(chip, Strategy.CUT_ONCE, "59545x67", "10", 4)
    (rows, cols), _, _ = two_cuts(plan.job)
    tiling = plan.tiled.tiling._replace(in_ub_main_src_shape=(1, 1, 1, rows, cols), ub_size=chip.ub_budget)
    return transpose_case(plan._replace(tiled=plan.tiled._replace(tiling=tiling)), transpose_cut_once, rng)


def worked_cuts() -> str:
    chip, lines = ac.CHIPS[3510], []
    for shape, perm, expected in ("50x76x306", "021", (1, 76, 306)), ("59545x67", "10", (944, 67)):
        job, strategy, tiled, why, _ = planned(chip, None, shape, perm, 4)
        assert (strategy, tiled.tile) == (Strategy.CUT_ONCE, expected) and tiled.ub_bytes <= chip.ub_budget
        lines.append(f"{list(job.shape)} float32, perm {job.perm}: {why}")
        lines.append(f"  cut to {two_cuts(job)[0]}, fitted to {tiled.tile}: {tiled.ub_bytes:,} of {chip.ub_budget:,} B")
    return "\n".join(lines)


check = Check(
    cases(Strategy.CUT_ONCE, transpose_cut_once),
    [
        tensor("3x5", "10", 4),
        tensor("128x8", "10", 4),
        tensor("301x7", "10", 4),
        tensor("13x9x37", "021", 1, cores=3),
        tensor("41x3x2x3x2", "43210", 4),
        tensor("7x5x3x5x3", "03214", 1, ub=1024),
    ],
    full=[tensor("59545x67", "10", 4, cores=0, ub=0), tensor("50x76x306", "021", 4, cores=0, ub=0)],
    chips=[3510],
    claims=[worked_cuts],
    mistakes=[
        Mistake("padding-not-counted", "out-of-bounds", case=padding_not_counted, shape={}),
        Mistake("tail-when-there-is-none", "undefined-result", {"tiling.out_tail_factor and ": ""}),
        Mistake(
            "rows-not-padded",
            "wrong-result",
            {"self.row_from, per_block(self.dtype))": "self.row_from)"},
            file="_nddma.py",
            shape=tensor("301x7", "10", 4),
        ),
    ],
)
