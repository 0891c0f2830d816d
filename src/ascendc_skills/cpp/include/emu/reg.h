// The register API of 3510. Many calls also have the older name that MicroAPI gave them; EMU_BOTH declares the two.
#pragma once

#include "reg_compute.h"
#include "reg_memory.h"

#define __VEC_SCOPE__ if (::emu::VectorScope emuScope; true)
