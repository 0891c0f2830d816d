"""Cast and its round modes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.dtypes import BY_SHORT_NAME, UNSIGNED, Array, DType, half, int32, is_float
from ascendc_skills.npu.enums import Pipe, RoundMode
from ascendc_skills.npu.findings import Fault, NotModelled
from ascendc_skills.npu.instruction import Instruction
from ascendc_skills.npu.ops.elementwise import ACROSS_REPEATS, lane_effect
from ascendc_skills.npu.ops.lanes import Extent, Layout, extent_of, overlap
from ascendc_skills.npu.ops.tensors import LocalTensor

_FIVE = "RINT FLOOR CEIL ROUND TRUNC"
# round modes: the conversions that take them
_BOTH = {
    "NONE": "i8>f16 u8>f16 i16>f32 f16>f32 bf16>f32 i32>i16 i32>i64 i64>i32 f32>f16",
    _FIVE: "i16>f16 f16>i8 f16>u8 f16>i16 f16>i32 bf16>i32 i32>f32 i64>f32 "
    "f32>i16 f32>f16 f32>bf16 f32>i32 f32>f32 f32>i64",
    "ODD": "f32>f16",
}
_ONLY = {
    2201: {"NONE": "i16>f16 f16>i8 f16>u8 i32>f32"},
    3510: {
        "NONE": "i8>i16 i8>i32 u8>u16 u8>u32 i16>u8 i16>i32 i16>u32 u16>u8 u16>u32 i32>u8 i32>u16 "
        "u32>u8 u32>i16 u32>u16",
        _FIVE: "f16>bf16 bf16>f16",
    },
}
_TO_WHOLE: dict[RoundMode, Callable[[Array], Any]] = {
    RoundMode.CAST_NONE: np.rint,
    RoundMode.CAST_RINT: np.rint,
    RoundMode.CAST_FLOOR: np.floor,
    RoundMode.CAST_CEIL: np.ceil,
    RoundMode.CAST_ROUND: lambda x: np.trunc(x + np.copysign(0.5, x)),
    RoundMode.CAST_TRUNC: np.trunc,
}


def round_modes(arch: int, src: DType, dst: DType) -> list[RoundMode]:
    """The modes in which a chip converts `src` to `dst`: none if it cannot."""
    return sorted(
        RoundMode[f"CAST_{mode}"]
        for modes, pairs in (*_BOTH.items(), *_ONLY[arch].items())
        if [src, dst] in [[BY_SHORT_NAME[name] for name in pair.split(">")] for pair in pairs.split()]
        for mode in modes.split()
    )


def convert(values: Array, dtype: DType, mode: RoundMode) -> Array:
    """Integers saturate, with NaN as 0. Floats overflow to infinity, unless the mode rounds towards zero."""
    if not is_float(dtype):
        limits = np.iinfo(dtype)
        exact = values.astype(np.longdouble if 8 in (dtype.itemsize, values.itemsize) else np.float64)
        whole: Array = np.clip(np.nan_to_num(_TO_WHOLE[mode](exact)), limits.min, limits.max)
        return whole.astype(dtype)
    if values.dtype == dtype:
        return np.asarray(_TO_WHOLE[mode](values.astype(np.float64)), dtype)
    nearest = values.astype(dtype)
    if mode in (RoundMode.CAST_NONE, RoundMode.CAST_RINT):
        return nearest

    def size(floats: Array) -> Any:
        return np.abs(floats.astype(np.float64))

    # Floats of one sign are ordered like their bits, so the two neighbours of a value are one step apart.
    exact = np.abs(values.astype(np.longdouble if values.itemsize == 8 else np.float64))
    bits = nearest.view(UNSIGNED[dtype.itemsize])
    inward = bits - (size(nearest) > exact)
    inexact = size(inward.view(dtype)) < exact
    outward = inward + inexact
    tie = exact - size(inward.view(dtype)) == size(outward.view(dtype)) - exact
    negative = np.signbit(nearest)
    rounded: Array = {
        RoundMode.CAST_FLOOR: np.where(negative, outward, inward),
        RoundMode.CAST_CEIL: np.where(negative, inward, outward),
        RoundMode.CAST_ROUND: np.where(tie, outward, bits),
        RoundMode.CAST_TRUNC: inward,
        RoundMode.CAST_ODD: inward | inexact,
    }[mode]
    return rounded.view(dtype)


def _build(
    core: Core, dst: LocalTensor, src: LocalTensor, mode: RoundMode, extent: tuple[Any, ...]
) -> Instruction | None:
    mode = RoundMode(mode)
    if (src.dtype, dst.dtype) == (int32, half):
        raise NotModelled("Cast from int32 to half with SetDeqScale")
    if mode not in (modes := round_modes(core.chip.arch, src.dtype, dst.dtype)):
        raise Fault(
            "unsupported-on-chip",
            f"{core.chip} has no Cast from {src.dtype.name} to {dst.dtype.name}"
            + (f" in {mode.name}" if modes else ""),
            fix=f"use one of {', '.join(each.name for each in modes)}"
            if modes
            else "go through half or float in two steps",
        )
    layout = Layout(core, (dst, src), Extent(*extent), any_width=True)
    if not layout.elements or core.is_cube:
        return None
    written, read = layout.spans
    if layout.reads_own_output("Cast", written, read):
        raise overlap("Cast", written, ACROSS_REPEATS)
    effect = lane_effect(partial(convert, dtype=dst.dtype, mode=mode), written, [read])
    return Instruction("Cast", Pipe.V, (written,), (read,), effect, mode.name)


@api
def cast(core: Core, dst: LocalTensor, src: LocalTensor, mode: RoundMode, *form: Any) -> None:
    """A repeat has as many lanes as the wider type fits, so the narrower side is contiguous at a smaller stride."""
    if instruction := core.prepare(_build, dst, src, mode, extent_of(core, form)):
        core.issue(instruction, ())
