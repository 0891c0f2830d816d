// The register API of 3510. A register's address is its identity; its contents live in the emulator.
#pragma once

#include "tensors.h"

namespace emu {

struct VectorScope {
    At at_;
    explicit VectorScope(EMU_AT) : at_(at) { tell(at, "enter_vector_function"); }
    ~VectorScope() { tell(at_, "leave_vector_function"); }
};

template <typename T>
struct Pointer {
    const T* ub;
    void pack_() const { putPointer(ub, type<T>().name); }
};
template <typename T>
Pointer<T> ub(const T* address) { return {address}; }

} // namespace emu

#define __VEC_SCOPE__ if (::emu::VectorScope emuScope; true)

template <auto function, typename... Args>
void asc_vf_call(Args&&... args) { function(args...); }

namespace AscendC {

template <auto function, typename... Args>
void VF_CALL(Args&&... args) { function(args...); }

namespace Reg {

using AscendC::ReduceType;
struct DefaultType {};
struct RegTrait {
    int count;
};
inline constexpr RegTrait RegTraitNumOne{1};
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class HighLowPart { LOWEST };

template <typename T, const RegTrait& trait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    RegTensor() {}
    RegTensor(const RegTensor& other, EMU_AT) { emu::tell(at, "reg.move", *this, other); }
    RegTensor& operator=(const RegTensor& other) { return emu::tell(emu::At(), "reg.move", *this, other), *this; }
    void pack_() const { emu::putText('R', emu::type<T>().name, reinterpret_cast<long long>(this)); }
};

struct MaskReg {
    MaskReg() {}
    MaskReg(const MaskReg& other, EMU_AT) { emu::tell(at, "reg.move", *this, other); }
    MaskReg& operator=(const MaskReg& other) { return emu::tell(emu::At(), "reg.move", *this, other), *this; }
    void pack_() const { emu::putText('M', "", reinterpret_cast<long long>(this)); }
};

struct AddrReg {
    uint32_t offset = 0; // elements
};
template <typename T>
AddrReg CreateAddrReg(uint16_t i0, uint32_t s0, uint16_t i1 = 0, uint32_t s1 = 0, uint16_t i2 = 0, uint32_t s2 = 0,
                      uint16_t i3 = 0, uint32_t s3 = 0)
{
    return {i0 * s0 + i1 * s1 + i2 * s2 + i3 * s3};
}

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
    void pack_() const { emu::packAll("CastTrait", layoutMode, satMode, mrgMode, roundMode); }
};

template <typename T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
MaskReg CreateMask(EMU_AT)
{
    MaskReg mask;
    emu::tell(at, "reg.create_mask", emu::type<T>(), pattern, mask);
    return mask;
}
template <typename T, const RegTrait& trait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining, EMU_AT)
{
    MaskReg mask;
    emu::tell(at, "reg.update_mask", emu::type<T>(), remaining, mask);
    remaining -= remaining < GetVecLen() / sizeof(T) ? remaining : GetVecLen() / sizeof(T);
    return mask;
}

#define EMU_MODE typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING
#define EMU_REG_UNARY(Name, name)   \
    template <EMU_MODE, typename U> \
    void Name(U& dst, U& src, MaskReg& mask, EMU_AT) { emu::tell(at, name, dst, src, mask, mode); }
#define EMU_REG_BINARY(Name, name)  \
    template <EMU_MODE, typename U> \
    void Name(U& dst, U& a, U& b, MaskReg& mask, EMU_AT) { emu::tell(at, name, dst, a, b, mask, mode); }
#define EMU_REG_WITH_SCALAR(Name, name)                                                                      \
    template <typename T = DefaultType, typename S, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U> \
    void Name(U& dst, U& src, S value, MaskReg& mask, EMU_AT) { emu::tell(at, name, dst, src, value, mask, mode); }
EMU_REG_ROWS

template <typename T = DefaultType, typename U>
void Move(U& dst, U& src, EMU_AT) { emu::tell(at, "reg.move", dst, src); }
template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U>
void Move(U& dst, U& src, MaskReg mask, EMU_AT) { emu::tell(at, "reg.move", dst, src, mask); }
template <typename T = DefaultType, typename S, typename U>
void Duplicate(U& dst, S value, EMU_AT) { emu::tell(at, "reg.duplicate", dst, value); }
template <EMU_MODE, typename S, typename U, std::enable_if_t<!std::is_same_v<S, U>, int> = 0>
void Duplicate(U& dst, const S& value, MaskReg& mask, EMU_AT) { emu::tell(at, "reg.duplicate", dst, value, mask, mode); }
template <typename T = DefaultType, HighLowPart lane = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename U>
void Duplicate(U& dst, U& src, MaskReg& mask, EMU_AT) { emu::tell(at, "reg.duplicate", dst, src, mask, mode); }
template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename S, typename U>
void Arange(U& dst, S start, EMU_AT) { emu::tell(at, "reg.arange", dst, start, order); }
template <typename T = DefaultType, typename U>
void Select(U& dst, U& a, U& b, MaskReg& mask, EMU_AT) { emu::tell(at, "reg.select", dst, a, b, mask); }
template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U>
void Compare(MaskReg& dst, U& a, U& b, MaskReg& mask, EMU_AT) { emu::tell(at, "reg.compare", mode, dst, a, b, mask); }
template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S>
void Compares(MaskReg& dst, U& a, S b, MaskReg& mask, EMU_AT) { emu::tell(at, "reg.compares", mode, dst, a, b, mask); }
template <typename T, typename U, const CastTrait& trait, typename D, typename S>
void Cast(D& dst, S& src, MaskReg& mask, EMU_AT) { emu::tell(at, "reg.cast", dst, src, mask, trait); }
template <ReduceType kind = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename D, typename S>
void Reduce(D& dst, const S& src, const MaskReg& mask, EMU_AT) { emu::tell(at, "reg.reduce", kind, dst, src, mask); }
template <ReduceType kind = ReduceType::SUM, EMU_MODE, typename U>
void ReduceDataBlock(U& dst, const U& src, const MaskReg& mask, EMU_AT)
{
    emu::tell(at, "reg.reduce_data_block", kind, dst, src, mask);
}
template <MemType src, MemType dst>
void LocalMemBar(EMU_AT) { emu::tell(at, "reg.local_mem_bar", src, dst); }

