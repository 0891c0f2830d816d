"""What register instructions compute: the shared elementwise path, and Duplicate, Select, Cast and the reductions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ascendc_skills.chips import BLOCK, REPEAT
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.dtypes import UNSIGNED, Array, as_scalar, is_float, support
from ascendc_skills.npu.enums import ReduceType, RoundMode
from ascendc_skills.npu.findings import Fault
from ascendc_skills.npu.ops import arithmetic, elementwise  # noqa: F401 (fills the table of rows)
from ascendc_skills.npu.ops.convert import convert, round_modes
from ascendc_skills.npu.ops.elementwise import Row
from ascendc_skills.npu.ops.lanes import require_dtype
from ascendc_skills.npu.ops.reduce import first_extreme, fold, identity
from ascendc_skills.npu.reg.enums import IndexOrder, MaskMergeMode, RegLayout, SatMode
from ascendc_skills.npu.reg.masks import first_lanes
from ascendc_skills.npu.reg.registers import MaskReg, RegTensor, issue

_round_modes = cache(round_modes)
ROWS: dict[str, Row] = {}
_MAY_MERGE = {"Reg::Add", "Reg::Max", "Reg::Min", "Reg::Move", "Reg::Duplicate"}
_REDUCE_TYPES = support("", "i16 u16 f16 i32 u32 f32 i64 u64")


class CastTrait(NamedTuple):
    layout_mode: RegLayout = RegLayout.UNKNOWN
    sat_mode: SatMode = SatMode.UNKNOWN
    mrg_mode: MaskMergeMode = MaskMergeMode.UNKNOWN
    round_mode: RoundMode = RoundMode.UNKNOWN


def _masked(
    dst: RegTensor, values: Array, undefined: Any, sources: Sequence[RegTensor], mask: MaskReg | None, merge: bool
) -> None:
    """Lanes outside the mask become 0, or with `merge` keep their value."""
    size = dst.dtype.itemsize
    if mask is None or (mask.cell.data is first_lanes(size, REPEAT // size) and mask.cell.undefined is None):
        dst.assign(values, undefined, sources)
        return
    active = mask.lanes(size)
    kept, kept_undefined = (dst.values(), dst.undefined()) if merge else (np.zeros(1, dst.dtype), False)
    undefined = np.where(active, undefined, kept_undefined) | mask.undefined(size)
    dst.assign(np.where(active, values, kept), undefined, [*sources, mask])


def _apply(
    function: Callable[..., Any],
    dst: RegTensor,
    sources: Sequence[RegTensor],
    scalars: tuple[Any, ...],
    mask: MaskReg | None,
    merge: bool,
) -> None:
    undefined: Any = False
    for source in sources:
        if source.cell.undefined is not None:
            undefined = undefined | source.undefined()
    _masked(dst, function(*[source.values() for source in sources], *scalars), undefined, sources, mask, merge)


def _merges(name: str, mode: MaskMergeMode) -> bool:
    if mode == MaskMergeMode.MERGING and name not in _MAY_MERGE:
        raise Fault("bad-parameter", f"{name} has no MERGING mode", fix="compute into another register, then Select")
    return mode == MaskMergeMode.MERGING


def define(name: str, types: str, like: str | Row = "") -> Callable[..., None]:
    """The call `(dst, sources..., [scalar], mask, [mode])`. It means what the instruction `like` means on UB."""
    base = like if isinstance(like, Row) else elementwise.ROWS[like or name]
    row = ROWS[name] = replace(base, name=f"Reg::{name}", types=support("", types))
    count = row.sources

    @api
    def call(core: Core, dst: RegTensor, *args: Any) -> None:
        sources, (mask, *mode) = args[:count], args[count + row.scalar :]
        if dst.dtype not in row.types[3510]:
            require_dtype(core, row.name, dst.dtype, row.types)
        for source in sources:
            if source.dtype != dst.dtype:
                raise Fault("bad-parameter", f"the operands of {row.name} must have one type")
        scalars = (as_scalar(args[count], dst.dtype),) if row.scalar else ()
        merge = bool(mode) and _merges(row.name, mode[0])
        reads = (*sources, dst) if row.reads_dst else sources
        issue(core, row.name, _apply, row.function, dst, reads, scalars, mask, merge, detail=(*scalars, merge))

    return call


@api
def move(core: Core, dst: RegTensor | MaskReg, src: RegTensor | MaskReg, mask: MaskReg | None = None) -> None:
    """Copy a register; with a mask, the other lanes keep their value."""
    target, source = RegTensor(dst.dtype, dst.cell), RegTensor(src.dtype, src.cell)
    issue(core, "Reg::Move" if mask else "", _apply, np.asarray, target, [source], (), mask, True)


def _broadcast(dst: RegTensor, value: Any, mask: MaskReg | None, merge: bool) -> None:
    undefined, sources = False, []
    if isinstance(value, RegTensor):
        undefined, sources, value = bool(np.ravel(value.undefined())[0]), [value], value.values()[0]
    _masked(dst, np.full(REPEAT // dst.dtype.itemsize, value, dst.dtype), undefined, sources, mask, merge)


@api
def duplicate(
    core: Core, dst: RegTensor, value: Any, mask: MaskReg | None = None, mode: MaskMergeMode = MaskMergeMode.ZEROING
) -> None:
    """A scalar, or the first lane of a register, in every lane."""
    detail = None
    if not isinstance(value, RegTensor):
        value = detail = as_scalar(value, dst.dtype)
    issue(core, "Reg::Duplicate", _broadcast, dst, value, mask, _merges("Reg::Duplicate", mode), detail=detail)


@api
def arange(core: Core, dst: RegTensor, start: Any, order: IndexOrder = IndexOrder.INCREASE_ORDER) -> None:
    require_dtype(core, "Reg::Arange", dst.dtype, support("", "i8 i16 i32 f16 f32 i64"))
    values = np.arange(REPEAT // dst.dtype.itemsize).astype(dst.dtype) + as_scalar(start, dst.dtype)
    values = values[::-1].copy() if order == IndexOrder.DECREASE_ORDER else values
    issue(core, "Reg::Arange", dst.assign, values, False, (), detail=values.tobytes())


def _select(dst: RegTensor, a: RegTensor, b: RegTensor, mask: MaskReg) -> None:
    size = dst.dtype.itemsize
    first = mask.lanes(size)
    undefined = np.where(first, a.undefined(), b.undefined()) | mask.undefined(size)
    dst.assign(np.where(first, a.values(), b.values()), undefined, [a, b, mask])


@api
def select(core: Core, dst: RegTensor, a: RegTensor, b: RegTensor, mask: MaskReg) -> None:
    """`a` in the lanes of the mask, and `b` in the others."""
    issue(core, "Reg::Select", _select, dst, a, b, mask)


def _cast(dst: RegTensor, src: RegTensor, mask: MaskReg, trait: CastTrait, mode: RoundMode) -> None:
    wide = max(dst.dtype.itemsize, src.dtype.itemsize)
    read, written = (
        slice(max(trait.layout_mode, 0) % (step := wide // each.dtype.itemsize), None, step) for each in (src, dst)
    )
    active, source = mask.lanes(src.dtype.itemsize)[read], src.values()[read]
    result = convert(source, dst.dtype, mode)
    if trait.sat_mode == SatMode.SAT and is_float(dst.dtype):
        largest = np.nextafter(np.array(np.inf, dst.dtype), np.array(0, dst.dtype))
        result = np.where(np.isnan(result), np.zeros(1, dst.dtype), np.clip(result, -largest, largest)).astype(
            dst.dtype
        )
    elif trait.sat_mode == SatMode.NO_SAT and not is_float(dst.dtype):  # finite values keep their low bits
        result = np.where(np.isfinite(source), convert(source, np.dtype(np.int64), mode).astype(dst.dtype), result)
    values = np.zeros(REPEAT // dst.dtype.itemsize, dst.dtype)
    values[written] = np.where(active, result, values[:1])
    undefined = np.zeros(values.size, bool)
    unknown = src.undefined() & mask.lanes(src.dtype.itemsize) | mask.undefined(src.dtype.itemsize)
    undefined[written] = np.asarray(unknown)[read]
    dst.assign(values, undefined, [src, mask])


@api
def cast(core: Core, dst: RegTensor, src: RegTensor, mask: MaskReg, trait: CastTrait) -> None:
    """The lanes follow the wider type. The narrower values lie spread out, at the place that the layout names."""
    modes = _round_modes(3510, src.dtype, dst.dtype)
    mode = RoundMode(trait.round_mode)
    if not modes or (mode not in modes and RoundMode.CAST_NONE not in modes):
        raise Fault(
            "unsupported-on-chip", f"there is no Reg::Cast from {src.dtype.name} to {dst.dtype.name} in {mode.name}"
        )
    issue(
        core,
        "Reg::Cast",
        _cast,
        dst,
        src,
        mask,
        trait,
        mode if mode in modes else RoundMode.CAST_NONE,
        detail=tuple(trait),
    )


def _reduce(kind: ReduceType, dst: RegTensor, src: RegTensor, mask: MaskReg, width: int) -> None:
    size = src.dtype.itemsize
    active = mask.lanes(size)
    rows = np.where(active, src.values().astype(dst.dtype), np.array(identity(kind, dst.dtype), dst.dtype))
    rows = rows.reshape(-1, width // size)
    unknown = np.asarray(src.undefined() & active | mask.undefined(size)).reshape(rows.shape).any(-1)
    values = np.zeros(REPEAT // dst.dtype.itemsize, dst.dtype)
    undefined = np.zeros(values.size, bool)
    values[: len(rows)], undefined[: len(rows)] = fold(kind, rows), unknown
    if width == REPEAT and kind != ReduceType.SUM:
        values.view(UNSIGNED[size])[1], undefined[1] = first_extreme(kind, rows)[0], undefined[0]
    dst.assign(values, undefined, [src, mask])


def _reduction(name: str, width: int) -> Callable[[ReduceType, RegTensor, RegTensor, MaskReg], None]:
    @api
    def call(core: Core, kind: ReduceType, dst: RegTensor, src: RegTensor, mask: MaskReg) -> None:
        require_dtype(core, name, src.dtype, _REDUCE_TYPES)
        widens = kind == ReduceType.SUM and src.dtype.kind in "iu" and src.dtype.itemsize == 2
        if dst.dtype != (wanted := np.dtype(f"{src.dtype.kind}4") if widens else src.dtype):
            raise Fault("bad-parameter", f"{name} of {src.dtype.name} gives {wanted.name}")
        issue(core, name, _reduce, kind, dst, src, mask, width, detail=ReduceType(kind).name)

    return call


reduce = _reduction("Reg::Reduce", REPEAT)  # into lane 0; for MAX and MIN, lane 1 holds the index's bits
reduce_data_block = _reduction("Reg::ReduceDataBlock", BLOCK)  # into lanes 0 to 7
