// y = x + 1, one tile at a time: the stand-in for real work in the recipes about splitting it.
#pragma once
#include "kernel_operator.h"

template <typename T>
class AddOne {
public:
    // Takes four buffers of `tile` elements: an input and an output, of two slots each.
    __aicore__ inline AddOne(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y, uint32_t tile) : tile(tile)
    {
        xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        pipe.InitBuffer(xQueue, 2, tile * sizeof(T));
        pipe.InitBuffer(yQueue, 2, tile * sizeof(T));
    }

    // region: tile
    // `count` elements from `offset` on. Neither needs to be a multiple of 32 B.
    __aicore__ inline void Tile(uint64_t offset, uint32_t count)
    {
        using namespace AscendC;
        const DataCopyExtParams exact{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        LocalTensor<T> xTile = xQueue.AllocTensor<T>();
        DataCopyPad(xTile, xGm[offset], exact, DataCopyPadExtParams<T>{false, 0, 0, 0});
        xQueue.EnQue(xTile);

        xTile = xQueue.DeQue<T>();
        LocalTensor<T> yTile = yQueue.AllocTensor<T>();
        Adds(yTile, xTile, static_cast<T>(1), count);
        yQueue.EnQue(yTile);
        xQueue.FreeTensor(xTile);

        yTile = yQueue.DeQue<T>();
        DataCopyPad(yGm[offset], yTile, exact);
        yQueue.FreeTensor(yTile);
    }
    // endregion: tile

    // Elements [begin, end), or none if `begin` is not below `end`.
    __aicore__ inline void Range(uint64_t begin, uint64_t end)
    {
        for (uint64_t offset = begin; offset < end; offset += tile) {
            Tile(offset, end - offset < tile ? end - offset : tile);
        }
    }

private:
    AscendC::GlobalTensor<T> xGm, yGm;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> yQueue;
    uint32_t tile;
};
