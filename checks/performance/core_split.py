"""Two ways to divide a flat tensor among vector cores."""

from typing import NamedTuple

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake, boundaries, sweep
from ascendc_skills.plan.split import split, split_length

from ._add_one import BUFFERS, AddOne, add_one_case


class SplitTiling(NamedTuple):
    length: int
    share: int
    tile: int


class SpreadTiling(NamedTuple):
    length: int
    unit: int
    tile: int


def equal_shares(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: SplitTiling) -> None:
    begin = ac.get_block_idx() * tiling.share
    end = begin + tiling.share

    pipe = ac.TPipe()
    work = AddOne(dtype, pipe, x, y, tiling.tile)
    work.range(begin, min(end, tiling.length))


def spread_remainder(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: SpreadTiling) -> None:
    core = ac.get_block_idx()
    units = ac.ceil_div(tiling.length, tiling.unit)
    base, extra = divmod(units, ac.get_block_num())
    begin = (core * base + min(core, extra)) * tiling.unit
    end = begin + (base + 1 if core < extra else base) * tiling.unit

    pipe = ac.TPipe()
    work = AddOne(dtype, pipe, x, y, tiling.tile)
    work.range(begin, min(end, tiling.length))


def case(chip: ac.Chip, rng: np.random.Generator, form: str, length: int, cores: int, align: int, budget: int) -> Case:
    x = rng.standard_normal(length, np.float32)
    plan = split_length(length, x.itemsize, cores=cores, buffers=BUFFERS, budget=budget, align=align)
    used, tile, normal, _ = plan.split
    if form == "equal":
        return add_one_case(equal_shares, x, used, plan, SplitTiling(length, normal.size, tile))
    return add_one_case(spread_remainder, x, cores, plan, SpreadTiling(length, align // x.itemsize, tile))


def both_forms() -> str:
    lines = []
    for units, cores in (49, 48), (1000, 48), (1000, 64):
        used, _, normal, tail = split(units, cores, 1)
        base, extra = divmod(units, cores)
        assert normal.size == base + (extra > 0)
        lines.append(
            f"{units} units, {cores} cores: equal shares {used - 1} x {normal.size} + {tail.size}; "
            f"spread {extra} x {base + 1} + {cores - extra} x {base}"
        )
    return "\n".join(lines)


FORMS = ["equal", "spread"]
# A 256 B budget gives tiles of 16 floats.
check = Check(
    case,
    sweep(form=FORMS, length=boundaries(block=8, tile=16, cores=3), cores=[3], align=[32], budget=[256])
    + sweep(form=FORMS, length=[641], cores=[4], align=[512], budget=[2048]),
    full=sweep(form=FORMS, length=[1_000_003], cores=[48], align=[32, 512], budget=[184 * 1024]),
    claims=[both_forms],
    mistakes=[
        Mistake("share-rounded-down", "undefined-result", {"length, normal.size,": "length, length // used,"}),
        Mistake("extras-not-skipped", "cross-core-race", {"(core * base + min(core, extra))": "core * base"}),
    ],
)
