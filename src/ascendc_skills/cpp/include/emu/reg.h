// The register API of 3510. A register's address is its identity; its contents live in the emulator.
// Many calls also have the older name that MicroAPI gave them; a macro declares each under both.
#pragma once

#include "steps.h"
#include "tensors.h"

namespace emu {

template <typename U>
struct Pair {
    U &first, &second;
    void pack_() const { packAll("", first, second); }
};

// 256 B of a register.
struct Slot {
    using ByAddress_ = void;
    char byte;
    void put(char tag, const char* dtype) const { putText(tag, dtype, reinterpret_cast<size_t>(this)); }
    void pack_() const { put('R', "u32"); }
};

struct DefaultType {};
// T is the element type of register U, or is left out.
template <typename T, typename U>
constexpr bool holds = std::is_same_v<T, DefaultType> || std::is_same_v<std::remove_const_t<T>, typename U::ActualT>;

template <typename S>
constexpr bool takesScalar(const char* name)
{
    if (!__builtin_strncmp(name, "reg.shift", 9)) {
        return std::is_same_v<S, int16_t>;
    }
    return !std::is_same_v<S, double> && (__builtin_strcmp(name, "reg.leaky_relu") || !std::is_integral_v<S>);
}

} // namespace emu

#define __VEC_SCOPE__ if (::emu::VectorScope emuScope; true)

template <auto function, typename... Args>
void asc_vf_call(Args&&... args)
{
    __VEC_SCOPE__ { function(args...); }
}

