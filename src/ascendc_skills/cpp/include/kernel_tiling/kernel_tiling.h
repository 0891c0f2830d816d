// The tiling structs of the high-level calls that are modelled.
#pragma once

#include <cstdint>

namespace AscendC::tiling {

struct SoftMaxTiling {
    uint32_t srcM = 0, srcK = 0, srcSize = 0, outMaxM = 0, outMaxK = 0, outMaxSize = 0, splitM = 0, splitK = 0;
    uint32_t splitSize = 0, reduceM = 0, reduceK = 0, reduceSize = 0, rangeM = 0, tailM = 0, tailSplitSize = 0;
    uint32_t tailReduceSize = 0;
};

} // namespace AscendC::tiling

using AscendC::tiling::SoftMaxTiling;
