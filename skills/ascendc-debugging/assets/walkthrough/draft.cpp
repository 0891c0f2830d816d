// A first draft of relu.cpp, which is wrong on purpose: it takes every tile to be full.
#include "kernel_operator.h"

using namespace AscendC;

__global__ __vector__ void relu(GM_ADDR x, GM_ADDR y, uint32_t length, uint32_t tile)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x), length);
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y), length);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    pipe.InitBuffer(xQueue, 2, tile * sizeof(float));
    pipe.InitBuffer(yQueue, 2, tile * sizeof(float));

    // region: loop
    for (uint64_t offset = GetBlockIdx() * tile; offset < length; offset += GetBlockNum() * tile) {
        LocalTensor<float> xTile = xQueue.AllocTensor<float>();
        DataCopy(xTile, xGm[offset], tile);
        xQueue.EnQue(xTile);
        xTile = xQueue.DeQue<float>();
        LocalTensor<float> yTile = yQueue.AllocTensor<float>();
        Maxs(yTile, xTile, 0.0f, tile);
        xQueue.FreeTensor(xTile);
        yQueue.EnQue(yTile);
        yTile = yQueue.DeQue<float>();
        DataCopy(yGm[offset], yTile, tile);
        yQueue.FreeTensor(yTile);
    }
    // endregion: loop
}
