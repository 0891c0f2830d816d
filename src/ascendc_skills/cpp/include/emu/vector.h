// Vector instructions on LocalTensor. The regular ones are the rows of tables.h; dtypes are checked as they run.
#pragma once

#include "tensors.h"

#define EMU_LIST(...) __VA_ARGS__
#define EMU_IN const LocalTensor<T>&

// The two forms that take a mask, an integer or an array of bits. `before` and `after` stand on either side of it.
#define EMU_MASKED(Name, name, types, Integer, Array, before, beforeArgs, after, afterArgs)                     \
    template <EMU_LIST types, bool isSetMask = true>                                                            \
    void Name(EMU_LIST before, Integer mask, EMU_LIST after, EMU_AT)                                            \
    {                                                                                                           \
        emu::tell(at, name, EMU_LIST beforeArgs, emu::lanes(mask, isSetMask), EMU_LIST afterArgs);              \
    }                                                                                                           \
    template <EMU_LIST types, bool isSetMask = true>                                                            \
    void Name(EMU_LIST before, Array mask[], EMU_LIST after, EMU_AT)                                            \
    {                                                                                                           \
        emu::tell(at, name, EMU_LIST beforeArgs, emu::lanes(mask, isSetMask, sizeof(T)), EMU_LIST afterArgs);   \
    }

// Those, and the form that takes a count.
#define EMU_FORMS(Name, name, types, Count, Array, Params, operands, args)                                      \
    template <EMU_LIST types, bool isSetMask = true>                                                            \
    void Name(EMU_LIST operands, const Count count, EMU_AT)                                                     \
    {                                                                                                           \
        emu::tell(at, name, EMU_LIST args, emu::lanes(count, isSetMask));                                       \
    }                                                                                                           \
    EMU_MASKED(Name, name, types, uint64_t, Array, operands, args, (const uint8_t repeats, const Params& params), \
               (repeats, params))

