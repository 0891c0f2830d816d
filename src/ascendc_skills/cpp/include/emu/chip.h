// What the host can ask of the chip. The figures are those of chips.py.
#pragma once

#include <cstdint>

namespace emu::chip {

#if __NPU_ARCH__ == 3510
constexpr bool is3510 = true;
#else
constexpr bool is3510 = false;
#endif
constexpr uint32_t cubeCores = is3510 ? 32 : 24, vectorCores = 2 * cubeCores;
constexpr uint64_t ub = (is3510 ? 248 : 192) << 10, l1 = 512 << 10, l0 = 64 << 10, l0c = (is3510 ? 256 : 128) << 10;

} // namespace emu::chip
