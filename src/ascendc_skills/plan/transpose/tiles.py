"""What all strategies share. A tile is a box of the tensor, given by its extent along each input axis."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

from ascendc_skills.chips import BLOCK, align_up, ceil_div
from ascendc_skills.plan.axes import Axes
from ascendc_skills.plan.transpose.job import Job


class Tiled(NamedTuple):
    """A strategy's answer."""

    tile: Axes
    tiles: int
    cores: int
    tiling: Any  # one of the structs
    buffers: Mapping[str, tuple[int, int]]  # slots and bytes, in the order of InitBuffer

    @property
    def ub_bytes(self) -> int:
        return sum(slots * size for slots, size in self.buffers.values())


class Unsuited(Exception):
    """A strategy cannot take a job, or should not. The message says why."""


class Cut(NamedTuple):
    at: int  # an index into the lengths that were cut
    factor: int


class Shares(NamedTuple):
    """The first `blk_tail_factor` cores take one piece more than `blk_factor`."""

    real_core_num: int
    blk_factor: int
    blk_tail_factor: int


def share_out(pieces: int, cores: int) -> Shares:
    used = max(min(pieces, cores), 1)
    return Shares(used, *divmod(pieces, used))


def cut(lengths: Sequence[int], budget: int) -> Cut:
    """Take lengths whole from the innermost on. The first that passes `budget` is cut, or else the outermost."""
    at = len(lengths) - 1
    while at and lengths[at] <= budget:
        budget //= lengths[at]
        at -= 1
    return Cut(at, min(lengths[at], budget))


def box(lengths: Sequence[int], where: Cut) -> Axes:
    """The extents of the contiguous piece that a cut leaves."""
    return (*(1,) * where.at, where.factor, *lengths[where.at + 1 :])


def unpermuted(job: Job, values: Sequence[int]) -> Axes:
    """From output order to input order."""
    return tuple(values[job.perm.index(axis)] for axis in range(job.rank))


def with_extent(tile: Axes, axis: int, extent: int) -> Axes:
    return (*tile[:axis], extent, *tile[axis + 1 :])


def pieces(job: Job, tile: Axes) -> Axes:
    return tuple(map(ceil_div, job.shape, tile))


def count(job: Job, tile: Axes) -> int:
    return prod(pieces(job, tile))


def padded_bytes(extents: Sequence[int], row_from: int, item: int) -> int:
    """A tile in UB, where the extents from `row_from` on form a row, and each row is padded to 32 B."""
    return prod(extents[:row_from]) * align_up(prod(extents[row_from:]) * item, BLOCK)


def largest(most: int, is_good: Callable[[int], bool]) -> int:
    """The largest good number from 1 to `most`, if those below it are good too; 0 if there is none."""
    return bisect_left(range(1, most + 1), True, key=lambda number: not is_good(number))


def shrink(tile: Axes, axes: Iterable[int], is_good: Callable[[Axes, int], bool]) -> tuple[Axes, int]:
    """Shorten the axes in turn, each down to 1, until `is_good(tile, axis)`. Also returns the last axis tried."""
    for axis in axes:
        extent = largest(tile[axis], lambda extent: is_good(with_extent(tile, axis, extent), axis))  # noqa: B023
        tile = with_extent(tile, axis, max(extent, 1))
        if extent:
            break
    return tile, axis


def spreads(job: Job, tile: Axes) -> bool:
    """Whether 90% of the cores get a tile, or the tile is too small to be worth dividing."""
    return 10 * count(job, tile) >= 9 * job.machine.cores or prod(tile) * job.item <= job.machine.ub // 64


def spread(job: Job, tile: Axes, axis: int) -> Axes:
    """Shorten one axis until the tiles spread over the cores."""
    return shrink(tile, [axis], lambda tile, _: spreads(job, tile))[0]
