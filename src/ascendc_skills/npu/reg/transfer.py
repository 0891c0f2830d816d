"""Loads and stores between UB and registers. Each distribution mode is a map of bytes."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ascendc_skills.chips import BLOCK, REPEAT
from ascendc_skills.npu.core import Core, Unit, api
from ascendc_skills.npu.dtypes import Array, uint8
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.findings import Fault, NotModelled, require
from ascendc_skills.npu.flags import Sync
from ascendc_skills.npu.history import READ, WRITE, Access
from ascendc_skills.npu.memory import POISON, Origin, Span
from ascendc_skills.npu.ops.lanes import require_ub
from ascendc_skills.npu.ops.tensors import LocalTensor
from ascendc_skills.npu.pattern import Pattern, grid, listed
from ascendc_skills.npu.reg.enums import LoadDist, MemType, StoreDist
from ascendc_skills.npu.reg.masks import first_lanes
from ascendc_skills.npu.reg.registers import MaskReg, RegTensor, VectorFunction, issue
from ascendc_skills.npu.sites import Site

_ZERO = -1  # a register byte that comes from nowhere


class Mapping(NamedTuple):
    """For each register, the UB byte that each of its bytes goes with."""

    maps: Sequence[Array]
    extent: int
    align: int
    lane: int  # bytes in the lanes that a store's mask picks; 0 if the mask is ignored
    plain: bool  # one register, byte for byte


@cache
def _mapping(mode: str, item: int, store: bool) -> Mapping:
    kind, _, bits = mode.removeprefix("DIST_").rpartition("_B") if mode[-1].isdigit() else (mode[5:], "", "")
    size = int(bits) // 8 if bits else item
    lane, byte = np.divmod(np.arange(REPEAT), size)
    ratio = 4 if kind.endswith("4") else 2  # of the wide lanes to the narrow ones, when packing and unpacking
    narrow = max(size // ratio, 1)
    maps = {
        "NORM": [lane * size + byte],
        "BRC": [byte],
        "US": [lane // 2 * size + byte],
        "DS": [2 * lane * size + byte],
        "BLK": [np.arange(REPEAT) % BLOCK],
        "E2B": [lane * size // BLOCK * size + byte],
        "FIRST_ELEMENT": [np.where(lane == 0, byte, _ZERO)],
        "INTLV": [(2 * lane + odd) * size + byte for odd in (0, 1)],
        "UNPACK": [np.where(lane % ratio, _ZERO, lane // ratio * size + byte)],
        "PACK": [np.where(byte < narrow, lane * narrow + byte, _ZERO)],
    }[kind.removesuffix("4").replace("DINTLV", "INTLV")]
    extent = max(int(each.max()) for each in maps) + 1
    masked = store and kind not in ("FIRST_ELEMENT", "INTLV")
    return Mapping(maps, extent, min(extent, BLOCK), size if masked else 0, kind == "NORM")


def _within(tensor: LocalTensor, mapping: Mapping) -> Span:
    """The part of an access that lies in its tensor."""
    require_ub(tensor)
    if tensor.address % mapping.align or tensor.address < tensor.buffer.lo:
        tensor.span(grid(mapping.extent), mapping.align)  # says what is wrong
    return tensor.span(grid(max(min(mapping.extent, tensor.end - tensor.address), 0)), mapping.align, uint8)


def _registers(mapping: Mapping, registers: RegTensor | Sequence[RegTensor], mode: str) -> Sequence[RegTensor]:
    registers = [registers] if isinstance(registers, RegTensor) else registers
    require(f"the number of registers in {mode}", len(registers), len(mapping.maps), len(mapping.maps))
    return registers


def _load(
    function: VectorFunction, access: Access, registers: Sequence[RegTensor], span: Span, mapping: Mapping
) -> None:
    """A load has no mask, so it may run past its tensor. Those lanes are undefined, and are no error."""
    size = span.pattern.size
    whole = size == mapping.extent and span.is_defined()
    if whole and mapping.plain:
        function.touch(access, span, READ, cell := registers[0].cell)
        cell.data, cell.undefined = span.load().copy(), None
        return
    data, undefined = np.full(mapping.extent + 1, POISON, uint8), np.ones(mapping.extent + 1, bool)
    data[:size], undefined[:size] = span.load(), False if whole else span.undefined()
    data[_ZERO], undefined[_ZERO] = 0, False
    for register, places in zip(registers, mapping.maps, strict=True):
        if size:
            function.touch(access, span, READ, register.cell)
        _fill(register, data[places], undefined[places], span, access)


def _fill(register: RegTensor, data: Array, undefined: Array, span: Span, access: Access) -> None:
    register.cell.data, register.cell.undefined = data, undefined if undefined.any() else None
    register.cell.origin = span.buffer.origin or Origin(span.buffer, access.site)


@api
def load_align(
    core: Core, dst: RegTensor | Sequence[RegTensor], src: LocalTensor, dist: LoadDist = LoadDist.DIST_NORM
) -> None:
    """`LoadAlign<T, dist>(dst, src)`. The DINTLV modes fill two registers."""
    mapping, span = core.prepare(_prepare, src, dist, False)
    issue(
        core,
        "Reg::LoadAlign",
        _load,
        _registers(mapping, dst, "this load"),
        span,
        mapping,
        detail=int(dist),
        uses=[(span, READ)],
    )


def _prepare(core: Core, tensor: LocalTensor, dist: int, store: bool) -> tuple[Mapping, Span]:
    mapping = _mapping((StoreDist if store else LoadDist)(dist).name, tensor.dtype.itemsize, store)
    return mapping, _within(tensor, mapping)


def _pattern_of(places: Array) -> Pattern:
    contiguous = places[0] == 0 and places[-1] == places.size - 1
    return grid(places.size) if contiguous else listed(1, places)


def _write(
    function: VectorFunction,
    access: Access,
    dst: LocalTensor,
    register: RegTensor,
    places: Array,
    mask: MaskReg | None,
    lane: int,
) -> None:
    """Store the register's bytes that have a place, and whose lane is in the mask."""
    cell, chosen = register.cell, places != _ZERO
    undefined = cell.undefined
    if mask:
        chosen &= np.repeat(mask.lanes(lane), lane)
        if mask.cell.undefined is not None:
            undefined = np.repeat(mask.undefined(lane), lane) | (False if undefined is None else undefined)
    if chosen.any():
        span = dst.span(_pattern_of(places[chosen]), 1, uint8)
        function.touch(access, span, WRITE, cell)
        shape = span.load().shape
        span.store(cell.data.view(uint8)[chosen].reshape(shape))
        if undefined is not None and undefined[chosen].any():
            span.set_undefined(undefined[chosen].reshape(shape))
            span.buffer.origin = cell.origin or Origin(span.buffer, access.site)
        else:
            span.define()