// Loads and stores: plain, with a pointer that advances afterwards, or offset by an address register.
template <typename U>
struct Pair {
    U &first, &second;
    void pack_() const { emu::packAll("", first, second); }
};
#define EMU_UPDATE static_assert(post == PostLiteral::POST_MODE_UPDATE, "only POST_MODE_UPDATE is supported here")
#define EMU_LOADS(dist, registers, packed)                                                                          \
    template <typename T, LoadDist dist, typename U>                                                                \
    void LoadAlign(EMU_LIST registers, T* src, EMU_AT) { emu::tell(at, "reg.load_align", packed, emu::ub(src), mode); } \
    template <typename T, LoadDist dist, typename U>                                                                \
    void LoadAlign(EMU_LIST registers, T* src, AddrReg by, EMU_AT)                                                  \
    {                                                                                                               \
        emu::tell(at, "reg.load_align", packed, emu::ub(src + by.offset), mode);                                    \
    }                                                                                                               \
    template <typename T, PostLiteral post, LoadDist dist, typename U>                                              \
    void LoadAlign(EMU_LIST registers, T*& src, int32_t stride, EMU_AT)                                             \
    {                                                                                                               \
        EMU_UPDATE;                                                                                                 \
        emu::tell(at, "reg.load_align", packed, emu::ub(src), mode), src += stride;                                 \
    }
EMU_LOADS(mode = LoadDist::DIST_NORM, (U& dst), dst)
EMU_LOADS(mode, (U& even, U& odd), (Pair<U>{even, odd}))

#define EMU_STORES(dist, registers, packed)                                             \
    template <typename T, StoreDist dist, typename U>                                   \
    void StoreAlign(T* dst, EMU_LIST registers, MaskReg& mask, EMU_AT)                  \
    {                                                                                   \
        emu::tell(at, "reg.store_align", emu::ub(dst), packed, mask, mode);             \
    }                                                                                   \
    template <typename T, StoreDist dist, typename U>                                   \
    void StoreAlign(T* dst, EMU_LIST registers, AddrReg by, MaskReg& mask, EMU_AT)      \
    {                                                                                   \
        emu::tell(at, "reg.store_align", emu::ub(dst + by.offset), packed, mask, mode); \
    }
EMU_STORES(mode = StoreDist::DIST_NORM, (U& src), src)
EMU_STORES(mode, (U& even, U& odd), (Pair<U>{even, odd}))
template <typename T, PostLiteral post, StoreDist mode = StoreDist::DIST_NORM, typename U>
void StoreAlign(T*& dst, U& src, int32_t stride, MaskReg& mask, EMU_AT)
{
    EMU_UPDATE;
    StoreAlign<T, mode>(dst, src, mask, at), dst += stride;
}

// Block by block. With POST_MODE_NORMAL the repeat stride offsets this access, and the pointer stays.
#define EMU_BLOCKS(Name, name, operands, moving, pointer, args, forwarded)                                   \
    template <typename T, DataCopyMode copy, typename U>                                                     \
    void Name(EMU_LIST operands, uint32_t blockStride, MaskReg& mask, EMU_AT)                                \
    {                                                                                                        \
        emu::tell(at, name, EMU_LIST args, blockStride, mask);                                               \
    }                                                                                                        \
    template <typename T, DataCopyMode copy, PostLiteral post, typename U>                                   \
    void Name(EMU_LIST moving, uint32_t blockStride, uint32_t repeatStride, MaskReg& mask, EMU_AT)           \
    {                                                                                                        \
        T* const next = pointer + repeatStride * 32 / sizeof(T);                                             \
        T* const here = post == PostLiteral::POST_MODE_UPDATE ? pointer : next;                              \
        Name<T, copy>(EMU_LIST forwarded, blockStride, mask, at);                                            \
        pointer = post == PostLiteral::POST_MODE_UPDATE ? next : pointer;                                    \
    }
EMU_BLOCKS(LoadAlign, "reg.load_blocks", (U& dst, T* src), (U& dst, T*& src), src, (dst, emu::ub(src)), (dst, here))
EMU_BLOCKS(StoreAlign, "reg.store_blocks", (T* dst, U& src), (T*& dst, U& src), dst, (emu::ub(dst), src), (here, src))

} // namespace Reg

namespace MicroAPI = Reg;

} // namespace AscendC
