"""Two ways in which a broadcast kernel's templates fail to compile, and their repair."""

from ascendc_skills.checking import Build, Check

HEAD = """#include "kernel_operator.h"
template <int INPUTS, int RANK> struct StridedTiling { uint64_t strides[INPUTS][RANK]; };
"""
COMMA = "void Read(GM_ADDR address) { GET_TILING_DATA_WITH_STRUCT(StridedTiling<10, 4>, tiling, address); }"
CLASH = "using namespace AscendC; struct DataCopyParams {}; DataCopyParams params;"
REPAIRED = """using FewAxes = StridedTiling<10, 4>;
void Read(GM_ADDR address) { GET_TILING_DATA_WITH_STRUCT(FewAxes, tiling, address); }
int main() {}
"""

check = Check(
    builds=[
        Build("a comma in a macro's argument", HEAD + COMMA, error="arguments"),
        Build("a name that AscendC also has", HEAD + CLASH, error="ambiguous"),
        Build("an alias, and a name of its own", HEAD + REPAIRED),
    ]
)
