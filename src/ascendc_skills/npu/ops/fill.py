"""Instructions that make elements: Duplicate and CreateVecIndex."""

from typing import Any

import numpy as np

from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.dtypes import as_scalar, support
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.findings import require
from ascendc_skills.npu.instruction import Instruction
from ascendc_skills.npu.ops.elementwise import Row, issue_row
from ascendc_skills.npu.ops.lanes import (
    MOVED_TYPES,
    extent_of,
    require_dtype,
    require_ub,
)
from ascendc_skills.npu.ops.tensors import LocalTensor

_INDEX_TYPES = support("i16 f16 i32 f32", "i8 i64")
_DUPLICATE = Row("Duplicate", lambda value: value, 0, MOVED_TYPES, scalar=True)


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
