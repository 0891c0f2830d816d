"""Instructions that make or rearrange elements: Duplicate, CreateVecIndex, Brcb and Gather."""

from typing import Any

import numpy as np

from ascendc_skills.chips import BLOCK
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.dtypes import as_scalar, support, uint32
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.findings import Fault, require
from ascendc_skills.npu.history import READ, WRITE
from ascendc_skills.npu.instruction import Deferred, Instruction
from ascendc_skills.npu.memory import Span
from ascendc_skills.npu.ops.copies import move
from ascendc_skills.npu.ops.elementwise import Row, issue_row
from ascendc_skills.npu.ops.lanes import (
    extent_of,
    overlap,
    require_dtype,
    require_same_dtype,
    require_ub,
    stored_in_order,
)
from ascendc_skills.npu.ops.tensors import LocalTensor
from ascendc_skills.npu.params import BrcbRepeatParams, check_widths
from ascendc_skills.npu.pattern import grid, listed

_MOVED_TYPES = support("i16 u16 f16 bf16 i32 u32 f32", "i8 u8 i64 u64")
_INDEX_TYPES = support("i16 f16 i32 f32", "i8 i64")
_DUPLICATE = Row("Duplicate", lambda value: value, 0, _MOVED_TYPES, scalar=True)


@api
def duplicate(core: Core, dst: LocalTensor, value: Any, *form: Any) -> None:
    """`(dst, value, count)` or `(dst, value, mask, repeats, block_stride, repeat_stride)`."""
    if len(form) == 4:
        require("dstBlockStride", form[2], 0, 65535)
        require("dstRepeatStride", form[3], 0, 255)
        form = (*form[:2], form[2:])
    issue_row(core, _DUPLICATE, (dst,), (as_scalar(value, dst.dtype),), form)


@api
def create_vec_index(core: Core, dst: LocalTensor, first: Any, count: int) -> None:
    """first, first + 1, ..."""
    require_dtype(core, "CreateVecIndex", dst.dtype, _INDEX_TYPES)
    require_ub(dst)
    require("the count", extent_of(core, [count])[0], 0, 2**31 - 1)
    written = dst.elements(count)

    def effect(start: Any, _: bool) -> None:
        written.store((np.arange(count) + start).astype(dst.dtype))

    if count and not core.is_cube:
        core.issue(Instruction("CreateVecIndex", Pipe.V, (written,), (), effect), as_scalar(first, dst.dtype))


def _apart(name: str, dst: Span, src: Span) -> None:
    if dst.lo < src.hi and src.lo < dst.hi:
        unit = dst.dtype.itemsize
        if np.isin(dst.lo + dst.pattern.offsets(unit), src.lo + src.pattern.offsets(unit)).any():
            raise overlap(name, dst, f"{name} cannot work in place")


def _brcb(core: Core, dst: LocalTensor, src: LocalTensor, repeats: int, params: BrcbRepeatParams) -> Instruction | None:
    require_same_dtype("Brcb", dst, src)
    require_dtype(core, "Brcb", dst.dtype, _MOVED_TYPES)
    require_ub(dst, src)
    require("repeatTime", repeats, 0, 255)
    check_widths(params, core.chip.arch)
    if not repeats or core.is_cube:
        return None
    size = dst.dtype.itemsize
    blocks = grid(BLOCK, (repeats, 8), (params.dst_rep_stride * BLOCK, params.dst_blk_stride * BLOCK))
    written = dst.span(stored_in_order(blocks))
    read = src.span(grid(size, (repeats, 8), (8 * size, size)))
    _apart("Brcb", written, read)
    return Instruction("Brcb", Pipe.V, (written,), (read,), move(written, read))


@api
def brcb(core: Core, dst: LocalTensor, src: LocalTensor, repeats: int, params: BrcbRepeatParams) -> None:
    """Each repeat takes 8 elements and fills one block with each."""
    if instruction := core.prepare(_brcb, dst, src, repeats, params):
        core.issue(instruction)


@api
def gather(core: Core, dst: LocalTensor, src: LocalTensor, offsets: LocalTensor, base: int, count: int) -> None:
    """dst[i] is the element of `src` at byte `base + offsets[i]`."""
    require_same_dtype("Gather", dst, src)
    require_dtype(core, "Gather", dst.dtype, _MOVED_TYPES)
    require_dtype(core, "the offsets of Gather", offsets.dtype, dict.fromkeys(_MOVED_TYPES, (uint32,)))
    require_ub(dst, src, offsets)
    require("the count", extent_of(core, [count])[0], 0, 2**31 - 1)
    size = dst.dtype.itemsize
    written, index = dst.span(grid(size, (count,), (size,))), offsets.elements(count)

    def build() -> Instruction:
        if not index.is_defined():
            raise Fault("out-of-bounds", f"Gather reads from undefined offsets in {index.buffer}", where=str(index))
        starts = index.load().astype(np.int64) + base
        if (starts % size).any():
            raise Fault("misaligned-address", f"Gather's offsets are bytes, and must be multiples of {size}")
        if core.chip.register_based and size < 4:
            require("an offset of Gather", int(index.load().max()), 0, size * 65536 - 1, "B")
        read = src.span(listed(size, starts))
        _apart("Gather", written, read)
        return Instruction("Gather", Pipe.V, (written,), (read, index), move(written, read))

    if count and not core.is_cube:
        uses = [(written, WRITE), (index, READ), (src.elements(src.get_size()), READ)]
        core.issue(Deferred("Gather", Pipe.V, uses, build))
