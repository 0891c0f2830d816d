"""Permutations (1, 0) and (0, 2, 1) with TransDataTo5HD."""

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import Case, Check, Mistake
from ascendc_skills.checking.gain import gain_claims
from ascendc_skills.npu import TPosition
from ascendc_skills.plan.transpose import Strategy
from ascendc_skills.plan.transpose.structs import (
    CoreSplitPara,
    Transpose021UbSplitPara,
    Transpose021VCONVTilingData,
    TransposeVCONVTilingData,
    UbSplitPara,
)

from ._tiles import Axes, copy_rows, per_block
from ._transposes import cases, same_layout, tensor
from .transpose_any_perm import transpose_any_perm


def turn(dst: ac.LocalTensor, src: ac.LocalTensor, rows: int, cols: int, dst_pitch: int, src_pitch: int) -> None:
    size, piece_cols = src.dtype.itemsize, per_block(src.dtype)
    piece_rows, quarters, split = max(piece_cols, 16), 4 if size == 1 else 1, 2 if size == 4 else 1
    high, wide = ac.ceil_div(rows, piece_rows), ac.ceil_div(cols, piece_cols)
    down, repeats, steps = high > wide, max(high, wide), (0, 0)
    if repeats > 1:
        steps = (piece_rows // piece_cols, piece_rows * src_pitch // piece_cols) if down else (dst_pitch, 1)
    for piece in range(min(high, wide)):
        row, col = (0, piece * piece_cols) if down else (piece * piece_rows, 0)
        for quarter in range(quarters):
            dst_high, src_high = divmod(quarter, 2)
            src_list = [src[(row + 16 * dst_high + i) * src_pitch + col :] for i in range(16)]
            first = (col + 16 * src_high) * dst_pitch + row
            dst_list = [dst[first + i // split * dst_pitch + i % split * piece_cols :] for i in range(16)]
            params = ac.TransDataTo5HDParams(bool(dst_high), bool(src_high), repeats, *steps)
            ac.trans_data_to_5hd(dst_list, src_list, params)


class Matrices:
    def __init__(self, dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, shape: Axes, tile: Axes, buffer_bytes: int) -> None:
        self.dtype, self.x_gm, self.y_gm = dtype, ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
        (self.rows, self.cols), (self.height, self.width), pipe = shape, tile, ac.TPipe()
        self.x_queue, self.y_queue = ac.TQue(TPosition.VECIN, 1), ac.TQue(TPosition.VECOUT, 1)
        pipe.init_buffer(self.x_queue, 2, buffer_bytes)
        pipe.init_buffer(self.y_queue, 2, buffer_bytes)

    def transpose(self, matrix: int, down: range, across: range) -> None:
        for row in down[:: self.height]:
            for col in across[:: self.width]:
                high, wide = min(self.height, down.stop - row), min(self.width, across.stop - col)
                self.tile(matrix * self.rows * self.cols, row, col, high, wide)

    def tile(self, start: int, row: int, col: int, high: int, wide: int) -> None:
        block = per_block(self.dtype)
        x_pitch, y_pitch = (self.width // block | 1) * block, (self.height // block | 1) * block

        x_tile = self.x_queue.alloc_tensor(self.dtype)
        copy_rows(True, self.x_gm[start + row * self.cols + col :], x_tile, (high, wide), 1, [self.cols], [x_pitch])
        self.x_queue.en_que(x_tile)

        x_tile = self.x_queue.de_que(self.dtype)
        y_tile = self.y_queue.alloc_tensor(self.dtype)
        turn(y_tile, x_tile, high, wide, y_pitch, x_pitch)
        self.y_queue.en_que(y_tile)
        self.x_queue.free_tensor(x_tile)

        y_tile = self.y_queue.de_que(self.dtype)
        copy_rows(False, self.y_gm[start + col * self.rows + row :], y_tile, (wide, high), 1, [self.rows], [y_pitch])
        self.y_queue.free_tensor(y_tile)


def part(length: int, each: int, is_divided: bool) -> range:
    begin = ac.get_block_idx() * each if is_divided else 0
    return range(begin, min(begin + each, length))


def transpose_vconv(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: TransposeVCONVTilingData) -> None:
    tile = tiling.r_ub_split_para.MainCoreUbFactor, tiling.c_ub_split_para.MainCoreUbFactor
    matrices = Matrices(dtype, x, y, (tiling.RLen, tiling.CLen), tile, tiling.AvailableUbSize)
    down = part(tiling.RLen, tiling.r_split_para.BlockFactor, tiling.IsRSplit)
    matrices.transpose(0, down, part(tiling.CLen, tiling.c_split_para.BlockFactor, not tiling.IsRSplit))


def transpose_vconv_021(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: Transpose021VCONVTilingData) -> None:
    tile = tiling.r_ub_split_para.UbFactor, tiling.c_ub_split_para.UbFactor
    matrices = Matrices(dtype, x, y, (tiling.HLen, tiling.WLen), tile, tiling.AvailableUbSize)
    for matrix in part(tiling.NLen, tiling.NPerCore, not tiling.UseHSplit):
        matrices.transpose(matrix, part(tiling.HLen, tiling.HPerCore, tiling.UseHSplit), range(tiling.WLen))


def case(chip: ac.Chip, rng: np.random.Generator, **shape: int | str) -> Case:
    make = (
        cases(Strategy.VCONV, transpose_vconv)
        if shape["perm"] == "10"
        else cases(Strategy.VCONV_021, transpose_vconv_021)
    )
    return make(chip, rng, **shape)


def rivals(chip: ac.Chip, rng: np.random.Generator) -> dict[str, Case]:
    shape = tensor("256x256", "10", 2, cores=1, ub=0)
    gathered = cases(Strategy.ANY_PERM, transpose_any_perm)(chip, rng, **shape)
    return {"Gather": gathered, "TransDataTo5HD": case(chip, rng, **shape)}


check = Check(
    case,
    [
        tensor("16x16", "10", 2),
        tensor("70x9", "10", 2, cores=1, ub=16384),  # the repeats run down
        tensor("35x70", "10", 1, ub=16384),
        tensor("19x75", "10", 4, cores=1, ub=8192),  # and across
        tensor("3x17x18", "021", 4, ub=16384),  # the cores divide N
        tensor("2x37x5", "021", 4, cores=6, ub=8192),  # and H
    ],
    full=[tensor("2000x2001", "10", 2, cores=0, ub=0), tensor("50x76x306", "021", 1, cores=0, ub=0)],
    builds=[
        same_layout(
            CoreSplitPara, UbSplitPara, TransposeVCONVTilingData, Transpose021UbSplitPara, Transpose021VCONVTilingData
        )
    ],
    claims=gain_claims(rivals, at_least=1.5, chips=[2201]),
    mistakes=[
        Mistake(
            "strides-with-one-repeat", "out-of-bounds", {"if repeats > 1:": "if True:"}, shape=tensor("16x16", "10", 2)
        ),
        Mistake(
            "floats-listed-as-halves",
            "out-of-bounds",
            {"2 if size == 4 else 1": "1"},
            shape=tensor("16x8", "10", 4, ub=4096),
        ),
        Mistake(
            "bytes-in-one-call",
            "undefined-result",
            {"4 if size == 1 else 1": "1"},
            shape=tensor("35x70", "10", 1, ub=16384),
        ),
    ],
)
