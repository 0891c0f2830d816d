#include "emu/codes.h"
