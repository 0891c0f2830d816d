"""SMALL_SHAPE in a plain form, without SIMT: each core writes one contiguous share of the output."""

from math import prod

from ascendc_skills import npu as ac
from ascendc_skills.checking import Check, Mistake
from ascendc_skills.plan.transpose import Strategy
from ascendc_skills.plan.transpose.job import NDDMA_LOOPS
from ascendc_skills.plan.transpose.structs import TransposeOpTilingData

from ._nddma import load_permuted
from ._tiles import decode, dot, exactly, pass_queue, permuted, strides
from ._transposes import cases, tensor


def transpose_small_shape(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: TransposeOpTilingData) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
    rank = tiling.perm_size
    shape = tiling.output_shape[:rank]
    x_strides, y_strides = permuted(tiling.base_in_shape, tiling.perm[:rank]), strides(shape)
    pipe, queue = ac.TPipe(), pass_queue()
    pipe.init_buffer(queue, 1, tiling.ub_size)
    ac.nd_dma_dci()

    offset, index = ac.get_block_idx() * tiling.blk_factor, [0] * rank
    end = min(offset + tiling.blk_factor, prod(shape))
    while offset < end:
        decode(offset, shape, index)
        cut = max(rank - NDDMA_LOOPS, 0)
        while offset % y_strides[cut] or y_strides[cut] > end - offset:
            cut += 1
        extents = [min(shape[cut] - index[cut], (end - offset) // y_strides[cut]), *shape[cut + 1 :]]

        tile = queue.alloc_tensor(dtype)
        load_permuted(tile, x_gm[dot(index, x_strides) :], extents, x_strides[cut:], y_strides[cut:])
        queue.en_que(tile)

        tile = queue.de_que(dtype)
        ac.data_copy_pad(y_gm[offset:], tile, exactly(dtype, prod(extents)))
        queue.free_tensor(tile)
        offset += prod(extents)


check = Check(
    cases(Strategy.SMALL_SHAPE, transpose_small_shape),
    [
        tensor("2x3", "10", 4),
        tensor("8x8", "10", 4),
        tensor("5x7x9", "201", 1, cores=3),
        tensor("3x4x5x7", "3102", 4, cores=4),
        tensor("2x3x2x2x3x2x2x2", "75316420", 1, cores=3),
    ],
    full=[tensor("2x8x2x6x7x9x2x4", "75410362", 4, cores=0, ub=0), tensor("11x14x96", "210", 8, cores=0, ub=0)],
    chips=[3510],
    mistakes=[
        Mistake(
            "inverse-perm",
            "wrong-result",
            {"tiling.perm[:rank])": "[*map(tiling.perm.index, range(rank))])"},
            shape=tensor("3x3x3x3", "1302", 4),
        ),
        Mistake(
            "box-passes-its-axis",
            "out-of-bounds",
            {"min(shape[cut] - index[cut], (end - offset) // y_strides[cut])": "(end - offset) // y_strides[cut]"},
            shape=tensor("5x7x9", "210", 1, cores=3),
        ),
    ],
)
