// With key 1, y = x * factor; with key 2, y = x + factor. Each core's tile goes through the workspace on its way out.
#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"
using namespace AscendC;

#if ORIG_DTYPE_X == DT_FLOAT16
constexpr uint32_t ITEM = 2;
#else
constexpr uint32_t ITEM = 4;
#endif

extern "C" __global__ __aicore__ void scale(GM_ADDR input, GM_ADDR result, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GET_TILING_DATA(data, tiling);
    SetSysWorkspace(workspace);
    const uint32_t start = data.starts[GetBlockIdx()], count = data.tile_length;
    GlobalTensor<DTYPE_X> x, y, scratch;
    x.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(input) + start);
    y.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_Y*>(result) + start);
    scratch.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(GetUserWorkspace(workspace)) + start);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, count * ITEM);
    LocalTensor<DTYPE_X> tile = buffer.Get<DTYPE_X>();
    DataCopy(tile, x, count);
    PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(1)) {
        Muls(tile, tile, static_cast<DTYPE_X>(data.affine.factor), count);
    } else if (TILING_KEY_IS(2)) {
        Adds(tile, tile, static_cast<DTYPE_X>(data.affine.factor), count);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(scratch, tile, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(tile, scratch, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, tile, count);
}
