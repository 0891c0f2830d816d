// y = max(x, 0), where the cores take the tiles in turn. Chips 2201 and 3510.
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
        const uint32_t count = length - offset < tile ? length - offset : tile;
        const DataCopyExtParams exact{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        LocalTensor<float> xTile = xQueue.AllocTensor<float>();
        DataCopyPad(xTile, xGm[offset], exact, DataCopyPadExtParams<float>{false, 0, 0, 0});
        xQueue.EnQue(xTile);
        xTile = xQueue.DeQue<float>();
        LocalTensor<float> yTile = yQueue.AllocTensor<float>();
        Maxs(yTile, xTile, 0.0f, count);
        xQueue.FreeTensor(xTile);
        yQueue.EnQue(yTile);
        yTile = yQueue.DeQue<float>();
        DataCopyPad(yGm[offset], yTile, exact);
        yQueue.FreeTensor(yTile);
    }
    // endregion: loop
}
