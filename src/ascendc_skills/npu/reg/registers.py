"""Registers, and the vector function that they live in.

A call only issues an op. Registers are read and written when the vector pipe runs it, which may be later.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ascendc_skills.chips import REPEAT
from ascendc_skills.npu.core import Core, Unit, api
from ascendc_skills.npu.dtypes import Array, DType, uint8
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.findings import Fault, Finding
from ascendc_skills.npu.history import READ, WRITE, Access, Use, record
from ascendc_skills.npu.instruction import Op
from ascendc_skills.npu.memory import POISON, Origin, Span
from ascendc_skills.npu.reg.enums import MemType
from ascendc_skills.npu.sites import Site, locate

_POISONED = np.full(REPEAT, POISON, uint8)
_EVERY_BYTE = np.ones(REPEAT, bool)
_MEM_TYPES = {READ: MemType.VEC_LOAD, WRITE: MemType.VEC_STORE}


class Cell:
    """What one register holds. Its arrays are replaced, never changed."""

    __slots__ = ("data", "loads", "origin", "undefined")

    def __init__(self) -> None:
        self.data: Array = _POISONED  # 256 B; for a mask register, one bool for each byte
        self.undefined: Array | None = _EVERY_BYTE  # one bool for each byte, or None if all are defined
        self.origin: Origin | None = None
        self.loads = 0  # one bit for each load of the vector function that the register's value waits for


class RegTensor:
    """`RegTensor<dtype>`: 256 B."""

    __slots__ = ("cell", "dtype")

    def __init__(self, dtype: DTypeLike, cell: Cell | None = None) -> None:
        self.dtype, self.cell = np.dtype(dtype), cell or Cell()

    def reinterpret_cast(self, dtype: DTypeLike) -> RegTensor:
        return RegTensor(dtype, self.cell)

    def values(self) -> Array:
        data = self.cell.data
        return data if data.dtype is self.dtype else data.view(self.dtype)

    def undefined(self) -> Array | bool:
        """For each lane, whether it is undefined; False if none is."""
        bytes_ = self.cell.undefined
        return False if bytes_ is None else np.asarray(bytes_.view(f"u{self.dtype.itemsize}") != 0)

    def assign(self, values: Array, undefined: Array | bool, sources: Sequence[RegTensor | MaskReg]) -> None:
        cell, loads = self.cell, self.cell.loads
        for source in sources:
            loads |= source.cell.loads
        cell.data, cell.loads = values, loads
        if undefined is False or not np.any(undefined):
            cell.undefined = None
        else:
            cell.origin = next((each.cell.origin for each in sources if each.cell.undefined is not None), None)
            cell.undefined = np.repeat(np.broadcast_to(undefined, values.shape), REPEAT // values.size)


class MaskReg:
    """One bit for each byte of a register. A lane obeys the bit of its first byte."""

    __slots__ = ("cell",)

    dtype: DType = np.dtype(bool)

    def __init__(self, cell: Cell | None = None) -> None:
        self.cell = cell or Cell()

    def lanes(self, size: int) -> Array:
        return self.cell.data[::size].view(bool) if self.cell.data is not _POISONED else _EVERY_BYTE[::size]

    def undefined(self, size: int) -> Array | bool:
        return False if self.cell.undefined is None else self.cell.undefined[::size]


class Touch(NamedTuple):
    """A load or store that no LocalMemBar has yet ordered."""

    span: Span
    cell: Cell
    bit: int  # a load's bit in Cell.loads
    site: Site


class VectorFunction:
    """Within one, UB accesses stay in order only through a register, or across a LocalMemBar."""

    def __init__(self) -> None:
        self.depth = 1
        self._loads = 0
        # For (earlier use, later use): the earlier accesses, by the 256 B pages of UB that they touch.
        self._open: dict[tuple[Use, Use], defaultdict[int, dict[Span, Touch]]] = {
            pair: defaultdict(dict) for pair in ((WRITE, READ), (READ, WRITE), (WRITE, WRITE))
        }

    def touch(self, access: Access, span: Span, use: Use, cell: Cell) -> None:
        record([(span, use)], access)
        bit = 0
        if use is READ:
            bit, self._loads = 1 << self._loads, (self._loads + 1) % 4096
            cell.loads |= bit
        new, pages = Touch(span, cell, bit, access.site), range(span.lo // REPEAT, (span.hi - 1) // REPEAT + 1)
        for (earlier, later), by_page in self._open.items():
            for page in pages:
                if later is use and page in by_page:
                    for old in by_page[page].values():
                        if old.cell is not cell and not old.bit & cell.loads and _share_bytes(old.span, span):
                            _report(access.unit.core, old, earlier, new, use)
                if earlier is use:
                    by_page[page][span] = new

    def bar(self, src: MemType, dst: MemType) -> None:
        for (earlier, later), by_page in self._open.items():
            if src in (_MEM_TYPES[earlier], MemType.VEC_ALL) and dst in (_MEM_TYPES[later], MemType.VEC_ALL):
                by_page.clear()


def _share_bytes(a: Span, b: Span) -> bool:
    if a.hi <= b.lo or b.hi <= a.lo:
        return False
    if a.pattern.dense and b.pattern.dense:
        return True
    return bool(np.isin(a.lo + a.pattern.offsets(1), b.lo + b.pattern.offsets(1)).any())


def _report(core: Core, old: Touch, earlier: Use, new: Touch, later: Use) -> None:
    def describe() -> Finding:
        first, second = locate(old.site), locate(new.site)
        verbs = {READ: "load", WRITE: "store"}
        return Finding(
            "missing-local-mem-bar",
            f"a {verbs[later]} may overtake an earlier {verbs[earlier]} of the same bytes of {new.span.buffer}",
            f"{core}, {new.span}",
            [(earlier, first), (later, second)],
            "inside a vector function, the hardware orders UB accesses only if they go through the same register",
            f"LocalMemBar<MemType::{_MEM_TYPES[earlier].name}, MemType::{_MEM_TYPES[later].name}> "
            f"between line {first.line} and line {second.line}",
        )

    core.launch.findings.add(("missing-local-mem-bar", old.site, new.site), describe)


class RegOp(Op):
    """`work(*operands)`; if the op has `uses`, `work(vector function, access, *operands)`."""

    __slots__ = ("function", "operands", "uses", "work")

    def __init__(
        self,
        core: Core,
        name: str,
        work: Callable[..., None],
        operands: tuple[Any, ...],
        detail: Hashable,
        uses: Sequence[tuple[Span, Use]],
    ) -> None:
        if core.modes.vector_function is None:
            core.need_3510("the register API", "use the instructions on LocalTensor")
            raise Fault(
                "bad-parameter", f"{name} works only inside a vector function", fix="call it through asc_vf_call"
            )
        self.name, self.pipe, self.detail, self.uses = name, Pipe.V, detail, uses
        self.function, self.work, self.operands = core.modes.vector_function, work, operands

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        if self.uses:
            self.work(self.function, Access(unit, number, unit.clock, site, self.name), *self.operands)
        else:
            self.work(*self.operands)
        return True


def issue(
    core: Core,
    name: str,
    work: Callable[..., None],
    *operands: Any,
    detail: Hashable = None,
    uses: Sequence[tuple[Span, Use]] = (),
) -> None:
    if not core.is_cube:
        core.issue(RegOp(core, name, work, operands, detail, uses))


def enter(core: Core) -> None:
    core.need_3510("the register API", "use the instructions on LocalTensor")
    if core.modes.vector_function:
        core.modes.vector_function.depth += 1
    else:
        core.modes.vector_function = VectorFunction()


def leave(core: Core) -> None:
    core.modes.vector_function.depth -= 1
    if not core.modes.vector_function.depth:
        core.modes.vector_function = None


@api
def vf_call(core: Core, function: Callable[..., None], *args: Any) -> None:
    """`asc_vf_call<function>(args...)`. Pass a LocalTensor where C++ passes a `__ubuf__` pointer."""
    enter(core)
    function(*args)
    leave(core)
