"""The parameter structs and enumerations of the cube unit. A fractal is 16 rows of 32 B."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from ascendc_skills.npu.params import CONSTRUCTORS, Width, u8, u16, u32, u64

FRACTAL = 512  # bytes
ROWS = 16  # in a fractal; in L0C, its columns too

_i32 = Annotated[int, Width("int32_t")]
_u16_or_32 = Annotated[int, Width("uint16_t", on_3510="uint32_t")]
_u16_or_64 = Annotated[int, Width("uint16_t", on_3510="uint64_t")]


class CO2Layout(IntEnum):
    NZ = 0
    ROW_MAJOR = 1
    COLUMN_MAJOR = 2


class QuantMode_t(IntEnum):
    NoQuant = 0
    F322F16 = 1
    F322BF16 = 2


class Nd2NzParams(NamedTuple):
    """`n_value` rows of `d_value` elements. The C0 and N strides are in 32 B, and the others in elements."""

    nd_num: u16 = 0
    n_value: u16 = 0
    d_value: _u16_or_32 = 0
    src_nd_matrix_stride: _u16_or_64 = 0
    src_d_value: _u16_or_64 = 0
    dst_nz_c0_stride: u16 = 0
    dst_nz_n_stride: u16 = 0
    dst_nz_matrix_stride: _u16_or_32 = 0


class LoadData2DParams(NamedTuple):
    """All in fractals. The source's stride runs from start to start."""

    start_index: u16 = 0
    repeat_times: u8 = 0
    src_stride: u16 = 0
    sid: u8 = 0
    dst_gap: u16 = 0
    if_transpose: bool = False
    addr_mode: u8 = 0


class LoadData2DParamsV2(NamedTuple):
    """M is in 16 rows and K in 32 B. The strides are fractals from one 32 B column to the next."""

    m_start_position: u32 = 0
    k_start_position: u32 = 0
    m_step: u16 = 0
    k_step: u16 = 0
    src_stride: _i32 = 0
    dst_stride: u16 = 0
    if_transpose: bool = False
    sid: u8 = 0


class MmadParams(NamedTuple):
    m: u16 = 0
    n: u16 = 0
    k: u16 = 0
    unit_flag: u8 = 0
    cmatrix_source: bool = False  # start from the bias table, unless `cmatrix_init_val`
    cmatrix_init_val: bool = True  # start from zero
    disable_gemv: bool = False
    k_direction_align: bool = False


class FixpipeParamsV220(NamedTuple):
    """`src_stride` is L0C's padded rows. `dst_stride` is elements for ND output, and 32 B blocks for Nz."""

    n_size: u16 = 0
    m_size: u16 = 0
    src_stride: u16 = 0
    dst_stride: u32 = 0
    relu_en: bool = False
    quant_pre: QuantMode_t = QuantMode_t.NoQuant
    deq_scalar: u64 = 0
    nd_num: u16 = 1
    src_nd_stride: u16 = 0  # in 1024 B
    dst_nd_stride: u16 = 0
    unit_flag: u8 = 0
    is_channel_split: bool = False


CONSTRUCTORS[MmadParams] = [MmadParams._fields[:6]]
CONSTRUCTORS[FixpipeParamsV220] = [FixpipeParamsV220._fields[:count] for count in (5, 11, 12)]
