"""The way in: from GM to L1 in Nz layout, and from L1 to L0A, L0B and the bias table."""

from collections.abc import Callable

import numpy as np

from ascendc_skills.chips import BLOCK, ceil_div
from ascendc_skills.npu.core import Core, api
from ascendc_skills.npu.cube.params import FRACTAL, ROWS, LoadData2DParams, LoadData2DParamsV2, Nd2NzParams
from ascendc_skills.npu.dtypes import UNSIGNED, Array, float32, support
from ascendc_skills.npu.enums import Pipe
from ascendc_skills.npu.findings import Fault, NotModelled, require
from ascendc_skills.npu.instruction import Effect, Instruction
from ascendc_skills.npu.memory import Span
from ascendc_skills.npu.ops.copies import OTHER_PATHS, move, whole_blocks
from ascendc_skills.npu.ops.lanes import require_dtype
from ascendc_skills.npu.ops.tensors import Tensor
from ascendc_skills.npu.params import DataCopyParams, check_widths
from ascendc_skills.npu.pattern import grid

_TYPES = support("i8 u8 i16 u16 f16 bf16 i32 u32 f32")
_BIAS_ALIGN = 64


def require_in(name: str, role: str, tensor: Tensor, *memories: str) -> None:
    if (kind := tensor.buffer.memory.kind) not in memories:
        raise Fault("bad-parameter", f"the {role} of {name} must lie in {' or '.join(memories)}, not in {kind}")


def _rearranged(dst: Span, src: Span, arrange: Callable[[Array], Array]) -> Effect:
    """A copy whose `arrange` moves the elements about, and may add zeros. It sees them as unsigned integers."""
    bits = UNSIGNED[dst.dtype.itemsize]

    def effect(_: None, defined: bool) -> None:
        arranged = arrange(src.load().view(bits))
        target = dst.load().view(bits)
        np.copyto(target.reshape(arranged.shape), arranged)
        if not defined:
            dst.set_undefined_bits(arrange(src.undefined_bits()).reshape(target.shape))

    return effect


@api
def data_copy_nd2nz(core: Core, dst: Tensor, src: Tensor, params: Nd2NzParams) -> None:
    """`DataCopy(dst, src, Nd2NzParams)`: each row is cut into 32 B pieces, the last filled up with zeros."""
    if (kinds := (src.buffer.memory.kind, dst.buffer.memory.kind)) != ("GM", "L1"):
        raise NotModelled(f"DataCopy with Nd2NzParams from {kinds[0]} to {kinds[1]}")
    check_widths(params, core.chip.arch)
    require_dtype(core, "DataCopy with Nd2NzParams", dst.dtype, _TYPES)
    count, rows, columns, src_matrix, src_row, c0_stride, row_stride, dst_matrix = params
    if not (core.is_cube and count and rows and columns):
        return
    item = dst.dtype.itemsize
    c0 = BLOCK // item
    pieces = ceil_div(columns, c0)
    require("ndNum", count, 0, 4095)
    require("nValue", rows, 0, 16384)
    require("dstNzC0Stride", c0_stride, int(pieces > 1), 16384, "blocks")
    require("dstNzNStride", row_stride, int(rows > 1), 16384, "blocks")
    read = src.span(grid(columns * item, (count, rows), (src_matrix * item, src_row * item)), 1)
    written = dst.span(grid(BLOCK, (count, pieces, rows), (dst_matrix * item, c0_stride * BLOCK, row_stride * BLOCK)))

    def arrange(matrices: Array) -> Array:
        if columns % c0:
            matrices, valid = np.zeros((count, rows, pieces * c0), matrices.dtype), matrices
            matrices[..., :columns] = valid
        return matrices.reshape(count, rows, pieces, c0).swapaxes(1, 2)

    core.issue(Instruction("DataCopy", Pipe.MTE2, (written,), (read,), _rearranged(written, read, arrange), "nd2nz"))


def _fractals(core: Core, dst: Tensor, params: LoadData2DParams) -> tuple[int, int, int]:
    """The first fractal read, and the strides of source and destination."""
    if params.addr_mode:
        raise NotModelled("LoadData with addrMode 1")
    if params.if_transpose and dst.dtype.itemsize != 2:
        raise Fault(
            "bad-parameter",
            f"LoadData with LoadData2DParams transposes only 16-bit elements, not {dst.dtype.name}",
            fix="use LoadDataWithTranspose, or LoadData2DParamsV2 on 3510",
        )
    first, pitch = params.start_index, params.dst_gap + 1
    if core.chip.register_based:  # there the call is translated into the newer form, and not faithfully
        into_a = dst.buffer.memory.kind == "L0A"
        first = 0 if params.if_transpose and not into_a else first * params.src_stride
        pitch = 1 if params.if_transpose and into_a else pitch
    return first, params.src_stride, pitch


