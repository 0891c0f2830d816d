"""Compare, Select and GatherMask: the instructions that work with one bit for each lane."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ascendc_skills.chips import BLOCK, REPEAT, ceil_div
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.dtypes import UNSIGNED, Array, as_scalar, int32, support, uint8
from ascendc_skills.npu.enums import CMPMODE, SELMODE, Hardware, Pipe
from ascendc_skills.npu.findings import Fault, require
from ascendc_skills.npu.history import READ
from ascendc_skills.npu.instruction import Deferred, Instruction
from ascendc_skills.npu.memory import Span
from ascendc_skills.npu.ops.elementwise import ACROSS_REPEATS
from ascendc_skills.npu.ops.lanes import (
    Extent,
    Layout,
    extent_of,
    overlap,
    require_dtype,
    require_same_dtype,
    require_ub,
)
from ascendc_skills.npu.ops.tensors import LocalTensor
from ascendc_skills.npu.params import GatherMaskParams, check_widths
from ascendc_skills.npu.pattern import grid, listed
from ascendc_skills.npu.state import FULL_MASK

COMPARISONS: dict[CMPMODE, Callable[[Any, Any], Array]] = {
    CMPMODE.LT: np.less,
    CMPMODE.GT: np.greater,
    CMPMODE.EQ: np.equal,
    CMPMODE.LE: np.less_equal,
    CMPMODE.GE: np.greater_equal,
    CMPMODE.NE: np.not_equal,
}
_COMPARE_TYPES = support("f16 f32 i32", "i8 u8 i16 u16 bf16 u32 i64 u64")
_SELECT_TYPES = support("f16 f32", "i8 u8 i16 u16 bf16 i32 u32 i64 u64")
_GATHER_MASK_TYPES = support("i16 u16 f16 bf16 i32 u32 f32", "i8 u8")
# GatherMask's built-in patterns: (period, the index kept in each)
_PATTERNS = {1: (2, 0), 2: (2, 1), 3: (4, 0), 4: (4, 1), 5: (4, 2), 6: (4, 3), 7: (1, 0)}


def _bits(packed: Array) -> Array:
    return np.unpackbits(packed, axis=-1, bitorder="little").view(bool)


def _without(params: tuple[int, ...] | None, operand: int, arch: int) -> tuple[int, ...] | None:
    """The strides of all operands but one."""
    if params is None:
        return None
    check_widths(params, arch)
    return tuple(stride for index, stride in enumerate(params) if index % (len(params) // 2) != operand)


def _compare(
    core: Core, mode: CMPMODE, form: tuple[Any, ...], dst: LocalTensor, *sources: LocalTensor
) -> Instruction | None:
    name, dtype, extent = "Compare" if len(sources) == 2 else "Compares", sources[0].dtype, Extent(*form)
    require_same_dtype(name, *sources)
    require_dtype(core, name, dtype, _COMPARE_TYPES)
    require_dtype(core, f"the destination of {name}", dst.dtype, support("i8 u8" if len(sources) == 2 else "u8"))
    require_ub(dst)
    if not core.chip.register_based:
        extent = extent._replace(mask=FULL_MASK)  # ignored there
        if dtype == int32 and mode != CMPMODE.EQ:
            raise Fault("unsupported-on-chip", f"{name} on int32 has only EQ on {core.chip}", fix="Cast to float first")
    if extent.elements and (rest := extent.elements % (REPEAT // dtype.itemsize)):
        core.report(
            "count-rounds-down",
            f"{name} leaves out the last {rest} of the {extent.elements} elements",
            why=f"it works on whole {REPEAT} B repeats",
            fix=f"round the count, and the buffers, up to {REPEAT} B",
        )
        extent = extent._replace(elements=extent.elements - rest)
    layout = Layout(core, sources, extent._replace(params=_without(extent.params, 0, core.chip.arch)), has_dst=False)
    if not layout.elements or core.is_cube:
        return None
    written = dst.span(grid(layout.repeats * layout.width // 8), dtype=uint8)

    def pack(lanes: Array) -> Array:
        return np.packbits(layout.spread(lanes, False), bitorder="little")

    def effect(scalars: tuple[Any, ...], defined: bool) -> None:
        if not defined:
            written.set_undefined_bits(pack(reduce(np.logical_or, [span.undefined() for span in layout.spans])))
        written.store(pack(COMPARISONS[mode](*[span.load() for span in layout.spans], *scalars)))

    return Instruction(name, Pipe.V, (written,), layout.spans, effect, CMPMODE(mode).name)


@api
def compare(core: Core, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mode: CMPMODE, *form: Any) -> None:
    """One bit for each lane, lowest bit first."""
    if instruction := core.prepare(_compare, mode, extent_of(core, form), dst, src0, src1):
        core.issue(instruction, ())


@api
def compares(core: Core, dst: LocalTensor, src: LocalTensor, scalar: Any, mode: CMPMODE, *form: Any) -> None:
    if instruction := core.prepare(_compare, mode, extent_of(core, form), dst, src):
        core.issue(instruction, (as_scalar(scalar, src.dtype),))


def _select(
    core: Core, mode: SELMODE, form: tuple[Any, ...], bits: LocalTensor, *tensors: LocalTensor
) -> Instruction | None:
    extent, mode = Extent(*form), SELMODE(mode)
    require_same_dtype("Select", *tensors)
    require_dtype(core, "Select", tensors[0].dtype, _SELECT_TYPES)
    require_dtype(core, "the mask of Select", bits.dtype, support("u8 u16 u32 u64"))
    require_ub(bits)
    if (len(tensors) == 2) != (mode is SELMODE.VSEL_TENSOR_SCALAR_MODE):
        raise Fault(
            "bad-parameter", "Select takes a scalar in VSEL_TENSOR_SCALAR_MODE, and a tensor in the other modes"
        )
    if len(tensors) == 2:
        extent = extent._replace(params=_without(extent.params, 2, core.chip.arch))
    layout = Layout(core, tensors, extent)
    if not layout.elements or core.is_cube:
        return None
    if mode is not SELMODE.VSEL_CMPMASK_SPR:
        _require_scratch(core)
    written, *sources = layout.spans
    if any(layout.reads_own_output("Select", written, span) for span in sources):
        raise overlap("Select", written, ACROSS_REPEATS)
    index = layout.positions() % layout.width if mode is SELMODE.VSEL_CMPMASK_SPR else layout.positions()
    index = index.reshape(written.load().shape)
    mask = bits.span(grid(int(index.max()) // 8 + 1), dtype=uint8)

    def effect(scalars: tuple[Any, ...], defined: bool) -> None:
        first = _bits(mask.load())[index]
        if not defined:
            chosen = np.where(first, *[span.undefined() for span in sources], *[False for _ in scalars])
            written.set_undefined(chosen | _bits(mask.undefined_bits())[index])
        written.store(np.where(first, *[span.load() for span in sources], *scalars))

    return Instruction("Select", Pipe.V, (written,), (mask, *sources), effect, mode.name)


def _require_scratch(core: Core) -> None:
    top = max(hi for _, hi in core.memory(Hardware.UB).buffers)
    if top > core.chip.ub_budget:
        raise Fault(
            "memory-exhausted",
            f"Select takes UB from byte {core.chip.ub_budget:,} on as scratch, and the buffers reach byte {top:,}",
            fix=f"keep the buffers within {core.chip.ub_budget:,} B",
        )


@api
def select(
    core: Core, dst: LocalTensor, bits: LocalTensor, src0: LocalTensor, src1: Any, mode: SELMODE, *form: Any
) -> None:
    """`src0` where the bit is 1, and `src1`, a tensor or a scalar, where it is 0."""
    tensors, scalars = ((src1,), ()) if isinstance(src1, LocalTensor) else ((), (as_scalar(src1, dst.dtype),))
    if instruction := core.prepare(_select, mode, extent_of(core, form), bits, dst, src0, *tensors):
        core.issue(instruction, scalars)


@api
def gather_mask(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    pattern: LocalTensor | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
) -> int:
    """Pack the selected elements into `dst`, and return their number (`rsvdCnt`)."""
    require_same_dtype("GatherMask", dst, src)
    require_dtype(core, "GatherMask", dst.dtype, _GATHER_MASK_TYPES)
    require_ub(dst, src)
    check_widths(params, core.chip.arch)
    core.modes.mask, core.modes.counter = FULL_MASK, False
    size, repeats = src.dtype.itemsize, params.repeat_times
    width = mask if reduce_mode else REPEAT // size
    require("the mask of GatherMask", width, 1, core.chip.memories["UB"] // size)
    if not repeats or core.is_cube:
        return 0
    require("the number of elements that GatherMask scans", width * repeats, 0, 1 << 22)
    lanes = np.arange(width) * size
    starts = (
        np.arange(repeats)[:, None] * params.src0_repeat_stride + lanes // BLOCK * params.src0_block_stride
    ) * BLOCK
    starts += lanes % BLOCK
    masks: list[Span] = []
    if isinstance(pattern, LocalTensor):
        if pattern.dtype != UNSIGNED[size]:
            raise Fault("bad-parameter", f"the pattern for {src.dtype.name} must be {UNSIGNED[size].name}")
        rows = grid(ceil_div(width, 8), (repeats,), (params.src1_repeat_stride * BLOCK,))
        masks.append(pattern.span(rows, dtype=uint8))
    else:
        require("the built-in pattern", pattern, 1, len(_PATTERNS))
    kept = 0

    def build() -> Instruction:
        nonlocal kept
        if isinstance(pattern, LocalTensor):
            chosen = starts[_bits(masks[0].load())[:, :width]]
        else:
            period, index = _PATTERNS[pattern]
            chosen = starts[:, index::period].reshape(-1)
        kept = chosen.size
        written, read = dst.elements(kept), src.span(listed(size, chosen))

        def effect(_: None, defined: bool) -> None:
            if not defined:
                unsure = any(_bits(span.undefined_bits())[:, :width].any() for span in masks)
                written.set_undefined(read.undefined().reshape(-1) | unsure)
            written.store(read.load().reshape(-1))

        return Instruction("GatherMask", Pipe.V, [written] if kept else [], [read, *masks] if kept else masks, effect)

    core.issue(Deferred("GatherMask", Pipe.V, [(span, READ) for span in (src.elements(1), *masks)], build))
    core.wait_for(core.units[Pipe.V])  # the scalar unit reads the count
    return kept
