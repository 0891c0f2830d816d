"""Making and combining mask registers."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascendc_skills.chips import REPEAT
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.dtypes import Array, as_scalar
from ascendc_skills.npu.enums import CMPMODE
from ascendc_skills.npu.findings import require
from ascendc_skills.npu.ops.choose import COMPARISONS
from ascendc_skills.npu.reg.enums import MaskPattern
from ascendc_skills.npu.reg.registers import MaskReg, RegTensor, issue


@lru_cache(maxsize=1024)
def first_lanes(size: int, count: int, step: int = 1) -> Array:
    bits = np.zeros(REPEAT, bool)
    bits[: count * size : step * size] = True
    return bits


def set_lanes(dst: MaskReg, lanes: Array, undefined: Array | bool, *sources: RegTensor | MaskReg) -> None:
    bits = np.zeros(REPEAT, bool)
    bits[:: REPEAT // lanes.size] = lanes
    RegTensor(bool, dst.cell).assign(bits, np.repeat(undefined, REPEAT // np.size(undefined)), sources)


def _set(dst: MaskReg, bits: Array) -> None:
    dst.cell.data, dst.cell.undefined = bits, None


@api
def create_mask(
    core: Core, dtype: DTypeLike, pattern: MaskPattern = MaskPattern.ALL, dst: MaskReg | None = None
) -> MaskReg:
    size, name, dst = np.dtype(dtype).itemsize, MaskPattern(pattern).name, dst or MaskReg()
    lanes = REPEAT // size
    count = int(name[2:]) if name.startswith("VL") else {"ALLF": 0, "H": lanes // 2, "Q": lanes // 4}.get(name, lanes)
    issue(
        core,
        "Reg::CreateMask",
        _set,
        dst,
        first_lanes(size, count, {"M3": 3, "M4": 4}.get(name, 1)),
        detail=(size, name),
    )
    return dst


@api
def update_mask(core: Core, dtype: DTypeLike, remaining: int, dst: MaskReg | None = None) -> tuple[MaskReg, int]:
    """The mask of the first `remaining` lanes, and what then remains. C++ lowers its argument in place."""
    require("the count of UpdateMask", remaining, 0, 2**32 - 1)
    size, dst = np.dtype(dtype).itemsize, dst or MaskReg()
    count = min(remaining, REPEAT // size)
    issue(core, "Reg::UpdateMask", _set, dst, first_lanes(size, count), detail=(size, count))
    return dst, remaining - count


def _compare(function: Callable[[Any, Any], Array], dst: MaskReg, a: RegTensor, b: Any, mask: MaskReg) -> None:
    size, sources = a.dtype.itemsize, [a, b] if isinstance(b, RegTensor) else [a]
    active, undefined = mask.lanes(size), a.undefined() | sources[-1].undefined()
    lanes = function(a.values(), b.values() if isinstance(b, RegTensor) else b) & active
    set_lanes(dst, lanes, undefined & active | mask.undefined(size), *sources, mask)


@api
def compare(core: Core, mode: CMPMODE, dst: MaskReg, a: RegTensor, b: RegTensor, mask: MaskReg) -> None:
    issue(core, "Reg::Compare", _compare, COMPARISONS[mode], dst, a, b, mask, detail=CMPMODE(mode).name)


@api
def compares(core: Core, mode: CMPMODE, dst: MaskReg, a: RegTensor, scalar: Any, mask: MaskReg) -> None:
    scalar = as_scalar(scalar, a.dtype)
    issue(
        core,
        "Reg::Compares",
        _compare,
        COMPARISONS[mode],
        dst,
        a,
        scalar,
        mask,
        detail=(CMPMODE(mode).name, repr(scalar)),
    )
