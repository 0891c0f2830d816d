"""The strategies in which the copy engines do all the work. They share one tiling struct."""

from collections.abc import Sequence
from math import isqrt, prod
from typing import Any

from ascendc_skills.chips import align_up, ceil_div
from ascendc_skills.plan.axes import MOST_AXES, Axes, contiguous
from ascendc_skills.plan.split import largest_buffer
from ascendc_skills.plan.transpose.job import NDDMA_LOOPS, Job
from ascendc_skills.plan.transpose.structs import TransposeOpTilingData, filled
from ascendc_skills.plan.transpose.tiles import (
    Cut,
    Shares,
    Tiled,
    Unsuited,
    box,
    count,
    cut,
    padded_bytes,
    pieces,
    share_out,
    shrink,
    spread,
    spreads,
    unpermuted,
    with_extent,
)

_SHARE_ALIGN = 128  # bytes: where the shares of a SMALL_SHAPE start


def _tiled(job: Job, tile: Axes, tiles: int, shares: Shares, slots: int, slot: int, **fields: Any) -> Tiled:
    tiling = TransposeOpTilingData(
        perm_size=job.rank,
        ub_size=slots * align_up(slot),
        input_shape=filled(job.shape, MOST_AXES),
        output_shape=filled(job.permuted(job.shape), MOST_AXES),
        perm=filled(job.perm, MOST_AXES),
        base_in_shape=filled(contiguous(job.shape), MOST_AXES),
        **shares._asdict(),
        **fields,
    )
    return Tiled(tile, tiles, shares.real_core_num, tiling, {"tile": (slots, align_up(slot))})


def _boxes(job: Job, tile: Axes, slots: int, slot: int, **fields: Any) -> Tiled:
    """Share out whole tiles."""
    tiles = count(job, tile)
    return _tiled(job, tile, tiles, share_out(tiles, job.machine.cores), slots, slot, **fields)


def _input_cut(job: Job, tile: Axes, axis: int) -> dict[str, int]:
    return {"in_cut_index": axis, "in_ub_factor": tile[axis], "in_tail_factor": job.shape[axis] % tile[axis]}


def _output_cut(job: Job, tile: Axes, axis: int) -> dict[str, int]:
    tail = job.shape[axis] % tile[axis]
    return {"out_cut_index": job.perm.index(axis), "out_ub_factor": tile[axis], "out_tail_factor": tail}


