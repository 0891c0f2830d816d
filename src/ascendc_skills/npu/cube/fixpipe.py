"""Fixpipe: from L0C to GM, to L1, or on 3510 to the UB of the cube core's vector cores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascendc_skills.chips import BLOCK, ceil_div
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.cube.load import require_in
from ascendc_skills.npu.cube.params import ROWS, CO2Layout, FixpipeParamsV220, QuantMode_t
from ascendc_skills.npu.cube.unit_flags import CubeInstruction
from ascendc_skills.npu.dtypes import Array, bfloat16, float32, half
from ascendc_skills.npu.enums import Hardware, Pipe
from ascendc_skills.npu.findings import Fault, NotModelled, require
from ascendc_skills.npu.memory import Span
from ascendc_skills.npu.ops.copies import to_gm
from ascendc_skills.npu.ops.tensors import LocalTensor, Tensor
from ascendc_skills.npu.params import check_widths, u8, u16, u32, u64
from ascendc_skills.npu.pattern import grid

_ROW = ROWS * 4  # bytes in one row of a fractal of L0C
_CASTS = {QuantMode_t.F322F16: (float32, half), QuantMode_t.F322BF16: (float32, bfloat16)}
_SPLIT_M, _SPLIT_N = 1, 2


class FixpipeConfig(NamedTuple):
    format: CO2Layout = CO2Layout.ROW_MAJOR
    is_to_ub: bool = False


class FixpipeParamsArch3510(NamedTuple):
    """As FixpipeParamsV220, but `dst_stride` is always elements. `m_size` and `n_size` are those of the whole tile."""

    n_size: u16 = 0
    m_size: u16 = 0
    src_stride: u16 = 0
    dst_stride: u32 = 0
    relu_en: bool = False
    quant_pre: QuantMode_t = QuantMode_t.NoQuant
    deq_scalar: u64 = 0
    nd_num: u16 = 1  # these three are `params` in C++
    src_nd_stride: u16 = 0  # in 64 B
    dst_nd_stride: u32 = 0
    unit_flag: u8 = 0
    is_channel_split: bool = False
    dual_dst_ctl: u8 = 0  # 1: half of the rows to each vector core; 2: half of the columns
    sub_block_id: bool = False  # otherwise, the vector core that gets it all


CFG_ROW_MAJOR, CFG_NZ = FixpipeConfig(CO2Layout.ROW_MAJOR), FixpipeConfig(CO2Layout.NZ)
Params = FixpipeParamsV220 | FixpipeParamsArch3510


def _check(core: Core, dst: Tensor, src: LocalTensor, params: Params, config: FixpipeConfig) -> None:
    require_in("Fixpipe", "source", src, "L0C")
    require_in("Fixpipe", "destination", dst, "GM", "L1", "UB")
    check_widths(params, core.chip.arch)
    require("nSize", params.n_size, 0, 4095)
    require("dstStride", params.dst_stride, 1 if params.n_size and params.m_size else 0, 2**32 - 1)
    if (to_ub := dst.buffer.memory.kind == "UB") or isinstance(params, FixpipeParamsArch3510):
        core.need_3510("Fixpipe to UB" if to_ub else "FixpipeParamsArch3510", "store to GM with FixpipeParamsV220")
    if to_ub != config.is_to_ub:
        raise Fault("bad-parameter", f"Fixpipe to {dst.buffer.memory.kind} needs a config whose isToUB is {to_ub}")
    if params.is_channel_split or config.format == CO2Layout.COLUMN_MAJOR:
        raise NotModelled("Fixpipe with isChannelSplit" if params.is_channel_split else "Fixpipe to COLUMN_MAJOR")
    if (src.dtype, dst.dtype) != _CASTS.get(params.quant_pre, (src.dtype, src.dtype)):
        raise Fault(
            "bad-parameter",
            f"Fixpipe in {QuantMode_t(params.quant_pre).name} does not turn {src.dtype.name} into {dst.dtype.name}",
            fix="set quantPre to match: it is not derived from the types",
        )


def _receivers(core: Core, params: Params) -> tuple[Sequence[Core], int]:
    """The vector cores that get a part of a tile, and how it is split."""
    split, single = params[-2:] if isinstance(params, FixpipeParamsArch3510) else (0, 0)
    require("dualDstCtl", split, 0, _SPLIT_N)
    vectors = core.launch.groups[core.group][1:]
    if len(vectors) < (2 if split or single else 1):
        raise Fault("bad-parameter", "Fixpipe writes to a vector core that this launch lacks", fix="use __mix__(1, 2)")
    if split and (params.relu_en or params.quant_pre):
        raise Fault("bad-parameter", "Fixpipe to two vector cores allows no ReLU and no conversion")
    name, size = ("mSize", params.m_size) if split == _SPLIT_M else ("nSize", params.n_size)
    if split and size % 2:
        raise Fault(
            "bad-parameter",
            f"Fixpipe cannot split {name} = {size} between two vector cores",
            fix="round it up to even, and let the second vector core ignore the extra row or column",
        )
    return vectors if split else [vectors[single]], split


def _written(dst: Tensor, params: Params, layout: CO2Layout, rows: int, columns: int) -> Span:
    item, on_chip = dst.dtype.itemsize, dst.buffer.memory.kind != "GM"
    if layout == CO2Layout.NZ:
        if columns % ROWS:
            raise Fault("bad-parameter", f"Fixpipe writes {columns} columns in Nz; it takes multiples of {ROWS}")
        stride = params.dst_stride * (BLOCK if isinstance(params, FixpipeParamsV220) else item)
        return dst.span(grid(ROWS * item, (1, columns // ROWS, rows), (0, stride, ROWS * item)))
    if on_chip and (columns * item % BLOCK or params.dst_stride * item % BLOCK):
        raise Fault(
            "misaligned-address",
            f"Fixpipe writes rows of {columns * item} B, {params.dst_stride * item} B apart, into {dst.buffer}",
            why=f"on chip, both must be multiples of {BLOCK} B",
            fix="round nSize and dstStride up, and keep the extra columns out of the result",
        )
    strides = params.dst_nd_stride * item, params.dst_stride * item
    return dst.span(grid(columns * item, (params.nd_num, rows), strides), BLOCK if on_chip else 1)


def _in_ub_of(core: Core, span: Span) -> Span:
    """The same addresses in a vector core's UB."""
    buffer = core.memory(Hardware.UB).buffer(span.buffer.lo, span.buffer.hi, span.buffer.site, slot=span.buffer.slot)
    return Span(buffer, span.lo, span.pattern, span.dtype)


