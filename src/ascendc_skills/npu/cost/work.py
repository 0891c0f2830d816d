"""What one op asks of its pipe."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple, cast

import numpy as np

from ascendc_skills.chips import BLOCK, REPEAT, Chip, align_up, ceil_div
from ascendc_skills.npu.cost.banks import BLOCKS, NO_BLOCK, Contention, Operand, contend
from ascendc_skills.npu.cost.figures import GM_PIECE, PUBLISHED
from ascendc_skills.npu.dtypes import Array
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.history import READ
from ascendc_skills.npu.instruction import Op
from ascendc_skills.npu.memory import Span
from ascendc_skills.npu.ops.elementwise import ROWS
from ascendc_skills.npu.ops.library import FUNCTIONS
from ascendc_skills.npu.pattern import Pattern
from ascendc_skills.npu.reg.function import RegOp
from ascendc_skills.npu.reg.registers import RegTensor

# Banks are modelled for the elementwise instructions and these. The others' order of access is not documented.
_BY_BLOCK = (
    "Brcb",
    "Cast",
    "Compare",
    "Compares",
    "Copy",
    "DataCopy",
    "Duplicate",
    "ReduceDataBlock",
    "ReduceRepeat",
    "Select",
)
_BY_INDEX = ("Reg::Gather", "Reg::GatherB", "Reg::Scatter")
_STRIDED = 2.0  # cycles to load or store a register block by block
_MOST_IN_FLIGHT = 4  # loads and stores of a vector function that are taken to meet at the banks


class Conflict(NamedTuple):
    """A bank conflict that another layout would avoid."""

    lost: float  # cycles
    kinds: tuple[str, ...]
    repeats: int
    reads: Sequence[Operand]
    writes: Sequence[Operand]


class Work(NamedTuple):
    cycles: float = 0  # at the published rates
    extras: tuple[tuple[str, int], ...] = ()  # unpublished constants, each with how often it is paid
    traffic: int = 0  # bytes that then cross to or from GM, at the rate that the other copies leave
    latency: str = ""  # the constant that passes before the result can be used; the pipe goes on meanwhile
    moved: int = 0  # bytes that a copy delivers
    conflict: Conflict | None = None


def work_of(chip: Chip, ops: Sequence[Op]) -> Work:
    """The work of one op, or of all the ops of a vector function."""
    op = ops[0]
    if isinstance(op, RegOp):
        return _vector_function(chip, ops)
    if not op.uses:
        return Work()
    reads = [span for span, use in op.uses if use is READ]
    writes = [span for span, use in op.uses if use is not READ]
    if op.pipe == Pipe.S:
        span = op.uses[0][0]
        return Work(extras=(("scalar_access", span.pattern.size // span.dtype.itemsize),))
    if op.pipe == Pipe.V:
        item = max(span.dtype.itemsize for span in (*reads[-1:], *writes[:1]))
        return _vector(chip, op.name, item, *(tuple((s.lo, s.pattern) for s in side) for side in (reads, writes)))
    if op.pipe == Pipe.M:
        m, n, k, *_ = cast(tuple[int, ...], op.detail)
        whole = BLOCK // reads[0].dtype.itemsize
        depth = PUBLISHED[chip.arch].float_depth if reads[0].dtype.itemsize == 4 else whole
        return Work(ceil_div(m, 16) * ceil_div(n, 16) * align_up(k, whole) / depth, (("cube_start", 1),))
    return _copy(chip, (reads or writes)[0], writes)


def _copy(chip: Chip, source: Span, targets: Sequence[Span]) -> Work:
    target = targets[0]
    moved = sum(span.pattern.size for span in targets)
    if "GM" not in (source.memory.kind, target.memory.kind):  # two targets are written side by side
        rate = PUBLISHED[chip.arch].into.get(target.memory.kind, REPEAT)
        return Work(target.pattern.size / rate, (("copy_start", 1),), moved=moved)
    in_gm, latency = (source, "read_latency") if source.memory.kind == "GM" else (target, "write_latency")
    pattern = in_gm.pattern
    extras = ("copy_start", 1), ("burst", pattern.size // pattern.run)
    return Work(0, extras, _traffic(pattern), latency, pattern.size)


def _traffic(pattern: Pattern) -> int:
    """The bytes of the whole pieces that a pattern touches. Runs that lie close together share their pieces."""
    run, runs = pattern.run, 1 if pattern.starts is None else pattern.starts.size
    for stride, count in sorted(zip(pattern.strides, pattern.counts, strict=True)):
        if stride <= max(run, GM_PIECE):
            run += stride * (count - 1)
        else:
            runs *= count
    return runs * align_up(run, GM_PIECE)


def _pace(chip: Chip, name: str, item: int) -> float:
    """Cycles to compute one repeat or register of `item`-byte elements."""
    figures, name = PUBLISHED[chip.arch], name.removeprefix("Reg::")
    if name in figures.lanes:
        return REPEAT / item / figures.lanes[name]
    if item == 2 and name in figures.narrow_slowdown:
        return figures.narrow_slowdown[name]
    return figures.slowdown.get(name, 1)


_Placed = tuple[int, Pattern]


@lru_cache(maxsize=1024)
def _vector(chip: Chip, name: str, item: int, reads: tuple[_Placed, ...], writes: tuple[_Placed, ...]) -> Work:
    pace, start = _pace(chip, name, item), (("vector_start", 1),)
    if name not in ROWS and name not in _BY_BLOCK:
        size = max(sum(pattern.size for _, pattern in side) for side in (reads[:1], writes))
        if name in FUNCTIONS:
            return Work(0, (*start, ("library_pass", ceil_div(size, REPEAT))))
        return Work(pace * ceil_div(size, REPEAT), start)
    writes = writes[:1]  # any other is a work area
    widest = max((pattern for _, pattern in (*reads, *writes)), key=lambda pattern: pattern.size)
    repeats = _repeats(widest)
    # Masks and the results of reductions take less than a block in a repeat, and hardly load the banks.
    least = min(BLOCK * repeats, widest.size)
    sides = [[_rows(lo, each, repeats) for lo, each in side if each.size >= least] for side in (reads, writes)]
    if chip.register_based and any(_operand(rows).block_stride > 1 for side in sides for rows in side):
        pace = max(pace, _STRIDED)
    cycles, conflict = _at_the_banks(chip, sides[0], sides[1], pace)
    return Work(cycles, start, conflict=conflict)


def _at_the_banks(
    chip: Chip, reads: Sequence[Array], writes: Sequence[Array], pace: float
) -> tuple[float, Conflict | None]:
    """The cycles of repeats that each take at least `pace`."""
    found = contend(chip, reads, writes)
    if chip.register_based:  # in the vendor's timings, only an operand's conflicts with itself cost much
        alone = [contend(chip, [rows], []) for rows in reads] + [contend(chip, [], [rows]) for rows in writes]
        kinds = tuple(dict.fromkeys(kind for each in alone for kind in each.kinds))
        found = Contention(np.max([found.least, *(each.cycles for each in alone)], 0), found.least, kinds)
    cycles, least = (float(np.maximum(each, pace).sum()) for each in (found.cycles, found.least))
    if cycles <= least:
        return cycles, None
    operands = ([*dict.fromkeys(map(_operand, side))] for side in (reads, writes))
    return cycles, Conflict(cycles - least, found.kinds, len(found.cycles), *operands)


def _operand(rows: Array) -> Operand:
    rows = rows[rows[:, 0] > NO_BLOCK]
    first, across, down = int(rows[0, 0]), rows[0, 1:2], rows[1:2, 0]
    strides = [int(step[0]) - first if step.size and step[0] >= first else None for step in (across, down)]
    return Operand(
        first * BLOCK, *(usual if own is None else own for own, usual in zip(strides, (1, BLOCKS), strict=True))
    )


def _blocks(lo: int, pattern: Pattern) -> Array:
    """The blocks of an operand, in the order of its elements."""
    blocks: Array = (lo + pattern.offsets(BLOCK).ravel()) // BLOCK
    if pattern.starts is not None and pattern.run < BLOCK:  # listed element by element
        return np.asarray(blocks[np.diff(blocks, prepend=NO_BLOCK) != 0])
    return blocks


def _repeats(pattern: Pattern) -> int:
    if pattern.counts:
        return pattern.counts[0] * ceil_div(prod(pattern.counts[1:]) * pattern.run, REPEAT)
    if pattern.starts is None or pattern.starts.ndim == 1:
        return pattern.repeats or ceil_div(pattern.size, REPEAT)
    return len(pattern.starts) * ceil_div(pattern.size // len(pattern.starts), REPEAT)


def _rows(lo: int, pattern: Pattern, repeats: int) -> Array:
    blocks = _blocks(lo, pattern)
    width = ceil_div(blocks.size, repeats)
    if not pattern.counts and (pattern.starts is None or blocks.size % repeats):  # only the last repeat is short
        width = 1 << (width - 1).bit_length()
    return np.pad(blocks, (0, repeats * width - blocks.size), constant_values=NO_BLOCK).reshape(repeats, width)


def _vector_function(chip: Chip, ops: Sequence[Op]) -> Work:
    """Loads, stores and arithmetic overlap, so the slowest of the three sets the time.

    A run of loads and the stores that follow it meet at the banks, as the operands of one repeat do.
    """
    busy = {"load": 0.0, "store": 0.0, "compute": 0.0}
    turns: list[tuple[list[Operand], list[Operand]]] = [([], [])]
    for op in ops:
        if not isinstance(op, RegOp) or not op.name or "Mask" in op.name:
            continue
        if not op.uses:
            item = next((each.dtype.itemsize for each in op.operands if isinstance(each, RegTensor)), 4)
            busy["compute"] += _pace(chip, op.name, item)
            continue
        span, use = op.uses[0]
        match op.detail:
            case ("blocks", int(stride)):
                pace = _STRIDED
            case _:
                pace, stride = _pace(chip, op.name, 4), int(span.pattern.size > BLOCK)
        busy["load" if use is READ else "store"] += pace
        if op.name not in _BY_INDEX:
            loads, stores = turns[-1]
            if (stores and use is READ) or len(loads) + len(stores) == _MOST_IN_FLIGHT:
                turns.append(([], []))
            turns[-1][use is not READ].append(Operand(span.lo, stride))
    pace = max(busy.values()) / len(turns)
    cycles, conflict = _turns(chip, tuple((tuple(loads), tuple(stores)) for loads, stores in turns), pace)
    return Work(cycles, (("vector_start", 1),), conflict=conflict)


@lru_cache(maxsize=64)
def _turns(
    chip: Chip, turns: tuple[tuple[tuple[Operand, ...], ...], ...], pace: float
) -> tuple[float, Conflict | None]:
    table = np.full((2, _MOST_IN_FLIGHT, len(turns), 2), (NO_BLOCK * BLOCK, 0))
    for turn, sides in enumerate(turns):
        for side, operands in enumerate(sides):
            for index, operand in enumerate(operands):
                table[side, index, turn] = operand[:2]
    blocks = table[..., :1] // BLOCK + table[..., 1:] * np.arange(BLOCKS)
    reads, writes = ([rows for rows in side if rows.max() > NO_BLOCK] for side in blocks)
    return _at_the_banks(chip, reads, writes, pace) if reads or writes else (pace, None)