def tensor_move(job: Job) -> Tiled:
    if job.rank > 1:
        raise Unsuited(f"{job.rank} axes are left")
    shares = share_out(job.size, job.machine.cores if job.size >= job.machine.cores else 1)
    used, each, longer = shares
    tile = min(largest_buffer(job.machine.ub, 2) // job.item, each + 1)
    tiles = longer * ceil_div(each + 1, tile) + (used - longer) * ceil_div(each, tile)
    return _tiled(job, (tile,), tiles, shares, 2, tile * job.item, in_ub_factor=tile)


def small_shape(job: Job) -> Tiled:
    """Here `blk_factor` counts elements, and `blk_tail_factor` those of a shorter last core."""
    share = align_up(ceil_div(max(job.size, 1), job.machine.cores), _SHARE_ALIGN // job.item)
    if share * job.item > job.machine.ub:
        raise Unsuited(f"{job.bytes:,} B is more than the cores' UB holds at once")
    shares = Shares(max(ceil_div(job.size, share), 1), share, job.size % share)
    return _tiled(job, (share,), shares.real_core_num, shares, 1, share * job.item)


def n_last(job: Job) -> Tiled:
    if job.last_axis_moves:
        raise Unsuited("the last axis moves")
    room, last = largest_buffer(job.machine.ub, 2), job.rank - 1
    tile, axis = shrink(
        job.shape, range(job.rank), lambda tile, _: padded_bytes(tile, last, job.item) <= room and spreads(job, tile)
    )
    return _boxes(job, tile, 2, padded_bytes(tile, last, job.item), **_input_cut(job, tile, axis))


def big_dim(job: Job) -> Tiled:
    out_shape, capacity = job.permuted(job.shape), job.machine.ub // job.item
    at = max(
        cut(out_shape, capacity).at,
        job.rank - NDDMA_LOOPS,
        max(position for position in range(job.rank) if prod(out_shape[:position]) <= job.machine.cores),
    )
    factor = min(out_shape[at], capacity // prod(out_shape[at + 1 :]))
    tile = spread(job, unpermuted(job, box(out_shape, Cut(at, factor))), job.perm[at])
    axes, in_ub = sorted(job.perm[-NDDMA_LOOPS:]), unpermuted(job, contiguous(job.permuted(tile)))
    return _boxes(
        job,
        tile,
        1,
        prod(tile) * job.item,
        total_nddma_num=prod(tile),
        nddma_idx=filled(axes, NDDMA_LOOPS),
        base_nddma_shape=filled([in_ub[axis] for axis in axes], NDDMA_LOOPS),
        **_output_cut(job, tile, job.perm[at]),
    )


def two_cuts(job: Job) -> tuple[Axes, int, int]:
    """The tile before its rows are padded, the axis that the input side cuts, and the one that the output side cuts."""
    if job.rank > NDDMA_LOOPS:
        raise Unsuited(f"{job.rank} axes are more than NDDMA's {NDDMA_LOOPS} loops")
    capacity = job.machine.ub // job.item
    first = cut(job.shape, isqrt(capacity))
    tile = box(job.shape, first)
    free = [axis for axis in job.perm if axis <= first.at]
    left = [pieces(job, tile)[axis] for axis in free]
    second = cut(left, capacity // prod(tile))
    for axis, times in zip(free, box(left, second), strict=True):
        tile = with_extent(tile, axis, min(tile[axis] * times, job.shape[axis]))
    return tile, first.at, free[second.at]


def _cuts(job: Job, twice: bool) -> tuple[Axes, int, int]:
    """`two_cuts`, with the tile shortened until it fits UB with its padding."""
    tile, in_axis, out_axis = two_cuts(job)
    if twice != (job.perm.index(out_axis) > job.perm.index(in_axis)):
        raise Unsuited(f"the output cut lies {'at or outside' if twice else 'further in than'} the input cut")
    inward = job.perm[job.perm.index(out_axis) :]
    tile, out_axis = shrink(tile, inward, lambda tile, axis: _cut_bytes(job, tile, axis) <= job.machine.ub)
    return tile, in_axis, out_axis


def _cut_bytes(job: Job, tile: Axes, out_axis: int) -> int:
    return padded_bytes(job.permuted(tile), job.perm.index(out_axis), job.item)


def _expanded(values: Sequence[int]) -> Axes:
    """Ones in front, up to NDDMA's five loops."""
    return (*(1,) * (NDDMA_LOOPS - len(values)), *values)


def _cut_tiled(job: Job, in_axis: int, out_axis: int, classes: dict[str, Axes], **fields: int) -> Tiled:
    added, tile = NDDMA_LOOPS - job.rank, classes["main"]
    return _boxes(
        job,
        tile,
        1,
        _cut_bytes(job, tile, out_axis),
        expanded_perm=(*range(added), *(axis + added for axis in job.perm)),
        expanded_input_shape=_expanded(job.shape),
        expanded_output_shape=_expanded(job.permuted(job.shape)),
        **{f"in_ub_{name}_src_shape": _expanded(extents) for name, extents in classes.items()},
        **{f"in_ub_{name}_dst_shape": _expanded(job.permuted(extents)) for name, extents in classes.items()},
        **_input_cut(job, tile, in_axis),
        **_output_cut(job, tile, out_axis),
        **fields,
    )


def _tail(job: Job, tile: Axes, axis: int) -> Axes:
    return with_extent(tile, axis, job.shape[axis] % tile[axis])


def cut_once(job: Job) -> Tiled:
    tile, in_axis, out_axis = _cuts(job, twice=False)
    tile = spread(job, tile, out_axis)
    return _cut_tiled(job, in_axis, out_axis, {"main": tile, "tail": _tail(job, tile, out_axis)})


def cut_twice(job: Job) -> Tiled:
    tile, in_axis, out_axis = _cuts(job, twice=True)
    tile = spread(job, tile, in_axis)
    classes = {"main": tile, "input_tail": _tail(job, tile, in_axis), "output_tail": _tail(job, tile, out_axis)}
    classes["tail"] = _tail(job, classes["input_tail"], out_axis)
    ranges: dict[str, int] = {}
    start = 0
    for name, extents in classes.items():
        # Along an axis that it shortens, a class has one tile, or none if the factor divides the axis.
        along = zip(job.shape, tile, extents, strict=True)
        tiles = prod(length // full if extent == full else min(extent, 1) for length, full, extent in along)
        ranges |= {f"range_{name}_start": start, f"range_{name}_end": start + tiles - 1}
        start += tiles
    del ranges["range_main_start"]
    return _cut_tiled(job, in_axis, out_axis, classes, **ranges)