def _load(core: Core, dst: Tensor, src: Tensor, params: LoadData2DParams | LoadData2DParamsV2) -> Instruction | None:
    if "GM" in (kinds := (src.buffer.memory.kind, dst.buffer.memory.kind)):
        raise NotModelled(f"LoadData from {kinds[0]} to {kinds[1]}")
    require_in("LoadData", "source", src, "L1")
    require_in("LoadData", "destination", dst, "L0A", "L0B")
    require_dtype(core, "LoadData", dst.dtype, _TYPES)
    check_widths(params, core.chip.arch)
    c0 = BLOCK // dst.dtype.itemsize
    if isinstance(params, LoadData2DParamsV2):
        core.need_3510("LoadData with LoadData2DParamsV2", "use LoadData2DParams, once for each row of fractals")
        high, wide, src_stride, dst_stride = params[2:6]
        require("mStep", high, 0, 255)
        require("kStep", wide, 0, 255)
        if src_stride < 0:
            raise NotModelled("LoadData with a negative srcStride")
        first = params.k_start_position * src_stride + params.m_start_position
    else:
        (first, src_stride, dst_stride), high, wide = _fractals(core, dst, params), 1, params.repeat_times
    if not (core.is_cube and high and wide):
        return None
    read = src[first * ROWS * c0 :].span(grid(high * FRACTAL, (wide,), (src_stride * FRACTAL,)))  # type: ignore[index]
    if not params.if_transpose:
        written = dst.span(grid(high * FRACTAL, (wide,), (dst_stride * FRACTAL,)), FRACTAL)
        return Instruction("LoadData", Pipe.MTE1, (written,), (read,), move(written, read))
    if high * ROWS % c0 or wide * c0 % ROWS:
        step = "mStep" if c0 > ROWS else "kStep"
        raise Fault("bad-parameter", f"to transpose {dst.dtype.name}, {step} must be even")
    # The newer form transposes the matrix as a whole; the older one, each fractal where it lies.
    whole, columns = isinstance(params, LoadData2DParamsV2), high * ROWS // c0
    pattern = grid(wide * c0 * BLOCK if whole else FRACTAL, (columns if whole else wide,), (dst_stride * FRACTAL,))
    written = dst.span(pattern, FRACTAL)

    def transpose(fractals: Array) -> Array:
        squares = fractals.reshape(wide, columns, c0, c0).transpose(1, 0, 3, 2)
        return squares if whole else squares[0]

    return Instruction("LoadData", Pipe.MTE1, (written,), (read,), _rearranged(written, read, transpose), "transposed")


@api
def load_data(core: Core, dst: Tensor, src: Tensor, params: LoadData2DParams | LoadData2DParamsV2) -> None:
    """Move whole fractals from L1 to L0A or L0B."""
    if instruction := core.prepare(_load, dst, src, params):
        core.issue(instruction)


def _copy_bias(core: Core, dst: Tensor, src: Tensor, extent: int | DataCopyParams) -> None:
    """The length and the destination's gap are in 64 B on 2201, and in 32 B on 3510. 16-bit floats widen."""
    require_dtype(core, "the bias in L1", src.dtype, support("f16 i32 f32", "bf16"))
    if dst.dtype != (wanted := src.dtype if src.dtype.itemsize == 4 else float32):
        raise Fault("bad-parameter", f"a bias of {src.dtype.name} is {wanted.name} in the bias table")
    unit = BLOCK if core.chip.register_based else _BIAS_ALIGN
    if not isinstance(extent, DataCopyParams):
        extent = DataCopyParams(1, whole_blocks(core, extent, src.dtype.itemsize, unit) // unit)
    check_widths(extent, core.chip.arch)
    count, size = extent.block_count, extent.block_len * unit
    widened = size * 4 // src.dtype.itemsize
    if widened % _BIAS_ALIGN:
        raise Fault("bad-parameter", f"the bias table takes multiples of {_BIAS_ALIGN} B, so blockLen must be even")
    if not (core.is_cube and count and size):
        return
    read = src.span(grid(size, (count,), (size + extent.src_stride * BLOCK,)))
    written = dst.span(grid(widened, (count,), (widened + extent.dst_stride * unit,)), _BIAS_ALIGN)

    def effect(_: None, defined: bool) -> None:
        written.store(read.load())
        if not defined:
            written.set_undefined(read.undefined())

    core.issue(Instruction("DataCopy", Pipe.MTE1, (written,), (read,), effect))


OTHER_PATHS["L1", "BIAS"] = _copy_bias
