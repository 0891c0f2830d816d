// The macros are in emu/registry.h, which every file is compiled with.
#include "emu/codes.h"
