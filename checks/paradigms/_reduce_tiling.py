"""The counterpart of reduce_axes/reduce_tiling.h."""

from collections.abc import Collection, Sequence
from math import prod
from typing import NamedTuple

from ascendc_skills.npu import align_up, ceil_div

from ._float_tiles import PER_BLOCK, SLOTS, rows_that_fit

MOST_DIMS = 8
DEPTH = 32
TILE_PER_KEPT = 16
BYTES_PER_KEPT = ((SLOTS + 1) * TILE_PER_KEPT + SLOTS + DEPTH + PER_BLOCK) * 4


class ReduceShape(NamedTuple):
    rank: int
    dims: list[int]
    axis_count: int
    axes: list[int]


class Pattern(NamedTuple):
    length: int
    sizes: list[int]

    def __str__(self) -> str:
        return f"{('AR' * 5)[: self.length]} {tuple(self.sizes[: self.length])}"


class Chunks(NamedTuple):
    pattern: Pattern = Pattern(0, [0] * (MOST_DIMS + 1))
    a_tile: int = 0
    r_tile: int = 0
    a_chunks: int = 0
    r_chunks: int = 0


class ReduceTiling(NamedTuple):
    input: Chunks
    partials: Chunks
    outputs: int
    share: int
    groups: int
    kept: int
    inverse: float


def padded(values: Sequence[int], length: int = MOST_DIMS) -> list[int]:
    return [*values, *[0] * (length - len(values))]


def normalise(dims: Sequence[int], reduced: Collection[int]) -> list[int]:
    sizes = [1]
    for axis, size in enumerate(dims):
        if size != 1:
            if (axis in reduced) != (len(sizes) - 1) % 2:
                sizes.append(1)
            sizes[-1] *= size
    return sizes if len(sizes) > 1 else [1, 1] if sizes == [1] else [1, 1, *sizes]


def cut(sizes: list[int], item: int, kept: int) -> Chunks:
    tile, a, r = TILE_PER_KEPT * kept, sizes[::2], sizes[1::2]
    if len(sizes) % 2 == 0:
        r_tile = min(r[-1], tile)
        a_tile = min(a[-1], rows_that_fit(r_tile, item, tile), kept, 255)
    else:
        a_tile = min(a[-1], kept)
        r_tile = min(r[-1], tile // (align_up(a_tile * item) // item))
    a_chunks, r_chunks = prod(a[:-1]) * ceil_div(a[-1], a_tile), prod(r[:-1]) * ceil_div(r[-1], r_tile)
    return Chunks(Pattern(len(sizes), padded(sizes, MOST_DIMS + 1)), a_tile, r_tile, a_chunks, r_chunks)


def most_kept(ub_bytes: int) -> int:
    return ub_bytes // BYTES_PER_KEPT // 16 * 16


def workspace_bytes(cores: int, ub_bytes: int) -> int:
    return cores * most_kept(ub_bytes) * 4


def plan_reduce(
    dims: Sequence[int], axes: Sequence[int], item: int, cores: int, ub_bytes: int
) -> tuple[int, ReduceTiling]:
    reduced = {axis % len(dims) for axis in axes}
    outputs = prod(size for axis, size in enumerate(dims) if axis not in reduced)
    terms = prod(dims[axis] for axis in reduced)
    kept = most_kept(ub_bytes)
    if not outputs or not terms:
        return min(ceil_div(outputs, kept), cores) or 1, ReduceTiling(Chunks(), Chunks(), outputs, 0, 0, kept, 0)

    chunks = cut(normalise(dims, reduced), item, kept)
    share = ceil_div(chunks.r_chunks, cores // chunks.a_chunks if chunks.a_chunks * 2 <= cores else 1)
    groups = ceil_div(chunks.r_chunks, share)
    partials = cut([1, groups, outputs], 4, kept) if groups > 1 else Chunks()
    return min(chunks.a_chunks * groups, cores), ReduceTiling(chunks, partials, outputs, share, groups, kept, 1 / terms)
