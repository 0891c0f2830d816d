// Synchronisation, the launch, and the calls that act on a core as a whole.
#pragma once

#include <cstdio>

#include "tensors.h"

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t id, EMU_AT) { emu::tell(at, "set_flag", event, id); }
template <HardEvent event>
void WaitFlag(int32_t id, EMU_AT) { emu::tell(at, "wait_flag", event, id); }
template <pipe_t pipe>
void PipeBarrier(EMU_AT) { emu::tell(at, "pipe_barrier", pipe); }

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id, EMU_AT) { emu::tell(at, "cross_core_set_flag", mode, pipe, id); }
template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, EMU_AT) { emu::tell(at, "cross_core_wait_flag", mode, pipe, id); }
template <bool isAIVOnly = true>
void SyncAll(EMU_AT) { emu::tell(at, "sync_all", isAIVOnly); }
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, const int32_t usedCores = 0, EMU_AT)
{
    emu::tell(at, "sync_all_in_software", gm, ub, usedCores);
}

inline int64_t GetBlockIdx() { return emu::self.block; }
inline int64_t GetBlockNum() { return emu::self.blocks; }
inline int64_t GetSubBlockIdx() { return emu::self.subBlock; }
inline int64_t GetSubBlockNum() { return emu::self.ratio; }
inline int64_t GetTaskRatio() { return emu::self.ratio; }
inline int64_t GetTaskRation() { return emu::self.ratio; }
inline void InitSocState(EMU_AT) { emu::tell(at, "init_soc_state"); }

enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <typename T, CacheLine lines, DcciDst where = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, EMU_AT)
{
    static_assert(where == DcciDst::CACHELINE_OUT || where == DcciDst::CACHELINE_ALL, "not modelled: this DcciDst");
    emu::tell(at, "data_cache_clean_and_invalid", tensor, lines);
}

template <typename... Args>
void printf(const char* format, const Args&... args)
{
    ::printf(format, static_cast<std::conditional_t<std::is_class_v<Args>, double, const Args&>>(args)...);
}
template <typename... Args>
void PRINTF(const char* format, const Args&... args) { AscendC::printf(format, args...); }
inline void Trap() { __builtin_trap(); }

} // namespace AscendC

inline void pipe_barrier(pipe_t pipe, EMU_AT) { emu::tell(at, "pipe_barrier", pipe); }
#define ascendc_assert(condition, ...) ((condition) ? void() : __builtin_trap())
#define ASCENDC_ASSERT(condition, ...) // the vendor's checks only in its CPU debugger
#define ASSERT(condition)
