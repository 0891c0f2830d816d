"""The elementwise register instructions, one row each: name, dtypes, and the meaning if UB has none of that name."""

import numpy as _np

from ascendc_skills.npu.ops.elementwise import Row as _Row
from ascendc_skills.npu.reg.compute import define as _define

_FLOATS = "f16 f32"
_INTEGERS = "i8 u8 i16 u16 i32 u32 i64 u64"
_ALL = f"{_INTEGERS} {_FLOATS} bf16"
_NO_BYTES = f"i16 u16 i32 u32 i64 u64 {_FLOATS}"

abs = _define("Abs", f"i8 i16 i32 i64 {_FLOATS}")
exp = _define("Exp", _FLOATS)
ln = _define("Ln", _FLOATS)
log = _define("Log", _FLOATS, "Ln")
log2 = _define("Log2", _FLOATS, _Row("", _np.log2, 1, {}))
log10 = _define("Log10", _FLOATS, _Row("", _np.log10, 1, {}))
neg = _define("Neg", f"i8 i16 i32 i64 {_FLOATS}")
not_ = _define("Not", f"{_INTEGERS} {_FLOATS}")
relu = _define("Relu", f"i32 i64 {_FLOATS}")
sqrt = _define("Sqrt", _FLOATS)

add = _define("Add", _ALL)
sub = _define("Sub", _ALL)
mul = _define("Mul", f"{_NO_BYTES} bf16")
div = _define("Div", _NO_BYTES)
max = _define("Max", _ALL)
min = _define("Min", _ALL)
and_ = _define("And", _INTEGERS)
or_ = _define("Or", _INTEGERS)
xor = _define("Xor", _INTEGERS, _Row("", _np.bitwise_xor, 2, {}))
abs_sub = _define("AbsSub", f"i64 {_FLOATS}", _Row("", lambda a, b: _np.abs(a - b), 2, {}))
mul_add_dst = _define("MulAddDst", f"{_NO_BYTES} bf16")
mul_dst_add = _define("MulDstAdd", f"{_FLOATS} bf16", "FusedMulAdd")

adds = _define("Adds", _ALL)
muls = _define("Muls", _NO_BYTES)
maxs = _define("Maxs", _ALL)
mins = _define("Mins", _ALL)
leaky_relu = _define("LeakyRelu", _FLOATS)
shift_lefts = _define("ShiftLefts", _INTEGERS, "ShiftLeft")
shift_rights = _define("ShiftRights", _INTEGERS, "ShiftRight")
axpy = _define("Axpy", f"i64 u64 {_FLOATS}")
