// The cube unit: copies to L1, loads to L0, Mmad and Fixpipe.
#pragma once

#include "copies.h"
