// The host's tiling library is not modelled. Many files include it and use only what it includes in turn.
#pragma once

#include <string>
#include <vector>

#include "../kernel_operator.h"
