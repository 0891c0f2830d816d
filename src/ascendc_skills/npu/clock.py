"""Vector clocks: what a pipe knows to be complete.

Every instruction takes the next number of its core's program counter. A clock holds, for each pipe of each core, the
number up to which that pipe's work has finished. Most kernels never synchronise across cores, so a clock has two parts:
a short list for its own core, and a table for the others that is shared until a cross-core flag changes it.
Neither part is ever changed in place.
"""

from collections.abc import Sequence

import numpy as np

from ascendc_skills.npu.dtypes import Array
from ascendc_skills.npu.enums import Pipe

Clock = tuple[list[int], Array | None]

LANES = len(Pipe)
CACHE = int(Pipe.ALL)  # no work runs on PIPE_ALL, so its lane times the write-backs of the data cache
NEVER = 1 << 62
START: Clock = ([0] * LANES, None)


def advance(clock: Clock, lane: int, number: int) -> Clock:
    """`clock`, knowing also that `lane` has finished everything up to `number`."""
    own = clock[0].copy()
    own[lane] = number
    return own, clock[1]


def join(a: Clock, b: Clock) -> Clock:
    """Everything that either of two clocks of one core knows."""
    (own_a, others_a), (own_b, others_b) = a, b
    if others_b is not others_a and others_b is not None:
        if others_a is None or (others_b >= others_a).all():
            others_a = others_b
        elif (others_b > others_a).any():
            others_a = np.maximum(others_a, others_b)
    return [x if x > y else y for x, y in zip(own_a, own_b)], others_a  # noqa: B905 (hot; the lengths are fixed)


def pool(clocks: Sequence[tuple[int, Clock]], cores: int) -> Array:
    """The table of everything that these clocks know, each given with the index of its core."""
    table = np.zeros((cores, LANES), np.int64)
    for others in {id(others): others for _, (_, others) in clocks if others is not None}.values():
        np.maximum(table, others, out=table)
    for core, (own, _) in clocks:
        np.maximum(table[core], own, out=table[core])
    return table


def seen_from(core: int, table: Array) -> Clock:
    return table[core].tolist(), table
