// What the operator registry's build gives a kernel: tiling data and keys, dtype codes and the workspace.
// cpp/registry.py reads the notes that these macros leave, and defines TILING_KEY_VAR and DTYPE_* for each case.
#pragma once

#include "types.h"

#define EMU_NOTE(...) static_assert(true, "emu note " #__VA_ARGS__);

#define __tiling_data_ptr__
#define REGISTER_TILING_DEFAULT(...) using EmuTiling = __VA_ARGS__;
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, address) auto* name = ::emu::tiling<type>(address);
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) auto name = *::emu::tiling<type>(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(EmuTiling, name, address)
#define GET_TILING_DATA_MEMBER(type, member, name, address) \
    const auto emuWhole_##name = *::emu::tiling<type>(address); \
    const auto& name = emuWhole_##name.member;
#define COPY_TILING_WITH_STRUCT(type, source, name) \
    const type emuCopy_##name = ::emu::pointee<type>(source), *name = &emuCopy_##name;
#define COPY_TILING_WITH_ARRAY(type, count, source, name) \
    const auto emuCopy_##name = *::emu::tiling<::emu::Items<type, count>>(source); \
    const auto* name = &emuCopy_##name.items;

#define BEGIN_TILING_DATA_DEF(name) struct name {
#define TILING_DATA_FIELD_DEF(type, name) type name = {};
#define TILING_DATA_FIELD_DEF_ARR(type, count, name) type name[count] = {};
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(op, type)

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(...) ::emu::among(TILING_KEY_VAR, __VA_ARGS__)
#define KERNEL_TASK_TYPE(key, type) EMU_TASK_FOR(key, TILING_KEY_VAR, type)
#define EMU_TASK_FOR(...) EMU_NOTE(KERNEL_TASK_TYPE(__VA_ARGS__))

// The macros inside these two are never expanded.
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...) EMU_NOTE(ASCENDC_TPL_SEL(__VA_ARGS__))
enum {
    ASCENDC_TPL_AIV_ONLY,
    ASCENDC_TPL_AIC_ONLY,
    ASCENDC_TPL_MIX_AIV_1_0 = 4,
    ASCENDC_TPL_MIX_AIC_1_0,
    ASCENDC_TPL_MIX_AIC_1_1,
    ASCENDC_TPL_MIX_AIC_1_2
};

// Macros, because kernels test ORIG_DTYPE_X and FORMAT_X against them in #if.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
enum {
    C_DT_FLOAT = DT_FLOAT, C_DT_FLOAT16 = DT_FLOAT16, C_DT_INT8 = DT_INT8, C_DT_INT32 = DT_INT32, C_DT_UINT8 = DT_UINT8,
    C_DT_INT16 = DT_INT16, C_DT_UINT16 = DT_UINT16, C_DT_UINT32 = DT_UINT32, C_DT_INT64 = DT_INT64,
    C_DT_UINT64 = DT_UINT64, C_DT_DOUBLE = DT_DOUBLE, C_DT_BOOL = DT_BOOL, C_DT_COMPLEX64 = DT_COMPLEX64,
    C_DT_COMPLEX128 = DT_COMPLEX128, C_DT_BF16 = DT_BF16, C_DT_INT4 = DT_INT4, C_DT_COMPLEX32 = DT_COMPLEX32,
    C_DT_HIFLOAT8 = DT_HIFLOAT8, C_DT_FLOAT8_E5M2 = DT_FLOAT8_E5M2, C_DT_FLOAT8_E4M3FN = DT_FLOAT8_E4M3FN,
    C_DT_FLOAT8_E8M0 = DT_FLOAT8_E8M0, C_DT_FLOAT4_E2M1 = DT_FLOAT4_E2M1, C_DT_FLOAT4_E1M2 = DT_FLOAT4_E1M2,
    C_FORMAT_ND = FORMAT_ND
};

namespace emu {

template <typename T>
T* tiling(const void* address) { return static_cast<T*>(const_cast<void*>(address)); }
template <typename T>
const T& pointee(const T* address) { return *address; }
template <typename T>
const T& pointee(const T& value) { return value; }
template <typename T, size_t count>
struct Items {
    T items[count];
};
template <typename... Keys>
constexpr bool among(uint64_t key, Keys... keys) { return ((key == uint64_t(keys)) || ...); }

extern uint8_t* systemWorkspace;

} // namespace emu

inline GM_ADDR GetSysWorkSpacePtr() { return emu::systemWorkspace; }

namespace AscendC {

constexpr size_t RESERVED_WORKSPACE = 16 << 20;

inline void SetSysWorkspace(GM_ADDR workspace)
{
    emu::systemWorkspace = emu::systemWorkspace ? emu::systemWorkspace : workspace;
}
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace)
{
    return emu::systemWorkspace ? emu::systemWorkspace + RESERVED_WORKSPACE : workspace;
}

} // namespace AscendC