def _store(
    function: VectorFunction,
    access: Access,
    dst: LocalTensor,
    registers: Sequence[RegTensor],
    mask: MaskReg,
    mapping: Mapping,
    span: Span,
) -> None:
    cell, lane = registers[0].cell, mapping.lane
    full = mapping.plain and mask.cell.data is first_lanes(lane, REPEAT // lane) and span.pattern.size == REPEAT
    if full and cell.undefined is None:
        function.touch(access, span, WRITE, cell)
        span.store(cell.data.view(uint8))
        span.define()
        return
    for register, places in zip(registers, mapping.maps, strict=True):
        _write(function, access, dst, register, places, mask if lane else None, lane)


@api
def store_align(
    core: Core,
    dst: LocalTensor,
    src: RegTensor | Sequence[RegTensor],
    mask: MaskReg,
    dist: StoreDist = StoreDist.DIST_NORM,
) -> None:
    """`StoreAlign<T, dist>(dst, src, mask)`. FIRST_ELEMENT and INTLV, which takes two registers, ignore the mask."""
    mapping, span = core.prepare(_prepare, dst, dist, True)
    registers = _registers(mapping, src, "this store")
    issue(core, "Reg::StoreAlign", _store, dst, registers, mask, mapping, span, detail=int(dist), uses=[(span, WRITE)])


def _block_places(tensor: LocalTensor, stride: int) -> tuple[Array, Span]:
    require("dataBlockStride", stride, 0, 65535)
    block, byte = np.divmod(np.arange(REPEAT), BLOCK)
    places = block * stride * BLOCK + byte
    return places, _within(tensor, Mapping([], int(places[-1]) + 1, BLOCK, 0, False))


@api
def load_blocks(core: Core, dst: RegTensor, src: LocalTensor, block_stride: int, mask: MaskReg) -> None:
    """`LoadAlign<T, DATA_BLOCK_COPY>`: a block with no lane in the mask is not read, and becomes 0."""
    places, reach = _block_places(src, block_stride)

    def load(function: VectorFunction, access: Access) -> None:
        wanted = np.repeat(mask.lanes(dst.dtype.itemsize).reshape(8, -1).any(-1), BLOCK)
        inside = wanted & (places < reach.pattern.size)
        data, undefined = np.where(wanted, POISON, 0).astype(uint8), wanted.copy()
        if inside.any():
            span = src.span(listed(1, places[inside]), 1, uint8)
            function.touch(access, span, READ, dst.cell)
            data[inside], undefined[inside] = span.load().ravel(), span.undefined().ravel()
        _fill(dst, data, undefined, reach, access)

    issue(core, "Reg::LoadAlign", load, detail=("blocks", block_stride), uses=[(reach, READ)])


@api
def store_blocks(core: Core, dst: LocalTensor, src: RegTensor, block_stride: int, mask: MaskReg) -> None:
    """`StoreAlign<T, DATA_BLOCK_COPY>`."""
    places, reach = _block_places(dst, block_stride)
    operands = dst, src, places, mask, src.dtype.itemsize
    issue(core, "Reg::StoreAlign", _write, *operands, detail=("blocks", block_stride), uses=[(reach, WRITE)])


@api
def local_mem_bar(core: Core, src: MemType, dst: MemType) -> None:
    """`LocalMemBar<src, dst>()`: later accesses of sort `dst` wait for the earlier ones of sort `src`."""
    names = MemType(src).name, MemType(dst).name
    if any(name.startswith("SCALAR") for name in names):
        raise NotModelled("scalar access to UB inside a vector function")
    if names.count("VEC_ALL") == 1 or names.count("VEC_LOAD") == 2:
        raise Fault("bad-parameter", f"LocalMemBar has no form from {names[0]} to {names[1]}")
    function = core.modes.vector_function
    if function is None:
        raise Fault("bad-parameter", "LocalMemBar works only inside a vector function")
    core.issue(_Bar(function, src, dst))


class _Bar(Sync):
    __slots__ = ("_order",)

    def __init__(self, function: VectorFunction, src: MemType, dst: MemType) -> None:
        super().__init__("LocalMemBar", Pipe.V, (MemType(src).name, MemType(dst).name))
        self._order = partial(function.bar, src, dst)

    def start(self, unit: Unit, number: int, site: Site, value: Any) -> bool:
        self._order()
        return True
