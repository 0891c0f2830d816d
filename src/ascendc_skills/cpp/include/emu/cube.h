// The cube unit: copies to L1, loads to L0, Mmad and Fixpipe.
#pragma once

#include "copies.h"

using AscendC::QuantMode_t;

namespace AscendC {

using LoadData2dParams = LoadData2DParams;

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params, EMU_AT)
{
    emu::tell(at, "data_copy_nd2nz", dst, src, params);
}
// Into the bias table, which widens 16-bit floats.
template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params, EMU_AT)
{
    emu::tell(at, "data_copy", dst, src, params);
}

#define EMU_LOAD(Params)                                                                          \
    template <typename T>                                                                         \
    void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, EMU_AT) \
    {                                                                                             \
        emu::tell(at, "load_data", dst, src, params);                                             \
    }
EMU_LOAD(LoadData2DParams)
EMU_LOAD(LoadData2DParamsV2)
#undef EMU_LOAD

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& params, EMU_AT)
{
    emu::tell(at, "mmad", dst, a, b, params);
}
template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias,
          const MmadParams& params, EMU_AT)
{
    emu::tell(at, "mmad", dst, a, b, bias, params);
}

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB;
    constexpr FixpipeConfig(CO2Layout format, bool isToUB = false) : format(format), isToUB(isToUB) {}
    void pack_() const { emu::packAll("FixpipeConfig", format, isToUB); }
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct Nz2NdParams {
    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride)
    {}
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false, subBlockId = false, isChannelSplit = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    Nz2NdParams params;
    void pack_() const
    {
        emu::packAll("FixpipeParamsArch3510", nSize, mSize, srcStride, dstStride, reluEn, quantPre, deqScalar, params.ndNum,
                     params.srcNdStride, params.dstNdStride, unitFlag, isChannelSplit, dualDstCtl, subBlockId);
    }
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

#define EMU_FIXPIPE(Dst, Params)                                                             \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>           \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const Params& params, EMU_AT) \
    {                                                                                        \
        emu::tell(at, "fixpipe", dst, src, params, config);                                  \
    }
EMU_FIXPIPE(GlobalTensor, FixpipeParamsV220)
EMU_FIXPIPE(LocalTensor, FixpipeParamsV220)
EMU_FIXPIPE(GlobalTensor, FixpipeParamsArch3510<config.format>)
EMU_FIXPIPE(LocalTensor, FixpipeParamsArch3510<config.format>)
#undef EMU_FIXPIPE

} // namespace AscendC
