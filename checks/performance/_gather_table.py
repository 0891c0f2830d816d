"""The counterpart of transpose/gather_table.h."""

from math import prod

from ascendc_skills import npu as ac
from ascendc_skills.npu import HardEvent, Pipe

from ._tiles import Axes, decode, dot, per_block


def word(dtype: ac.DType) -> ac.DType:
    return {1: ac.uint8, 2: ac.uint16}.get(dtype.itemsize, ac.uint32)


def words(dtype: ac.DType) -> int:
    return dtype.itemsize // word(dtype).itemsize


def vector_barrier() -> None:
    if ac.this_chip().arch != 3510:
        ac.pipe_barrier(Pipe.V)


def extend(table: ac.LocalTensor, unit: int, total: int, step: int) -> None:
    have = unit
    while have < total:
        ac.adds(table[have:], table, have // unit * step, min(have, total - have))
        vector_barrier()
        have *= 2


def build_table(
    dtype: ac.DType, pipe: ac.TPipe, table: ac.LocalTensor, extents: Axes, row_from: int, strides: Axes, item: int
) -> None:
    row, row_strides, parts = extents[row_from:], strides[row_from:], words(dtype)
    entries, built = prod(row) * parts, ac.align_up(prod(row), per_block(dtype)) * parts
    ac.duplicate(table, 0, built)
    zeroed = pipe.fetch_event_id(HardEvent.V_S)
    ac.set_flag(HardEvent.V_S, zeroed)
    ac.wait_flag(HardEvent.V_S, zeroed)

    seeded, index = min(entries, entries // row[0] * 8), [0] * len(row)
    for entry in range(seeded):
        decode(entry // parts, row, index)
        table.set_value(entry, dot(index, row_strides) * item + entry % parts * 4)
    written = pipe.fetch_event_id(HardEvent.S_V)
    ac.set_flag(HardEvent.S_V, written)
    ac.wait_flag(HardEvent.S_V, written)

    extend(table, seeded, entries, 8 * row_strides[0] * item)
    for position in reversed(range(row_from)):
        extend(table, built, built * extents[position], strides[position] * item)
        built *= extents[position]
