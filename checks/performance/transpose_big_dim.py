"""BIG_DIM: NDDMA takes the five innermost output axes, and the tile's number the rest."""

from math import prod

from ascendc_skills import npu as ac
from ascendc_skills.checking import Check, Mistake
from ascendc_skills.plan.transpose import Strategy
from ascendc_skills.plan.transpose.job import NDDMA_LOOPS
from ascendc_skills.plan.transpose.structs import TransposeOpTilingData

from ._nddma import load_permuted
from ._tiles import Grid, decode, dot, exactly, pass_queue, permuted, share, unpermuted
from ._transposes import cases, planned, tensor


def transpose_big_dim(dtype: ac.DType, x: ac.GmAddr, y: ac.GmAddr, tiling: TransposeOpTilingData) -> None:
    x_gm, y_gm = ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
    rank, cut, loops = tiling.perm_size, tiling.out_cut_index, min(tiling.perm_size, NDDMA_LOOPS)
    perm, axes, ub_strides = tiling.perm[:rank], tiling.nddma_idx[:loops], tiling.base_nddma_shape[:loops]
    full = [*[1] * cut, tiling.out_ub_factor, *tiling.output_shape[cut + 1 : rank]]
    grid = Grid(tiling.input_shape[:rank], perm, unpermuted(full, perm))
    pipe, queue = ac.TPipe(), pass_queue()
    pipe.init_buffer(queue, 1, tiling.ub_size)
    ac.nd_dma_dci()

    digits = [0] * rank
    for number in share(tiling.blk_factor, tiling.blk_tail_factor):
        decode(number, grid.counts, digits)
        corner = grid.corner(digits)
        extents = grid.extents(corner)
        sizes, x_strides = permuted(extents, axes), permuted(tiling.base_in_shape, axes)
        tile = queue.alloc_tensor(dtype)
        load_permuted(tile, x_gm[dot(corner, grid.x_strides) :], sizes, x_strides, ub_strides)
        queue.en_que(tile)

        tile = queue.de_que(dtype)
        ac.data_copy_pad(y_gm[dot(corner, grid.y_strides) :], tile, exactly(dtype, prod(extents)))
        queue.free_tensor(tile)


def worked_choices() -> str:
    chip = ac.CHIPS[3510]
    gathered, cut = (
        planned(chip, None, "9x19x10x12x4x25", "135204", 2),
        planned(chip, None, "39x17x11x4x6x6", "351402", 4),
    )
    position, outer = cut.tiled.tiling.out_cut_index, cut.tiled.tiling.output_shape
    assert (gathered.strategy, cut.strategy, position) == (Strategy.GATHER, Strategy.BIG_DIM, 2)
    return (
        f"{list(gathered.job.shape)} float16, perm {gathered.job.perm}: {gathered.strategy.name}\n"
        f"{list(cut.job.shape)} float32, perm {cut.job.perm}: {cut.strategy.name}, cut at position {position} of "
        f"{list(outer[: cut.job.rank])},\n  where the axes further out make {prod(outer[:position])} for "
        f"{chip.vector_cores} cores; a factor of {cut.tiled.tiling.out_ub_factor} gives {cut.tiled.tiles} tiles"
    )


check = Check(
    cases(Strategy.BIG_DIM, transpose_big_dim),
    [
        tensor("2x3x2x3x2x3", "531420", 1),  # the cores end the search
        tensor("3x2x3x2x3x2x2x2", "64207531", 1),  # NDDMA's loops do
        tensor("3x2x11x2x7x3", "135204", 4, ub=512),  # UB does
        tensor("300x2x2x2x2x2", "543210", 4, ub=1024),
    ],
    full=[
        tensor("39x17x11x4x6x6", "351402", 4, cores=0, ub=0),
        tensor("6x8x7x7x4x2x8x6", "03461725", 8, cores=0, ub=0),
    ],
    chips=[3510],
    claims=[worked_choices],
    mistakes=[
        Mistake(
            "no-tail",
            "out-of-bounds",
            {"grid.extents(corner)": "grid.tile"},
            shape=tensor("300x2x2x2x2x2", "543210", 4, cores=1, ub=1024),
        ),
        Mistake(
            "strides-in-another-order",
            "wrong-result",
            {"tiling.base_nddma_shape[:loops]": "sorted(tiling.base_nddma_shape)"},
            shape=tensor("2x2x2x2x2x2x2x2", "64207531", 1),
        ),
    ],
)