namespace AscendC {

template <auto function, typename... Args>
void VF_CALL(Args&&... args) { asc_vf_call<function>(args...); }

constexpr uint32_t VECTOR_REG_WIDTH = 256, VECTOR_REG_WIDTH_2XVL = 512;

enum class SpecialPurposeReg { AR };
template <SpecialPurposeReg>
void ClearSpr(EMU_AT) { emu::step(at, "reg.clear_spr"); }
template <SpecialPurposeReg>
int64_t GetSpr(EMU_AT) { return emu::flushSteps(), *emu::ask(at, "reg.get_spr"); }

// The algorithms with a negative value keep subnormal numbers.
#define EMU_ALGO(Name, ...) enum class Name##Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE = -1, __VA_ARGS__ };
EMU_ALGO(Exp) EMU_ALGO(Ln) EMU_ALGO(Log) EMU_ALGO(Log2) EMU_ALGO(Log10)
EMU_ALGO(Div, PRECISION_0ULP_FTZ_FALSE = -2, DIFF_COMPENSATION = 2, PRECISION_0ULP_FTZ_TRUE)
EMU_ALGO(Sqrt, PRECISION_0ULP_FTZ_FALSE = -2, FAST_INVERSE = -3)

namespace Reg {

using AscendC::ClearSpr, AscendC::GetSpr, AscendC::ReduceType, emu::DefaultType;
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class PairReduce { SUM };

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using ByAddress_ = void;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    emu::Slot reg[REG_NUM];
    RegTensor(EMU_AT)
    {
        for (const emu::Slot& slot : reg) {
            emu::step(at, "reg.declare", slot);
        }
    }
    RegTensor(const RegTensor& other, EMU_AT) { emu::step(at, "reg.move", *this, other); }
    RegTensor& operator=(const RegTensor& other) { return emu::step(emu::At(), "reg.move", *this, other), *this; }
    void pack_() const
    {
        if constexpr (REG_NUM == 1) {
            reg[0].put('R', emu::type<T>().name);
        } else {
            emu::packAll("WideRegTensor", emu::type<T>(), reg[0], reg[1]);
        }
    }
};

struct MaskReg {
    using ByAddress_ = void;
    emu::Slot slot_;
    MaskReg(EMU_AT) { emu::step(at, "reg.declare", *this); }
    template <typename... Args> // made by a call
    MaskReg(emu::At at, const char* name, const Args&... args) { emu::step(at, name, args..., *this); }
    MaskReg(const MaskReg& other, EMU_AT) { emu::step(at, "reg.move", *this, other); }
    MaskReg& operator=(const MaskReg& other) { return emu::step(emu::At(), "reg.move", *this, other), *this; }
    void pack_() const { slot_.put('M', ""); }
};

struct UnalignReg : emu::Slot {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

struct AddrReg {
    uint32_t offset = 0; // bytes
    template <typename T>
    emu::Pointer<T> from_(T* base) const { return {reinterpret_cast<const T*>(reinterpret_cast<const char*>(base) + offset)}; }
};
template <typename T>
AddrReg CreateAddrReg(uint16_t i0, uint32_t s0, uint16_t i1 = 0, uint32_t s1 = 0, uint16_t i2 = 0, uint32_t s2 = 0,
                      uint16_t i3 = 0, uint32_t s3 = 0)
{
    return {(i0 * s0 + i1 * s1 + i2 * s2 + i3 * s3) * uint32_t{sizeof(T)}};
}

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
    void pack_() const { emu::packAll("CastTrait", layoutMode, satMode, mrgMode, roundMode); }
};

#define EMU_SPECIFIC_MODE(Name, ...)                                                        \
    struct Name##SpecificMode {                                                             \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING;                                     \
        __VA_ARGS__;                                                                        \
        Name##Algo algo = Name##Algo::INTRINSIC;                                            \
        static constexpr const char* of_ = #Name;                                           \
        void pack_() const { emu::packAll("SpecificMode", mrgMode, algo < Name##Algo{}); }  \
    };
EMU_SPECIFIC_MODE(Exp) EMU_SPECIFIC_MODE(Ln) EMU_SPECIFIC_MODE(Log) EMU_SPECIFIC_MODE(Log2) EMU_SPECIFIC_MODE(Log10)
EMU_SPECIFIC_MODE(Div, bool precisionMode = false) EMU_SPECIFIC_MODE(Sqrt, bool precisionMode = false)

#define EMU_T typename T = DefaultType
#define EMU_TU EMU_T, typename U = DefaultType
#define EMU_MODE MaskMergeMode mode = MaskMergeMode::ZEROING
#define EMU_HOLDS(T, U) static_assert(emu::holds<T, U>, #T " is not the register's element type")
#define EMU_ZEROING static_assert(mode == MaskMergeMode::ZEROING, "this call has only the ZEROING mode")
#define EMU_UPDATE static_assert(post == PostLiteral::POST_MODE_UPDATE, "only POST_MODE_UPDATE is supported here")
// The body of a call whose register type Register goes with T.
#define EMU_CALL(Register, ...) EMU_HOLDS(T, Register); emu::step(at, __VA_ARGS__);
#define EMU_BOTH(Declare, Name, OldName, ...) Declare(Name, ##__VA_ARGS__) Declare(OldName, ##__VA_ARGS__)

// Masks.
template <typename T, const RegTrait& trait>
using LaneOf_ = std::conditional_t<trait.REG_NUM == 2, uint32_t, T>;
template <typename T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
MaskReg CreateMask(EMU_AT) { return {at, "reg.create_mask", emu::type<LaneOf_<T, trait>>(), pattern}; }
template <typename T, const RegTrait& trait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining, EMU_AT)
{
    const uint32_t count = remaining, lanes = VECTOR_REG_WIDTH / sizeof(LaneOf_<T, trait>);
    remaining -= count < lanes ? count : lanes;
    return {at, "reg.update_mask", emu::type<LaneOf_<T, trait>>(), count < lanes ? count : lanes};
}
template <typename T>
MaskReg MoveMask(EMU_AT) { return {at, "reg.move_mask", emu::type<T>()}; }
template <EMU_T, int16_t offset, typename Register>
void MaskGenWithRegTensor(MaskReg& dst, Register& src, EMU_AT) { EMU_CALL(Register, "reg.mask_gen_with_reg_tensor", dst, src, offset) }

#define EMU_MASK_UNARY(Name, name) \
    inline void Name(MaskReg& dst, MaskReg& src, MaskReg& mask, EMU_AT) { emu::step(at, name, dst, src, mask); }
#define EMU_MASK_BINARY(Name, name) \
    inline void Name(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask, EMU_AT) { emu::step(at, name, dst, a, b, mask); }
#define EMU_MASK_MOVE(Name) \
    EMU_MASK_UNARY(Name, "reg.move") inline void Name(MaskReg& dst, MaskReg& src, EMU_AT) { emu::step(at, "reg.move", dst, src); }
#define EMU_MASK_PACK(Name, name)                     \
    template <HighLowPart part = HighLowPart::LOWEST> \
    void Name(MaskReg& dst, MaskReg& src, EMU_AT) { emu::step(at, name, dst, src, part); }
#define EMU_MASK_INTERLEAVE(Name, name) \
    template <typename T>               \
    void Name(MaskReg& low, MaskReg& high, MaskReg& a, MaskReg& b, EMU_AT) { emu::step(at, name, low, high, a, b, emu::type<T>()); }
EMU_BOTH(EMU_MASK_UNARY, Not, MaskNot, "reg.not_")
EMU_BOTH(EMU_MASK_BINARY, And, MaskAnd, "reg.and_")
EMU_BOTH(EMU_MASK_BINARY, Or, MaskOr, "reg.or_")
EMU_BOTH(EMU_MASK_BINARY, Xor, MaskXor, "reg.xor")
EMU_BOTH(EMU_MASK_BINARY, Select, MaskSel, "reg.select")
EMU_BOTH(EMU_MASK_MOVE, Move, MaskMov)
EMU_BOTH(EMU_MASK_PACK, Pack, MaskPack, "reg.pack")
EMU_BOTH(EMU_MASK_PACK, UnPack, MaskUnPack, "reg.un_pack")
EMU_BOTH(EMU_MASK_INTERLEAVE, Interleave, MaskInterleave, "reg.interleave")
EMU_BOTH(EMU_MASK_INTERLEAVE, DeInterleave, MaskDeInterleave, "reg.de_interleave")

// Arithmetic. `mode` is a MaskMergeMode, or the address of the call's own SpecificMode.
#define EMU_ROW(Name, name, ...)                                                                               \
    EMU_HOLDS(T, Register);                                                                                           \
    if constexpr (std::is_pointer_v<decltype(mode)>) {                                                         \
        static_assert(!__builtin_strcmp(mode->of_, #Name), "this mode is another call's");                     \
        emu::step(at, name, __VA_ARGS__, *mode);                                                               \
    } else if constexpr (mode == MaskMergeMode::ZEROING) {                                                     \
        emu::step(at, name, __VA_ARGS__);                                                                      \
    } else {                                                                                                   \
        emu::step(at, name, __VA_ARGS__, mode);                                                                \
    }
#define EMU_REG_UNARY(Name, name)                                    \
    template <EMU_T, auto mode = MaskMergeMode::ZEROING, typename Register> \
    void Name(Register& dst, Register& src, MaskReg& mask, EMU_AT) { EMU_ROW(Name, name, dst, src, mask) }
#define EMU_REG_BINARY(Name, name)                                   \
    template <EMU_T, auto mode = MaskMergeMode::ZEROING, typename Register> \
    void Name(Register& dst, Register& a, Register& b, MaskReg& mask, EMU_AT) { EMU_ROW(Name, name, dst, a, b, mask) }
#define EMU_REG_WITH_SCALAR(Name, name)                                                                        \
    template <EMU_T, typename S, EMU_MODE, typename Register>                                                         \
    void Name(Register& dst, Register& src, S value, MaskReg& mask, EMU_AT)                                                  \
    {                                                                                                          \
        static_assert(emu::takesScalar<S>(name), "wrong scalar type: no call takes double, and shifts take int16_t"); \
        EMU_ZEROING;                                                                                           \
        EMU_CALL(Register, name, dst, src, value, mask)                                                               \
    }
EMU_REG_ROWS
EMU_REG_BINARY(Mula, "reg.mul_add_dst")
EMU_REG_BINARY(FusedMulDstAdd, "reg.mul_dst_add")
EMU_REG_BINARY(FusedAbsSub, "reg.abs_sub")

#define EMU_SHIFT(Name, name)                             \
    template <EMU_TU, EMU_MODE, typename Register, typename S>   \
    void Name(Register& dst, Register& src, S& bits, MaskReg& mask, EMU_AT) { EMU_ZEROING; EMU_HOLDS(U, S); EMU_CALL(Register, name, dst, src, bits, mask) }
EMU_SHIFT(ShiftLeft, "reg.shift_left")
EMU_SHIFT(ShiftRight, "reg.shift_right")

#define EMU_CARRY_OUT(Name, name)   \
    template <EMU_T, typename Register>    \
    void Name(MaskReg& carry, Register& dst, Register& a, Register& b, MaskReg& mask, EMU_AT) { EMU_CALL(Register, name, carry, dst, a, b, nullptr, mask) }
#define EMU_CARRY_IN(Name, name)    \
    template <EMU_T, typename Register>    \
    void Name(MaskReg& carry, Register& dst, Register& a, Register& b, MaskReg& in, MaskReg& mask, EMU_AT) { EMU_CALL(Register, name, carry, dst, a, b, in, mask) }
EMU_BOTH(EMU_CARRY_OUT, Add, AddCarryOut, "reg.add_c")
EMU_BOTH(EMU_CARRY_OUT, Sub, SubCarryOut, "reg.sub_c")
EMU_BOTH(EMU_CARRY_IN, AddC, AddCarryOuts, "reg.add_c")
EMU_BOTH(EMU_CARRY_IN, SubC, SubCarryOuts, "reg.sub_c")
template <EMU_T, typename Register>
void Mull(Register& low, Register& high, Register& a, Register& b, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.mull", low, high, a, b, mask) }

template <EMU_T, CMPMODE mode = CMPMODE::EQ, typename Register>
void Compare(MaskReg& dst, Register& a, Register& b, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.compare", mode, dst, a, b, mask) }
#define EMU_REG_COMPARES(Name)                                                 \
    template <EMU_T, CMPMODE mode = CMPMODE::EQ, typename Register, typename S>   \
    void Name(MaskReg& dst, Register& a, S b, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.compares", mode, dst, a, b, mask) }
EMU_BOTH(EMU_REG_COMPARES, Compares, CompareScalar)

// Conversions.
template <EMU_TU, const CastTrait& trait, typename Register, typename S>
void Cast(Register& dst, S& src, MaskReg& mask, EMU_AT) { EMU_HOLDS(U, S); EMU_CALL(Register, "reg.cast", dst, src, mask, trait) }
template <EMU_T, RoundMode round = RoundMode::CAST_NONE, EMU_MODE, typename Register>
void Truncate(Register& dst, Register& src, MaskReg& mask, EMU_AT) { EMU_ZEROING; EMU_CALL(Register, "reg.truncate", dst, src, mask, round) }
#define EMU_EXP_SUB(Name)                                                                      \
    template <EMU_TU, RegLayout layout = RegLayout::ZERO, EMU_MODE, typename Register, typename S>    \
    void Name(Register& dst, S& a, S& b, MaskReg& mask, EMU_AT) { EMU_ZEROING; EMU_HOLDS(U, S); EMU_CALL(Register, "reg.exp_sub", dst, a, b, mask, layout) }
#define EMU_MULS_CAST(Name)                                                                    \
    template <EMU_TU, typename V, RegLayout layout = RegLayout::ZERO, typename Register, typename S>  \
    void Name(Register& dst, S& src, V value, MaskReg& mask, EMU_AT)                                  \
    {                                                                                          \
        static_assert(std::is_same_v<V, float>, "the scalar must be a float");                 \
        EMU_HOLDS(U, S);                                                                       \
        EMU_CALL(Register, "reg.muls_cast", dst, src, value, mask, layout)                            \
    }
EMU_BOTH(EMU_EXP_SUB, ExpSub, FusedExpSub)
EMU_BOTH(EMU_MULS_CAST, MulsCast, FusedMulsCast)

// Reductions.
#define EMU_REDUCE(Name, name, kind, ...)                                                   \
    template <__VA_ARGS__ EMU_TU, EMU_MODE, typename Register, typename S>                         \
    void Name(Register& dst, const S& src, const MaskReg& mask, EMU_AT) { EMU_ZEROING; EMU_HOLDS(U, S); EMU_CALL(Register, name, kind, dst, src, mask) }
#define EMU_REDUCE_ALIKE(Name, name, kind, ...)                                             \
    template <__VA_ARGS__ EMU_T, EMU_MODE, typename Register>                                      \
    void Name(Register& dst, const Register& src, const MaskReg& mask, EMU_AT) { EMU_ZEROING; EMU_CALL(Register, name, kind, dst, src, mask) }
EMU_REDUCE(Reduce, "reg.reduce", kind, ReduceType kind = ReduceType::SUM,)
EMU_REDUCE(ReduceSum, "reg.reduce", ReduceType::SUM)
EMU_REDUCE_ALIKE(ReduceMax, "reg.reduce", ReduceType::MAX)
EMU_REDUCE_ALIKE(ReduceMin, "reg.reduce", ReduceType::MIN)
EMU_REDUCE(ReduceDataBlock, "reg.reduce_data_block", kind, ReduceType kind = ReduceType::SUM,)
EMU_REDUCE_ALIKE(ReduceDataBlock, "reg.reduce_data_block", kind, ReduceType kind = ReduceType::SUM,)
EMU_REDUCE_ALIKE(ReduceSumWithDataBlock, "reg.reduce_data_block", ReduceType::SUM)
EMU_REDUCE_ALIKE(ReduceMaxWithDataBlock, "reg.reduce_data_block", ReduceType::MAX)
EMU_REDUCE_ALIKE(ReduceMinWithDataBlock, "reg.reduce_data_block", ReduceType::MIN)
#define EMU_PAIR_REDUCE(Name, ...)                      \
    template <__VA_ARGS__ EMU_T, EMU_MODE, typename Register>  \
    void Name(Register& dst, const Register& src, const MaskReg& mask, EMU_AT) { EMU_ZEROING; EMU_CALL(Register, "reg.pair_reduce_elem", dst, src, mask) }
EMU_PAIR_REDUCE(PairReduceElem, PairReduce = PairReduce::SUM,)
EMU_PAIR_REDUCE(PairReduceSum)
template <EMU_TU, HistogramsBinType bins, HistogramsType kind, typename Register, typename S>
void Histograms(S& dst, Register& src, MaskReg& mask, EMU_AT) { EMU_HOLDS(U, S); EMU_CALL(Register, "reg.histograms", dst, src, mask, bins, kind) }

// Filling, choosing and moving lanes.
#define EMU_MOVE(Name)                                                                      \
    template <EMU_T, typename Register>                                                            \
    void Name(Register& dst, Register& src, EMU_AT) { EMU_CALL(Register, "reg.move", dst, src) }                 \
    template <EMU_T, MaskMergeMode mode = MaskMergeMode::MERGING, typename Register>               \
    void Name(Register& dst, Register& src, const MaskReg& mask, EMU_AT)                                  \
    {                                                                                       \
        static_assert(mode == MaskMergeMode::MERGING, "this call has only the MERGING mode"); \
        EMU_CALL(Register, "reg.move", dst, src, mask)                                             \
    }
EMU_BOTH(EMU_MOVE, Move, Copy)
template <EMU_T, typename S, typename Register, std::enable_if_t<!std::is_same_v<S, Register>, int> = 0>
void Duplicate(Register& dst, S value, EMU_AT) { EMU_CALL(Register, "reg.duplicate", dst, value) }
template <EMU_T, EMU_MODE, typename S, typename Register, std::enable_if_t<!std::is_same_v<S, Register>, int> = 0>
void Duplicate(Register& dst, S value, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.duplicate", dst, value, mask, mode) }
template <EMU_T, HighLowPart part = HighLowPart::LOWEST, EMU_MODE, typename Register>
void Duplicate(Register& dst, Register& src, MaskReg& mask, EMU_AT)
{
    static_assert(part == HighLowPart::LOWEST, "not modelled: Reg::Duplicate of the highest lane");
    EMU_CALL(Register, "reg.duplicate", dst, src, mask, mode)
}
template <EMU_T, IndexOrder order = IndexOrder::INCREASE_ORDER, typename S, typename Register>
void Arange(Register& dst, S start, EMU_AT) { EMU_CALL(Register, "reg.arange", dst, start, order) }
template <EMU_T, typename Register>
void Select(Register& dst, Register& a, Register& b, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.select", dst, a, b, mask) }
template <EMU_TU, typename Register, typename S>
void Gather(Register& dst, Register& src, S& index, EMU_AT) { EMU_HOLDS(U, S); EMU_CALL(Register, "reg.gather_lanes", dst, src, index) }
#define EMU_INTERLEAVE(Name, name)                                  \
    template <EMU_T, typename Register, typename = typename Register::ActualT>    \
    void Name(Register& low, Register& high, Register& a, Register& b, EMU_AT) { EMU_CALL(Register, name, low, high, a, b) }
#define EMU_PACK(Name, name)                                                                                    \
    template <EMU_TU, HighLowPart part = HighLowPart::LOWEST, typename Register, typename S, typename = typename Register::ActualT> \
    void Name(Register& dst, S& src, EMU_AT) { EMU_HOLDS(U, S); EMU_CALL(Register, name, dst, src, part) }
#define EMU_SQUEEZE(Name)                                                               \
    template <EMU_T, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename Register>   \
    void Name(Register& dst, Register& src, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.squeeze", dst, src, mask, store) }
#define EMU_UNSQUEEZE(Name)         \
    template <EMU_T, typename Register>    \
    void Name(Register& dst, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.unsqueeze", dst, mask) }
EMU_INTERLEAVE(Interleave, "reg.interleave")
EMU_INTERLEAVE(DeInterleave, "reg.de_interleave")
EMU_PACK(Pack, "reg.pack")
EMU_PACK(UnPack, "reg.un_pack")
EMU_BOTH(EMU_SQUEEZE, Squeeze, GatherMask)
EMU_BOTH(EMU_UNSQUEEZE, Unsqueeze, PrefixSum)

template <MemType src, MemType dst>
void LocalMemBar(EMU_AT) { emu::flushSteps(), emu::tell(at, "reg.local_mem_bar", src, dst); }

// Aligned loads and stores: plain, offset by an address register, or with a pointer that advances afterwards.
#define EMU_REGISTER typename Register, typename = typename Register::ActualT
#define EMU_LOADS(Name, byDefault, registers, packed)                                                           \
    template <typename T, LoadDist dist byDefault, EMU_REGISTER>                                                \
    void Name(EMU_LIST registers, T* src, EMU_AT) { EMU_CALL(Register, "reg.load_align", packed, emu::ub(src), dist) } \
    template <typename T, LoadDist dist byDefault, EMU_REGISTER>                                                \
    void Name(EMU_LIST registers, T* src, AddrReg by, EMU_AT) { EMU_CALL(Register, "reg.load_align", packed, by.from_(src), dist) } \
    template <typename T, PostLiteral post, LoadDist dist byDefault, EMU_REGISTER>                              \
    void Name(EMU_LIST registers, T*& src, int32_t stride, EMU_AT)                                              \
    {                                                                                                           \
        EMU_UPDATE;                                                                                             \
        EMU_CALL(Register, "reg.load_align", packed, emu::ub(src), dist) src += stride;                                \
    }
#define EMU_STORES(Name, byDefault, registers, packed)                                                          \
    template <typename T, StoreDist dist byDefault, EMU_REGISTER>                                               \
    void Name(T* dst, EMU_LIST registers, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.store_align", emu::ub(dst), packed, mask, dist) } \
    template <typename T, StoreDist dist byDefault, EMU_REGISTER>                                               \
    void Name(T* dst, EMU_LIST registers, AddrReg by, MaskReg& mask, EMU_AT)                                    \
    {                                                                                                           \
        EMU_CALL(Register, "reg.store_align", by.from_(dst), packed, mask, dist)                                       \
    }
// Block by block. With POST_MODE_NORMAL the repeat stride offsets this access, and the pointer stays.
#define EMU_BLOCKS(Name, name, operands, moving, pointer, args, forwarded)                                      \
    template <typename T, DataCopyMode copy, typename Register>                                                        \
    void Name(EMU_LIST operands, uint32_t blockStride, MaskReg& mask, EMU_AT) { EMU_CALL(Register, name, EMU_LIST args, blockStride, mask) } \
    template <typename T, DataCopyMode copy, PostLiteral post, typename Register>                                      \
    void Name(EMU_LIST moving, uint32_t blockStride, uint32_t repeatStride, MaskReg& mask, EMU_AT)              \
    {                                                                                                           \
        T* const next = pointer + int16_t(repeatStride) * (32 / int{sizeof(T)});                                \
        T* const here = post == PostLiteral::POST_MODE_UPDATE ? pointer : next;                                 \
        Name<T, copy>(EMU_LIST forwarded, blockStride, mask, at);                                               \
        pointer = post == PostLiteral::POST_MODE_UPDATE ? next : pointer;                                       \
    }
// A mask's pointer advances in bytes.
#define EMU_MASK_COPY(Name, name, operands, moving, pointer, args, offset)                                      \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                  \
    void Name(EMU_LIST operands, EMU_AT) { emu::step(at, name, EMU_LIST args, dist); }                          \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                  \
    void Name(EMU_LIST operands, AddrReg by, EMU_AT) { emu::step(at, name, EMU_LIST offset, dist); }            \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                \
    void Name(EMU_LIST moving, int32_t bytes, EMU_AT)                                                           \
    {                                                                                                           \
        EMU_UPDATE;                                                                                             \
        emu::step(at, name, EMU_LIST args, dist);                                                               \
        pointer = (T*)((const char*)pointer + bytes);                                                           \
    }
#define EMU_LOAD_ALIGN(Name)                                                                                    \
    EMU_LOADS(Name, = LoadDist::DIST_NORM, (Register& dst), dst)                                                       \
    EMU_LOADS(Name, , (Register& even, Register& odd), (emu::Pair<Register>{even, odd}))                                             \
    EMU_BLOCKS(Name, "reg.load_blocks", (Register& dst, T* src), (Register& dst, T*& src), src, (dst, emu::ub(src)), (dst, here)) \
    EMU_MASK_COPY(Name, "reg.load_mask", (MaskReg& dst, T* src), (MaskReg& dst, T*& src), src, (dst, emu::ub(src)), \
                  (dst, by.from_(src)))
#define EMU_STORE_ALIGN(Name)                                                                                   \
    EMU_STORES(Name, = StoreDist::DIST_NORM, (Register& src), src)                                                     \
    EMU_STORES(Name, , (Register& even, Register& odd), (emu::Pair<Register>{even, odd}))                                            \
    template <typename T, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, typename Register>                  \
    void Name(T*& dst, Register& src, int32_t stride, MaskReg& mask, EMU_AT)                                           \
    {                                                                                                           \
        EMU_UPDATE;                                                                                             \
        Name<T, dist>(dst, src, mask, at), dst += stride;                                                       \
    }                                                                                                           \
    EMU_BLOCKS(Name, "reg.store_blocks", (T* dst, Register& src), (T*& dst, Register& src), dst, (emu::ub(dst), src), (here, src)) \
    EMU_MASK_COPY(Name, "reg.store_mask", (T* dst, MaskReg& src), (T*& dst, MaskReg& src), dst, (emu::ub(dst), src), \
                  (by.from_(dst), src))
EMU_BOTH(EMU_LOAD_ALIGN, LoadAlign, DataCopy)
EMU_BOTH(EMU_STORE_ALIGN, StoreAlign, DataCopy)

// Unaligned loads and stores.
#define EMU_POST PostLiteral post = PostLiteral::POST_MODE_UPDATE
#define EMU_LOAD_PRE(Name)                                                                                      \
    template <typename T>                                                                                       \
    void Name(UnalignReg& ureg, T* src, const AddrReg& by = {}, EMU_AT) { emu::step(at, "reg.load_un_align_pre", ureg, by.from_(src)); }
#define EMU_LOAD_UNALIGN(Name)                                                                                  \
    template <typename T, typename Register>                                                                           \
    void Name(Register& dst, UnalignReg& ureg, T* src, EMU_AT) { EMU_CALL(Register, "reg.load_un_align", dst, ureg, emu::ub(src)) } \
    template <typename T, typename Register>                                                                           \
    void Name(Register& dst, UnalignReg& ureg, T*& src, AddrReg& by, uint32_t, EMU_AT) { EMU_CALL(Register, "reg.load_un_align", dst, ureg, by.from_(src)) } \
    template <typename T, EMU_POST, typename Register>                                                                 \
    void Name(Register& dst, UnalignReg& ureg, T*& src, uint32_t stride, EMU_AT)                                       \
    {                                                                                                           \
        EMU_UPDATE;                                                                                             \
        EMU_CALL(Register, "reg.load_un_align", dst, ureg, emu::ub(src), stride) src += stride;                        \
    }
#define EMU_STORE_UNALIGN(Name)                                                                                 \
    template <typename T, EMU_POST, typename Register>                                                                 \
    void Name(T*& dst, Register& src, UnalignReg& ureg, uint32_t count, EMU_AT)                                        \
    {                                                                                                           \
        EMU_UPDATE;                                                                                             \
        EMU_CALL(Register, "reg.store_un_align", emu::ub(dst), src, ureg, count) dst += count;                         \
    }                                                                                                           \
    template <typename T, EMU_POST, typename Register>                                                                 \
    void Name(T*& dst, Register& src, UnalignReg& ureg, AddrReg& by, EMU_AT)                                           \
    {                                                                                                           \
        EMU_CALL(Register, "reg.store_un_align", by.from_(dst), src, ureg, VECTOR_REG_WIDTH / sizeof(T))               \
    }                                                                                                           \
    template <typename T, EMU_POST, EMU_REGISTER>                                                               \
    void Name(T* dst, Register& src, UnalignReg& ureg, EMU_AT) { EMU_CALL(Register, "reg.store_squeezed", emu::ub(dst), src, ureg) } \
    template <typename T>                                                                                       \
    void Name(T*& dst, MaskReg& src, UnalignReg& ureg, EMU_AT)                                                  \
    {                                                                                                           \
        emu::step(at, "reg.store_mask_un_align", emu::ub(dst), src, ureg), dst += 32 / sizeof(T) / sizeof(T);   \
    }
#define EMU_STORE_POST(Name)                                                                                    \
    template <typename T>                                                                                       \
    void Name(T* dst, UnalignReg& ureg, EMU_AT) { emu::step(at, "reg.store_un_align_post", emu::ub(dst), ureg); } \
    template <typename T>                                                                                       \
    void Name(T*& dst, UnalignReg& ureg, AddrReg&, EMU_AT) { Name(dst, ureg, at); }                             \
    template <typename T, EMU_POST>                                                                             \
    void Name(T*& dst, UnalignReg& ureg, int32_t stride, EMU_AT)                                                \
    {                                                                                                           \
        Name(dst, ureg, at), dst += post == PostLiteral::POST_MODE_UPDATE ? stride : 0;                         \
    }
EMU_BOTH(EMU_LOAD_PRE, LoadUnAlignPre, DataCopyUnAlignPre)
EMU_BOTH(EMU_LOAD_UNALIGN, LoadUnAlign, DataCopyUnAlign)
EMU_BOTH(EMU_STORE_UNALIGN, StoreUnAlign, DataCopyUnAlign)
EMU_BOTH(EMU_STORE_POST, StoreUnAlignPost, DataCopyUnAlignPost)
template <typename T, typename Register>
void Load(Register& dst, T* src, EMU_AT) { EMU_CALL(Register, "reg.load", dst, emu::ub(src)) }
template <typename T, typename Register>
void Store(T* dst, Register& src, uint32_t count = Register::REG_NUM * VECTOR_REG_WIDTH / sizeof(T), EMU_AT)
{
    EMU_CALL(Register, "reg.store", emu::ub(dst), src, count)
}

// Indexed loads and stores.
#define EMU_GATHER(Name)                                                                    \
    template <EMU_T, typename V, typename U = DefaultType, typename Register, typename S>          \
    void Name(Register& dst, V* src, S& index, MaskReg& mask, EMU_AT) { EMU_HOLDS(U, S); EMU_CALL(Register, "reg.gather", dst, emu::ub(src), index, mask) }
#define EMU_GATHER_B(Name)                          \
    template <typename T, typename Register, typename S>   \
    void Name(Register& dst, T* src, S& index, MaskReg& mask, EMU_AT) { EMU_CALL(Register, "reg.gather_b", dst, emu::ub(src), index, mask) }
#define EMU_SCATTER(Name)                                                       \
    template <typename T, typename U = DefaultType, typename Register, typename S>     \
    void Name(T* dst, Register& src, S& index, MaskReg& mask, EMU_AT) { EMU_HOLDS(U, S); EMU_CALL(Register, "reg.scatter", emu::ub(dst), src, index, mask) }
EMU_BOTH(EMU_GATHER, Gather, DataCopyGather)
EMU_BOTH(EMU_GATHER_B, GatherB, DataCopyGatherB)
EMU_BOTH(EMU_SCATTER, Scatter, DataCopyScatter)

} // namespace Reg

namespace MicroAPI = Reg;

} // namespace AscendC
