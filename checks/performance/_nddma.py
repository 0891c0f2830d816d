"""The counterpart of transpose/nddma.h."""

from ascendc_skills import npu as ac
from ascendc_skills.plan.transpose.job import NDDMA_LOOPS
from ascendc_skills.plan.transpose.structs import TransposeOpTilingData

from ._tiles import Axes, Grid, copy_rows, dot, pass_queue, per_block, permuted, strides, unpermuted


def load_permuted(ub: ac.LocalTensor, gm: ac.GlobalTensor, extents: Axes, gm_strides: Axes, ub_strides: Axes) -> None:
    def loops(values: Axes, unused: int) -> tuple[int, ...]:
        return (*reversed(values), *[unused] * (NDDMA_LOOPS - len(values)))

    info = ac.NdDmaLoopInfo(loops(gm_strides, 0), loops(ub_strides, 0), loops(extents, 1))
    ac.data_copy_nd(ub, gm, ac.NdDmaParams(info))


class CutTiles:
    def __init__(
        self, dtype: ac.DType, pipe: ac.TPipe, x: ac.GmAddr, y: ac.GmAddr, tiling: TransposeOpTilingData
    ) -> None:
        self.dtype, self.x_gm, self.y_gm = dtype, ac.GlobalTensor(x, dtype), ac.GlobalTensor(y, dtype)
        self.grid = Grid(tiling.expanded_input_shape, tiling.expanded_perm, tiling.in_ub_main_src_shape)
        self.in_cut = tiling.in_cut_index + NDDMA_LOOPS - tiling.perm_size
        self.row_from = tiling.out_cut_index + NDDMA_LOOPS - tiling.perm_size
        self.out_cut = self.grid.perm[self.row_from]
        self.queue = pass_queue()
        pipe.init_buffer(self.queue, 1, tiling.ub_size)
        ac.nd_dma_dci()

    def move(self, digits: Axes, extents: Axes) -> None:
        grid, queue, corner = self.grid, self.queue, self.grid.corner(digits)
        out_extents = permuted(extents, grid.perm)
        ub_strides = strides(out_extents, self.row_from, per_block(self.dtype))

        tile = queue.alloc_tensor(self.dtype)
        source = self.x_gm[dot(corner, grid.x_strides) :]
        load_permuted(tile, source, extents, grid.x_strides, unpermuted(ub_strides, grid.perm))
        queue.en_que(tile)

        tile = queue.de_que(self.dtype)
        y_strides = permuted(grid.y_strides, grid.perm)
        target = self.y_gm[dot(corner, grid.y_strides) :]
        copy_rows(False, target, tile, out_extents, self.row_from, y_strides, ub_strides)
        queue.free_tensor(tile)
