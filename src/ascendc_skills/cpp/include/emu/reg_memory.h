// Loads and stores between UB and registers, and the barrier between them.
#pragma once

#include "registers.h"

namespace AscendC::Reg {

template <MemType src, MemType dst>
void LocalMemBar(EMU_AT) { emu::flushSteps(), emu::tell(at, "reg.local_mem_bar", src, dst); }

// Aligned loads and stores: plain, offset by an address register, or with a pointer that advances afterwards.
#define EMU_REGISTER typename Register, typename = typename Register::ActualT
#define EMU_LOADS(Name, byDefault, registers, packed)                                   \
    template <typename T, LoadDist dist byDefault, EMU_REGISTER>                        \
    void Name(EMU_LIST registers, T* src, EMU_AT)                                       \
    {                                                                                   \
        EMU_CALL(Register, "reg.load_align", packed, emu::ub(src), dist)                \
    }                                                                                   \
    template <typename T, LoadDist dist byDefault, EMU_REGISTER>                        \
    void Name(EMU_LIST registers, T* src, AddrReg by, EMU_AT)                           \
    {                                                                                   \
        EMU_CALL(Register, "reg.load_align", packed, by.from_(src), dist)               \
    }                                                                                   \
    template <typename T, PostLiteral post, LoadDist dist byDefault, EMU_REGISTER>      \
    void Name(EMU_LIST registers, T*& src, int32_t stride, EMU_AT)                      \
    {                                                                                   \
        EMU_UPDATE;                                                                     \
        EMU_CALL(Register, "reg.load_align", packed, emu::ub(src), dist) src += stride; \
    }
#define EMU_STORES(Name, byDefault, registers, packed)                           \
    template <typename T, StoreDist dist byDefault, EMU_REGISTER>                \
    void Name(T* dst, EMU_LIST registers, MaskReg& mask, EMU_AT)                 \
    {                                                                            \
        EMU_CALL(Register, "reg.store_align", emu::ub(dst), packed, mask, dist)  \
    }                                                                            \
    template <typename T, StoreDist dist byDefault, EMU_REGISTER>                \
    void Name(T* dst, EMU_LIST registers, AddrReg by, MaskReg& mask, EMU_AT)     \
    {                                                                            \
        EMU_CALL(Register, "reg.store_align", by.from_(dst), packed, mask, dist) \
    }
// Block by block. With POST_MODE_NORMAL the repeat stride offsets this access, and the pointer stays.
#define EMU_BLOCKS(Name, name, operands, moving, pointer, args, forwarded)                         \
    template <typename T, DataCopyMode copy, typename Register>                                    \
    void Name(EMU_LIST operands, uint32_t blockStride, MaskReg& mask, EMU_AT)                      \
    {                                                                                              \
        EMU_CALL(Register, name, EMU_LIST args, blockStride, mask)                                 \
    }                                                                                              \
    template <typename T, DataCopyMode copy, PostLiteral post, typename Register>                  \
    void Name(EMU_LIST moving, uint32_t blockStride, uint32_t repeatStride, MaskReg& mask, EMU_AT) \
    {                                                                                              \
        T* const next = pointer + int16_t(repeatStride) * (32 / int{sizeof(T)});                   \
        T* const here = post == PostLiteral::POST_MODE_UPDATE ? pointer : next;                    \
        Name<T, copy>(EMU_LIST forwarded, blockStride, mask, at);                                  \
        pointer = post == PostLiteral::POST_MODE_UPDATE ? next : pointer;                          \
    }
// A mask's pointer advances in bytes.
#define EMU_MASK_COPY(Name, name, operands, moving, pointer, args, offset)                           \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                       \
    void Name(EMU_LIST operands, EMU_AT) { emu::step(at, name, EMU_LIST args, dist); }               \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                       \
    void Name(EMU_LIST operands, AddrReg by, EMU_AT) { emu::step(at, name, EMU_LIST offset, dist); } \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                     \
    void Name(EMU_LIST moving, int32_t bytes, EMU_AT)                                                \
    {                                                                                                \
        EMU_UPDATE;                                                                                  \
        emu::step(at, name, EMU_LIST args, dist);                                                    \
        pointer = (T*)((const char*)pointer + bytes);                                                \
    }
#define EMU_LOAD_ALIGN(Name)                                                                                        \
    EMU_LOADS(Name, = LoadDist::DIST_NORM, (Register& dst), dst)                                                    \
    EMU_LOADS(Name, , (Register& even, Register& odd), (emu::Pair<Register>{even, odd}))                            \
    EMU_BLOCKS(Name, "reg.load_blocks", (Register& dst, T* src), (Register& dst, T*& src), src,                     \
               (dst, emu::ub(src)), (dst, here))                                                                    \
    EMU_MASK_COPY(Name, "reg.load_mask", (MaskReg& dst, T* src), (MaskReg& dst, T*& src), src, (dst, emu::ub(src)), \
                  (dst, by.from_(src)))
#define EMU_STORE_ALIGN(Name)                                                                                        \
    EMU_STORES(Name, = StoreDist::DIST_NORM, (Register& src), src)                                                   \
    EMU_STORES(Name, , (Register& even, Register& odd), (emu::Pair<Register>{even, odd}))                            \
    template <typename T, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, typename Register>                \
    void Name(T*& dst, Register& src, int32_t stride, MaskReg& mask, EMU_AT)                                         \
    {                                                                                                                \
        EMU_UPDATE;                                                                                                  \
        Name<T, dist>(dst, src, mask, at), dst += stride;                                                            \
    }                                                                                                                \
    EMU_BLOCKS(Name, "reg.store_blocks", (T* dst, Register& src), (T*& dst, Register& src), dst,                     \
               (emu::ub(dst), src), (here, src))                                                                     \
    EMU_MASK_COPY(Name, "reg.store_mask", (T* dst, MaskReg& src), (T*& dst, MaskReg& src), dst, (emu::ub(dst), src), \
                  (by.from_(dst), src))
EMU_BOTH(EMU_LOAD_ALIGN, LoadAlign, DataCopy)
EMU_BOTH(EMU_STORE_ALIGN, StoreAlign, DataCopy)

// Unaligned loads and stores.
#define EMU_POST PostLiteral post = PostLiteral::POST_MODE_UPDATE
#define EMU_LOAD_PRE(Name)                                              \
    template <typename T>                                               \
    void Name(UnalignReg& ureg, T* src, const AddrReg& by = {}, EMU_AT) \
    {                                                                   \
        emu::step(at, "reg.load_un_align_pre", ureg, by.from_(src));    \
    }
#define EMU_LOAD_UNALIGN(Name)                                                                  \
    template <typename T, typename Register>                                                    \
    void Name(Register& dst, UnalignReg& ureg, T* src, EMU_AT)                                  \
    {                                                                                           \
        EMU_CALL(Register, "reg.load_un_align", dst, ureg, emu::ub(src))                        \
    }                                                                                           \
    template <typename T, typename Register>                                                    \
    void Name(Register& dst, UnalignReg& ureg, T*& src, AddrReg& by, uint32_t, EMU_AT)          \
    {                                                                                           \
        EMU_CALL(Register, "reg.load_un_align", dst, ureg, by.from_(src))                       \
    }                                                                                           \
    template <typename T, EMU_POST, typename Register>                                          \
    void Name(Register& dst, UnalignReg& ureg, T*& src, uint32_t stride, EMU_AT)                \
    {                                                                                           \
        EMU_UPDATE;                                                                             \
        EMU_CALL(Register, "reg.load_un_align", dst, ureg, emu::ub(src), stride) src += stride; \
    }
#define EMU_STORE_UNALIGN(Name)                                                                               \
    template <typename T, EMU_POST, typename Register>                                                        \
    void Name(T*& dst, Register& src, UnalignReg& ureg, uint32_t count, EMU_AT)                               \
    {                                                                                                         \
        EMU_UPDATE;                                                                                           \
        EMU_CALL(Register, "reg.store_un_align", emu::ub(dst), src, ureg, count) dst += count;                \
    }                                                                                                         \
    template <typename T, EMU_POST, typename Register>                                                        \
    void Name(T*& dst, Register& src, UnalignReg& ureg, AddrReg& by, EMU_AT)                                  \
    {                                                                                                         \
        EMU_CALL(Register, "reg.store_un_align", by.from_(dst), src, ureg, VECTOR_REG_WIDTH / sizeof(T))      \
    }                                                                                                         \
    template <typename T, EMU_POST, EMU_REGISTER>                                                             \
    void Name(T* dst, Register& src, UnalignReg& ureg, EMU_AT)                                                \
    {                                                                                                         \
        EMU_CALL(Register, "reg.store_squeezed", emu::ub(dst), src, ureg)                                     \
    }                                                                                                         \
    template <typename T>                                                                                     \
    void Name(T*& dst, MaskReg& src, UnalignReg& ureg, EMU_AT)                                                \
    {                                                                                                         \
        emu::step(at, "reg.store_mask_un_align", emu::ub(dst), src, ureg), dst += 32 / sizeof(T) / sizeof(T); \
    }
#define EMU_STORE_POST(Name)                                                                                      \
    template <typename T>                                                                                         \
    void Name(T* dst, UnalignReg& ureg, EMU_AT) { emu::step(at, "reg.store_un_align_post", emu::ub(dst), ureg); } \
    template <typename T>                                                                                         \
    void Name(T*& dst, UnalignReg& ureg, AddrReg&, EMU_AT) { Name(dst, ureg, at); }                               \
    template <typename T, EMU_POST>                                                                               \
    void Name(T*& dst, UnalignReg& ureg, int32_t stride, EMU_AT)                                                  \
    {                                                                                                             \
        Name(dst, ureg, at), dst += post == PostLiteral::POST_MODE_UPDATE ? stride : 0;                           \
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
#define EMU_GATHER(Name)                                                                  \
    template <EMU_T, typename V, typename U = DefaultType, typename Register, typename S> \
    void Name(Register& dst, V* src, S& index, MaskReg& mask, EMU_AT)                     \
    {                                                                                     \
        EMU_HOLDS(U, S); EMU_CALL(Register, "reg.gather", dst, emu::ub(src), index, mask) \
    }
#define EMU_GATHER_B(Name)                                                 \
    template <typename T, typename Register, typename S>                   \
    void Name(Register& dst, T* src, S& index, MaskReg& mask, EMU_AT)      \
    {                                                                      \
        EMU_CALL(Register, "reg.gather_b", dst, emu::ub(src), index, mask) \
    }
#define EMU_SCATTER(Name)                                                                  \
    template <typename T, typename U = DefaultType, typename Register, typename S>         \
    void Name(T* dst, Register& src, S& index, MaskReg& mask, EMU_AT)                      \
    {                                                                                      \
        EMU_HOLDS(U, S); EMU_CALL(Register, "reg.scatter", emu::ub(dst), src, index, mask) \
    }
EMU_BOTH(EMU_GATHER, Gather, DataCopyGather)
EMU_BOTH(EMU_GATHER_B, GatherB, DataCopyGatherB)
EMU_BOTH(EMU_SCATTER, Scatter, DataCopyScatter)

} // namespace AscendC::Reg
