// Ascend C for the emulator. These headers only pack each call's arguments; what a call means is in npu/.
#pragma once

#include "emu/copies.h"
#include "emu/cube.h"
#include "emu/debug.h"
#include "emu/library.h"
#include "emu/pipes.h"
#include "emu/rearrange.h"
#include "emu/reduce.h"
#include "emu/rows.h"
#include "emu/scalars.h"
#include "emu/sort.h"
#include "emu/system.h"
#include "emu/vector.h"
#if __NPU_ARCH__ == 3510
#include "emu/reg.h"
#endif
