// The copy that rearranges a tile on its way into UB. Chip 3510.
#pragma once
#include "tiles.h"

// region: load
// Up to five loops, outermost first here. NDDMA wants the innermost at index 0, and strides in elements.
template <typename T>
__aicore__ inline void LoadPermuted(const LocalTensor<T>& ub, const GlobalTensor<T>& gm, const Axes& extents,
                                    const Axes& gmStrides, const Axes& ubStrides)
{
    NdDmaParams<T, NDDMA_LOOPS> params{};
    for (int loop = 0; loop < NDDMA_LOOPS; ++loop) {
        const int axis = extents.rank - 1 - loop;
        params.loopInfo.loopSize[loop] = axis < 0 ? 1 : extents[axis];
        params.loopInfo.loopSrcStride[loop] = axis < 0 ? 0 : gmStrides[axis];
        params.loopInfo.loopDstStride[loop] = axis < 0 ? 0 : ubStrides[axis];
    }
    DataCopy<T, NDDMA_LOOPS>(ub, gm, params);
}
// endregion: load

// What CUT_ONCE and CUT_TWICE share.
template <typename T>
struct CutTiles {
    Grid grid;
    int inCut, outCut; // input axes of the expanded shape
    int rowFrom;       // the output cut's position
    GlobalTensor<T> xGm, yGm;
    PassQueue queue;

    __aicore__ inline CutTiles(TPipe& pipe, GM_ADDR x, GM_ADDR y, const TransposeOpTilingData& tiling)
        : grid({tiling.expandedInputShape, NDDMA_LOOPS}, {tiling.expandedPerm, NDDMA_LOOPS},
               {tiling.inUbMainSrcShape, NDDMA_LOOPS}),
          xGm(InGm<T>(x)), yGm(InGm<T>(y))
    {
        inCut = tiling.inCutIndex + NDDMA_LOOPS - tiling.permSize;
        rowFrom = tiling.outCutIndex + NDDMA_LOOPS - tiling.permSize;
        outCut = grid.perm[rowFrom];
        pipe.InitBuffer(queue, 1, tiling.ubSize);
        NdDmaDci();
    }

    // region: move
    __aicore__ inline void Move(const Axes& digits, const int64_t* srcShape)
    {
        const Axes corner = grid.Corner(digits), extents(srcShape, NDDMA_LOOPS);
        // In UB the tile is in output order, and each output row is padded to 32 B.
        const Axes outExtents = Permuted(extents, grid.perm), ubStrides = Strides(outExtents, rowFrom, PER_BLOCK<T>);

        LocalTensor<T> tile = queue.template AllocTensor<T>();
        LoadPermuted(tile, xGm[Dot(corner, grid.xStrides)], extents, grid.xStrides, Unpermuted(ubStrides, grid.perm));
        queue.EnQue(tile);

        tile = queue.template DeQue<T>();
        const Axes yStrides = Permuted(grid.yStrides, grid.perm);
        CopyRows<false>(yGm[Dot(corner, grid.yStrides)], tile, outExtents, rowFrom, yStrides, ubStrides);
        queue.FreeTensor(tile);
    }
    // endregion: move
};
