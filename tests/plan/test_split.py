"""The split covers every item once and stays within its limits, whatever the sizes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendc_skills.errors import InputError
from ascendc_skills.plan.split import LARGEST, Share, Split, split, split_length, split_rows

quick = settings(derandomize=True, deadline=None, database=None)
sizes = st.integers(0, 3000) | st.integers(0, LARGEST)
items = st.sampled_from([1, 2, 4, 8])
limits = st.fixed_dictionaries(
    {"cores": st.integers(1, 64), "buffers": st.integers(1, 8), "budget": st.integers(4096, 253_952)}
)


def covered(share, tile):
    assert 0 < share.last_tile <= tile or share == (0, 0, 0)
    return max(share.loops - 1, 0) * tile + share.last_tile


def covered_by_all(parts):
    return (parts.cores - 1) * covered(parts.normal, parts.tile) + covered(parts.tail, parts.tile)


@quick
@given(st.integers(0, 500), st.integers(1, 64), st.integers(1, 40), st.integers(1, 16))
def test_walking_the_loops_visits_every_item_once(total, cores, tile, unit):
    parts, visited = split(total, cores, tile, unit), []
    for core in range(parts.cores):
        share = parts.tail if core == parts.cores - 1 else parts.normal
        assert share.loops or not total
        for loop in range(share.loops):
            start = core * parts.normal.size + loop * parts.tile
            visited += range(start, start + (share.last_tile if loop == share.loops - 1 else parts.tile))
    assert visited == list(range(total))
    assert 1 <= parts.cores <= cores
    assert parts.tile <= tile


@quick
@given(sizes, st.integers(1, 64), st.integers(1, 16))
def test_no_smaller_share_would_do(total, cores, unit):
    parts = split(total, cores, 100, unit)
    assert parts.tail.size <= parts.normal.size
    assert (parts.normal.size - unit) * cores < total


@quick
@given(sizes, items, limits, st.sampled_from([32, 96, 512]))
def test_a_length_is_covered_by_the_largest_aligned_tiles_that_fit(length, item, limits, align):
    plan = split_length(length, item, align=align, **limits)
    parts = plan.split
    assert covered_by_all(parts) == length
    assert plan.ub_bytes == limits["buffers"] * plan.buffer_bytes <= limits["budget"]
    assert plan.buffer_bytes == parts.tile * item
    assert plan.buffer_bytes % align == 0
    assert parts.cores == 1 or parts.normal.size * item % align == 0
    assert parts.normal.loops <= 1 or plan.ub_bytes + limits["buffers"] * align > limits["budget"]


@quick
@given(sizes, sizes.filter(bool), items, limits)
def test_a_matrix_is_covered_by_the_most_padded_rows_that_fit(rows, cols, item, limits):
    plan = split_rows(rows, cols, item, **limits)
    parts, row_bytes = plan.split, plan.pitch * item
    assert (covered_by_all(parts), covered(plan.columns, plan.pitch)) == (rows, cols)
    assert plan.ub_bytes == limits["buffers"] * parts.tile * row_bytes <= limits["budget"]
    assert row_bytes % 32 == 0
    assert parts.tile <= (4095 if plan.columns.loops == 1 else 1)
    one_more = plan.ub_bytes + limits["buffers"] * row_bytes
    assert parts.normal.loops <= 1 or parts.tile == 4095 or one_more > limits["budget"]


def test_a_whole_last_tile_is_not_an_empty_one():
    assert split(130, 3, 32, 32) == Split(3, 32, Share(64, 2, 32), Share(2, 1, 2))


def test_a_tile_has_no_more_rows_than_one_copy_has_bursts():
    assert split_rows(10_000, 1, 4, cores=1, buffers=1, budget=188_416).split.tile == 4095


@pytest.mark.parametrize("item", [0, 3, 64])
def test_an_element_must_divide_a_block(item):
    with pytest.raises(InputError, match="must divide 32 B"):
        split_length(8, item, cores=1, buffers=1, budget=64)
