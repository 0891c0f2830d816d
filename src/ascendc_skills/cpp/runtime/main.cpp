// Linked into every compiled program. Its parts are compiled as one unit, and share their state.
#include "host.h"
#include "pointers.h"
#include "processes.h"
#include "tensors.h"

namespace emu {

float widen(uint16_t bits, int exponentBits)
{
    const int fractionBits = 15 - exponentBits, top = (1 << exponentBits) - 1;
    const int exponent = (bits >> fractionBits) & top, fraction = bits & ((1 << fractionBits) - 1);
    const float size = exponent == top ? (fraction ? __builtin_nanf("") : __builtin_inff())
                                       : __builtin_ldexpf(fraction + (exponent ? 1 << fractionBits : 0),
                                                          (exponent ? exponent : 1) - top / 2 - fractionBits);
    return bits & 0x8000 ? -size : size;
}

} // namespace emu
