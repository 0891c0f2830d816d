#include "register/tilingdata_base.h"

namespace optiling {
constexpr uint32_t SIDES = 2;
#define MOST_CORES (2 * SIDES)

BEGIN_TILING_DATA_DEF(Affine)
TILING_DATA_FIELD_DEF(float, factor);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(AffineOp, Affine)

BEGIN_TILING_DATA_DEF(ScaleTilingData)
TILING_DATA_FIELD_DEF(uint32_t, tile_length); // elements
TILING_DATA_FIELD_DEF_ARR(uint16_t, MOST_CORES, starts);
TILING_DATA_FIELD_DEF_STRUCT(Affine, affine);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleTilingData)
} // namespace optiling