@api
def fixpipe(core: Core, dst: Tensor, src: LocalTensor, params: Params, config: FixpipeConfig = CFG_ROW_MAJOR) -> None:
    """`Fixpipe<T, U, config>(dst, src, params)`."""
    _check(core, dst, src, params, config)
    n, m, nz = params.n_size, params.m_size, config.format == CO2Layout.NZ
    count = 1 if nz else params.nd_num
    if not (core.is_cube and m and n and count):
        return
    matrix_stride = params.src_nd_stride * _ROW * (ROWS if isinstance(params, FixpipeParamsV220) else 1)
    read = src.span(grid(_ROW, (count, ceil_div(n, ROWS), m), (matrix_stride, params.src_stride * _ROW, _ROW)), _ROW)
    receivers, split = _receivers(core, params) if config.is_to_ub else ((), 0)
    rows, columns = m // 2 if split == _SPLIT_M else m, n // 2 if split == _SPLIT_N else n
    written = _written(dst, params, config.format, rows, columns)
    targets = [_in_ub_of(receiver, written) for receiver in receivers] or [written]

    def parts(fractals: Array) -> list[Array]:
        matrices = fractals.swapaxes(1, 2).reshape(count, m, -1)[..., :n]
        halves = np.split(matrices, 2, split) if split else [matrices]
        return [part.reshape(1, rows, -1, ROWS).swapaxes(1, 2) if nz else part for part in halves]

    def effect(_: None, defined: bool) -> None:
        values = np.maximum(read.load(), 0) if params.relu_en else read.load()
        for target, part in zip(targets, parts(values), strict=True):
            target.store(part)
        for target, part in zip(targets, () if defined else parts(read.undefined()), strict=False):
            target.set_undefined(part)

    detail = int(params.quant_pre), bool(params.relu_en), params.unit_flag
    if dst.buffer.memory.kind == "GM":
        instruction = to_gm(core, CubeInstruction("Fixpipe", Pipe.FIX, targets, (read,), effect, detail))
    else:
        instruction = CubeInstruction("Fixpipe", Pipe.FIX, targets, (read,), effect, detail)
    core.issue(instruction.guard(core, read, params.unit_flag))
