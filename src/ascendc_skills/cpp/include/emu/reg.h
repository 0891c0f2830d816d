// The register API of 3510. Many calls also have the older name that MicroAPI gave them; EMU_BOTH declares the two.
#pragma once

#if __NPU_ARCH__ == 3510
#include "reg_compute.h"
#include "reg_memory.h"
#else
namespace emu {
template <bool exists = false>
struct VectorScope {
    static_assert(exists, "only 3510 has vector functions and registers: pass --chip 3510");
};
} // namespace emu
#endif

#define __VEC_SCOPE__ if (::emu::VectorScope emuScope; true)
