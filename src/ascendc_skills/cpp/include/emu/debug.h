// Printing and assertions.
#pragma once

#include <cstdio>

#include "tensors.h"

namespace AscendC {

template <typename... Args>
void printf(const char* format, const Args&... args)
{
    ::printf(format, static_cast<std::conditional_t<std::is_class_v<Args>, double, const Args&>>(args)...);
}
template <typename... Args>
void PRINTF(const char* format, const Args&... args) { AscendC::printf(format, args...); }
inline void Trap() { __builtin_trap(); }
template <typename... Args>
void fail_(const char* condition, const char* format = "", const Args&... args)
{
    ::printf("assertion failed: %s ", condition), AscendC::printf(format, args...), ::printf("\n"), Trap();
}

template <typename = void, typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, EMU_AT)
{
    ::printf("DumpTensor %u:", label);
    for (uint32_t i = 0; i < count; ++i) {
        ::printf(" %.9g", emu::answer<double>(emu::ask(at, "peek", tensor[i])));
    }
    ::printf("\n");
}
template <typename = void, typename Tensor> // it prints flat all the same
void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, const ShapeInfo&, EMU_AT)
{
    DumpTensor(tensor, label, count, at);
}
template <typename = void, typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t first, uint32_t count, EMU_AT)
{
    DumpTensor(tensor[first], label, count, at);
}

} // namespace AscendC

#define EMU_DUMP(name, tensor)                                              \
    template <typename T>                                                   \
    void name(const T* address, uint32_t label, uint32_t count, EMU_AT)     \
    {                                                                       \
        AscendC::DumpTensor(tensor, label, count, at);                      \
    }
EMU_DUMP(asc_dump_gm, AscendC::GlobalTensor<T>({address, 0}, count))
EMU_DUMP(asc_dump_ubuf, emu::OnChip<T>{address})
EMU_DUMP(asc_dump_l1buf, emu::OnChip<T>{address})
EMU_DUMP(asc_dump_cbuf, emu::OnChip<T>{address})

#define ascendc_assert(condition, ...) ((condition) ? void() : ::AscendC::fail_(#condition, ##__VA_ARGS__))
#undef assert
#define assert ascendc_assert
// The vendor's check these only in its CPU debugger.
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define ASSERT(condition)
#define KERNEL_LOG(...)