namespace AscendC {

// 2201 deduces a scalar's type, so it must be the tensor's. 3510 converts it.
#if __NPU_ARCH__ == 3510
#define EMU_SCALAR const std::common_type_t<T>&
#else
#define EMU_SCALAR const T&
#endif

#define EMU_UNARY(Name, name) \
    EMU_FORMS(Name, name, (typename T), int32_t, uint64_t, UnaryRepeatParams, (EMU_IN dst, EMU_IN src), (dst, src))
#define EMU_BINARY(Name, name)                                                                             \
    EMU_FORMS(Name, name, (typename T), int32_t, uint64_t, BinaryRepeatParams, (EMU_IN dst, EMU_IN a, EMU_IN b), \
              (dst, a, b))
#define EMU_WITH_SCALAR(Name, name)                                                                              \
    EMU_FORMS(Name, name, (typename T), int32_t, uint64_t, UnaryRepeatParams, (EMU_IN dst, EMU_IN src, EMU_SCALAR value), \
              (dst, src, value))
#define EMU_WIDENING_BINARY(Name, name)                                                          \
    EMU_FORMS(Name, name, (typename T, typename U), int32_t, const uint64_t, BinaryRepeatParams, \
              (EMU_IN dst, const LocalTensor<U>& a, const LocalTensor<U>& b), (dst, a, b))
#define EMU_WIDENING_WITH_SCALAR(Name, name)                                              \
    EMU_FORMS(Name, name, (typename T, typename U), int32_t, uint64_t, UnaryRepeatParams, \
              (EMU_IN dst, const LocalTensor<U>& src, const U& value), (dst, src, value))
EMU_VECTOR_ROWS

EMU_FORMS(Cast, "cast", (typename U, typename T), uint32_t, const uint64_t, UnaryRepeatParams,
          (const LocalTensor<U>& dst, EMU_IN src, const RoundMode& mode), (dst, src, mode))
EMU_FORMS(Compare, "compare", (typename T, typename U), uint32_t, const uint64_t, BinaryRepeatParams,
          (const LocalTensor<U>& dst, EMU_IN a, EMU_IN b, CMPMODE mode), (dst, a, b, mode))
#define EMU_COMPARES(Name)                                                                             \
    EMU_FORMS(Name, "compares", (typename T, typename U), uint32_t, const uint64_t, UnaryRepeatParams, \
              (const LocalTensor<U>& dst, EMU_IN src, EMU_SCALAR value, CMPMODE mode), (dst, src, value, mode))
EMU_COMPARES(Compares)
EMU_COMPARES(CompareScalar)
#define EMU_SELECT(Second)                                                                        \
    EMU_FORMS(Select, "select", (typename T, typename U), uint32_t, uint64_t, BinaryRepeatParams, \
              (EMU_IN dst, const LocalTensor<U>& bits, EMU_IN a, Second b, SELMODE mode), (dst, bits, a, b, mode))
EMU_SELECT(EMU_IN)
EMU_SELECT(EMU_SCALAR)

template <typename T>
void Duplicate(EMU_IN dst, const T& value, const int32_t& count, EMU_AT) { emu::tell(at, "duplicate", dst, value, count); }
EMU_MASKED(Duplicate, "duplicate", (typename T), uint64_t, uint64_t, (EMU_IN dst, const T& value), (dst, value),
           (const uint8_t repeats, const uint16_t blockStride, const uint8_t repeatStride), (repeats, blockStride, repeatStride))
template <typename T>
void CreateVecIndex(LocalTensor<T> dst, const T& first, uint32_t count, EMU_AT)
{
    emu::tell(at, "create_vec_index", dst, first, count);
}
#define EMU_GATHER_MASK(types, Pattern)                                                                             \
    template <EMU_LIST types>                                                                                       \
    void GatherMask(EMU_IN dst, EMU_IN src, Pattern pattern, const bool reduceMode, const uint32_t mask,            \
                    const GatherMaskParams& params, uint64_t& kept, EMU_AT)                                         \
    {                                                                                                               \
        kept = *emu::ask(at, "gather_mask", dst, src, pattern, reduceMode, mask, params);                           \
    }
EMU_GATHER_MASK((typename T, typename U), const LocalTensor<U>&)
EMU_GATHER_MASK((typename T), const uint8_t)

#define EMU_STRIDES const int32_t dstRep, const int32_t srcBlk, const int32_t srcRep
#define EMU_ORDER ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX
#define EMU_REDUCTION(Name, name, types, Dst, kind, after, afterArgs) \
    EMU_MASKED(Name, name, types, int32_t, const uint64_t, (Dst dst, EMU_IN src), (kind, dst, src), after, afterArgs)
EMU_REDUCTION(ReduceRepeat, "reduce_repeat", (ReduceType kind, typename U, typename T), const LocalTensor<U>&, kind,
              (const int32_t repeats, EMU_STRIDES, EMU_ORDER), (repeats, dstRep, srcBlk, srcRep, order))
EMU_REDUCTION(ReduceDataBlock, "reduce_data_block", (ReduceType kind, typename U, typename T), const LocalTensor<U>&,
              kind, (const int32_t repeats, EMU_STRIDES), (repeats, dstRep, srcBlk, srcRep))

// The older names, and the reductions of a whole tensor. `order` and `index` exist only for Max and Min.
#define EMU_REDUCTIONS(Kind, KIND, name, order, orderArg, index, indexArg)                                             \
    EMU_REDUCTION(WholeReduce##Kind, "reduce_repeat", (typename T), EMU_IN, ReduceType::KIND,                          \
                  (const int32_t repeats, EMU_STRIDES EMU_LIST order), (repeats, dstRep, srcBlk, srcRep EMU_LIST orderArg)) \
    EMU_MASKED(BlockReduce##Kind, "reduce_data_block", (typename T), int32_t, const uint64_t,                          \
               (EMU_IN dst, EMU_IN src, const int32_t repeats), (ReduceType::KIND, dst, src), (EMU_STRIDES),           \
               (repeats, dstRep, srcBlk, srcRep))                                                                      \
    EMU_MASKED(Reduce##Kind, name, (typename T), int32_t, const uint64_t, (EMU_IN dst, EMU_IN src, EMU_IN work),       \
               (dst, src, work), (const int32_t repeats, const int32_t srcRep EMU_LIST index),                         \
               (repeats, srcRep EMU_LIST indexArg))                                                                    \
    template <typename T>                                                                                              \
    void Reduce##Kind(EMU_IN dst, EMU_IN src, EMU_IN work, const int32_t count EMU_LIST index, EMU_AT)                 \
    {                                                                                                                  \
        emu::tell(at, name, dst, src, work, count EMU_LIST indexArg);                                                  \
    }
EMU_REDUCTIONS(Sum, SUM, "reduce_sum", (), (), (), ())
EMU_REDUCTIONS(Max, MAX, "reduce_max", (, EMU_ORDER), (, order), (, bool indexed = false), (, indexed))
EMU_REDUCTIONS(Min, MIN, "reduce_min", (, EMU_ORDER), (, order), (, bool indexed = false), (, indexed))

enum class MaskMode : uint8_t { NORMAL, COUNTER };
inline void SetMaskCount(EMU_AT) { emu::tell(at, "set_mask_count"); }
inline void SetMaskNorm(EMU_AT) { emu::tell(at, "set_mask_norm"); }
inline void ResetMask(EMU_AT) { emu::tell(at, "reset_mask"); }
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(const uint64_t high, const uint64_t low, EMU_AT) { emu::tell(at, "set_vector_mask", high, low); }
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length, EMU_AT)
{
    mode == MaskMode::COUNTER ? emu::tell(at, "set_vector_mask", 0, length) : emu::tell(at, "set_vector_mask", length);
}

} // namespace AscendC
