"""The tiling structs of assets/transpose/tiling_data.h. Each field is annotated with its C++ type, as a numpy dtype."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, get_type_hints

import numpy as np

from ascendc_skills.npu.params import camel_case
from ascendc_skills.plan.axes import Axes

flag = Annotated[bool, "?"]
i8 = Annotated[int, "i1"]
i32 = Annotated[int, "i4"]
i64 = Annotated[int, "i8"]
u32 = Annotated[int, "u4"]
u64 = Annotated[int, "u8"]
i8x6 = Annotated[Axes, "(6,)i1"]
i32x6 = Annotated[Axes, "(6,)i4"]
i64x5 = Annotated[Axes, "(5,)i8"]
i64x8 = Annotated[Axes, "(8,)i8"]


class TransposeOpTilingData(NamedTuple):
    """For TENSOR_MOVE, SMALL_SHAPE, N_LAST, CUT_ONCE, CUT_TWICE and BIG_DIM. Each leaves 0 in what it does not use."""

    perm_size: i64 = 0
    in_cut_index: i64 = 0
    out_cut_index: i64 = 0
    in_ub_factor: i64 = 0
    out_ub_factor: i64 = 0
    in_tail_factor: i64 = 0
    out_tail_factor: i64 = 0
    real_core_num: i64 = 0
    blk_factor: i64 = 0
    blk_tail_factor: i64 = 0
    ub_size: i64 = 0
    total_nddma_num: i64 = 0
    range_main_end: i64 = 0
    range_input_tail_start: i64 = 0
    range_input_tail_end: i64 = 0
    range_output_tail_start: i64 = 0
    range_output_tail_end: i64 = 0
    range_tail_start: i64 = 0
    range_tail_end: i64 = 0
    input_shape: i64x8 = (0,) * 8
    output_shape: i64x8 = (0,) * 8
    perm: i64x8 = (0,) * 8
    base_in_shape: i64x8 = (0,) * 8
    base_nddma_shape: i64x5 = (0,) * 5
    nddma_idx: i64x5 = (0,) * 5
    expanded_perm: i64x5 = (0,) * 5
    expanded_input_shape: i64x5 = (0,) * 5
    expanded_output_shape: i64x5 = (0,) * 5
    in_ub_main_src_shape: i64x5 = (0,) * 5
    in_ub_main_dst_shape: i64x5 = (0,) * 5
    in_ub_input_tail_src_shape: i64x5 = (0,) * 5
    in_ub_input_tail_dst_shape: i64x5 = (0,) * 5
    in_ub_output_tail_src_shape: i64x5 = (0,) * 5
    in_ub_output_tail_dst_shape: i64x5 = (0,) * 5
    in_ub_tail_src_shape: i64x5 = (0,) * 5
    in_ub_tail_dst_shape: i64x5 = (0,) * 5


class GatherTransposeTilingData(NamedTuple):
    tiling_key: u64
    data_tensor_size: u32
    index_tensor_size: u32
    used_core_cnt: u32
    blk_axes_cnt: i8
    blk_in_ub_cut_pos: i8
    blk_out_ub_cut_pos: i8
    ub_axes_cnt: i8
    in_ub_in_cut_pos: i8
    in_ub_out_cut_pos: i8
    out_ub_in_cut_pos: i8
    out_ub_out_cut_pos: i8
    blk_factor: i64
    blk_tail_factor: i64
    in_ub_cut_axis_size: i64
    out_ub_cut_axis_size: i64
    in_ub_cut_axis_factor: i32
    out_ub_cut_axis_factor: i32
    axis0_in_src_stride: i64
    axis1_in_src_stride: i64
    axis2_in_src_stride: i64
    axis0_out_dst_stride: i64
    axis1_out_dst_stride: i64
    axis2_out_dst_stride: i64
    blk_axes: i64x8
    blk_axes_in_a_offset: i64x8
    blk_axes_out_a_offset: i64x8
    in_ub_axes: i32x6
    out_ub_axes: i32x6
    ub_perm: i8x6


# The vendor spells the fields of the VCONV structs with a capital.
class CoreSplitPara(NamedTuple):
    AlignBlockFactor: i64
    BlockFactor: i64
    BlockCount: i64
    AlignBlockTailFactor: i64
    BlockTailFactor: i64


class UbSplitPara(NamedTuple):
    MainCoreUbAlignFactor: i64
    MainCoreUbFactor: i64
    MainCoreUbCount: i64
    MainCoreTailUbAlignFactor: i64
    MainCoreTailUbFactor: i64
    TailCoreUbAlignFactor: i64
    TailCoreUbFactor: i64
    TailCoreUbCount: i64
    TailCoreTailUbAlignFactor: i64
    TailCoreTailUbFactor: i64


class TransposeVCONVTilingData(NamedTuple):
    AvailableUbSize: i64
    UsedCoreNum: i64
    MainCoreLoopCount: i64
    TailCoreLoopCount: i64
    RLen: i64
    CLen: i64
    RAlignBlock: i64
    CAlignBlock: i64
    RAlignBlockElem: i64
    CAlignBlockElem: i64
    IsRSplit: flag
    IsRCSplit: flag
    r_split_para: CoreSplitPara
    c_split_para: CoreSplitPara
    r_ub_split_para: UbSplitPara
    c_ub_split_para: UbSplitPara


class Transpose021UbSplitPara(NamedTuple):
    UbAlignFactor: i64
    UbFactor: i64
    UbCount: i64
    UbTailAlignFactor: i64
    UbTailFactor: i64


class Transpose021VCONVTilingData(NamedTuple):
    AvailableUbSize: i64
    UsedCoreNum: i64
    NLen: i64
    HLen: i64
    WLen: i64
    HAlignBlockElem: i64
    WAlignBlockElem: i64
    NPerCore: i64
    NTailCore: i64
    UbLoopCount: i64
    UseRConv: flag
    UseHSplit: flag
    HPerCore: i64
    HTailCore: i64
    r_ub_split_para: Transpose021UbSplitPara
    c_ub_split_para: Transpose021UbSplitPara


class AnyPermTilingData(NamedTuple):
    """The vendor has no such struct."""

    perm_size: i64
    in_row_index: i64
    out_row_index: i64
    real_core_num: i64
    blk_factor: i64
    blk_tail_factor: i64
    in_elements: i64
    out_elements: i64
    input_shape: i64x8
    perm: i64x8
    tile_shape: i64x8


def filled(values: Sequence[int], length: int) -> Axes:
    """An array field: the values, then zeros."""
    return (*values, *(0,) * (length - len(values)))


def c_layout(struct: type) -> np.dtype[Any]:
    """The struct's size, and its fields' C++ names and offsets."""
    hints = get_type_hints(struct, include_extras=True)
    kinds = (c_layout(hint) if hasattr(hint, "_fields") else hint.__metadata__[0] for hint in hints.values())
    return np.dtype(list(zip(map(camel_case, hints), kinds, strict=True)), align=True)


def c_fields(tiling: Any) -> dict[str, Any]:
    """A filled struct under its C++ names."""
    items = tiling._asdict().items()
    return {camel_case(name): c_fields(value) if hasattr(value, "_fields") else value for name, value in items}
