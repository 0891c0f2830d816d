// Moves 2-D tiles between GM and UB, so that a kernel computes in float whatever its tensors hold.
// In these headers and the kernels on them, a barrier stands before the instruction that needs it.
#pragma once
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t SLOTS = 2; // one tile is copied while another is computed
constexpr uint32_t LANES = 64; // floats in a repeat
constexpr uint32_t PER_BLOCK = 8; // floats in a block

struct TileSize {
    uint32_t rows;
    uint32_t cols;
    uint32_t pitch; // elements from one row to the next in UB
};

// A copy starts each row on a 32 B boundary, so the pitch follows the tensor's type and not float.
template <typename T>
__aicore__ inline TileSize TileOf(uint32_t rows, uint32_t cols)
{
    return {rows, cols, AlignUp(cols, 32 / sizeof(T))};
}

__aicore__ inline uint32_t AtMost(uint64_t left, uint32_t most)
{
    return left < most ? left : most;
}

template <typename T>
__aicore__ inline GlobalTensor<T> InGm(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

__aicore__ inline LocalTensor<float> NewFloats(TPipe& pipe, uint32_t count)
{
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(float));
    return buffer.Get<float>();
}

class FloatTiles {
public:
    // The sizes are those of one slot. For a one-byte type, allow 4 B for each element.
    __aicore__ inline FloatTiles(TPipe& pipe, uint32_t inBytes, uint32_t outBytes)
        : inBytes_(inBytes), outBytes_(outBytes)
    {
        pipe.InitBuffer(inQueue_, SLOTS, inBytes);
        pipe.InitBuffer(outQueue_, SLOTS, outBytes);
    }

    // region: load
    template <typename T>
    __aicore__ inline void Load(const LocalTensor<float>& dst, const GlobalTensor<T>& src, TileSize size,
                                uint64_t gmPitch = 0)
    {
        LocalTensor<T> slot = inQueue_.AllocTensor<T>();
        const uint16_t bursts = size.rows;
        const DataCopyExtParams rows{bursts, Bytes<T>(size.cols), Gap<T>(size, gmPitch), 0, 0};
        DataCopyPad(slot, src, rows, DataCopyPadExtParams<T>{false, 0, 0, 0});
        inQueue_.EnQue(slot);
        slot = inQueue_.DeQue<T>();
        Convert(dst, slot, slot[inBytes_ / 2 / sizeof(T)], Count(size));
        inQueue_.FreeTensor(slot);
    }
    // endregion: load

    template <typename T>
    __aicore__ inline void Store(const GlobalTensor<T>& dst, const LocalTensor<float>& src, TileSize size,
                                 uint64_t gmPitch = 0)
    {
        LocalTensor<T> slot = outQueue_.AllocTensor<T>();
        Convert(slot, src, slot[outBytes_ / 2 / sizeof(T)], Count(size));
        outQueue_.EnQue(slot);
        slot = outQueue_.DeQue<T>();
        const uint16_t bursts = size.rows;
        const DataCopyExtParams rows{bursts, Bytes<T>(size.cols), 0, Gap<T>(size, gmPitch), 0};
        DataCopyPad(dst, slot, rows);
        outQueue_.FreeTensor(slot);
    }

    // The elements from a tile's first to its last, with the padding between its rows.
    static __aicore__ inline uint32_t Count(TileSize size) { return (size.rows - 1) * size.pitch + size.cols; }

private:
    template <typename T>
    static __aicore__ inline uint32_t Bytes(uint64_t elements) { return elements * sizeof(T); }

    template <typename T>
    static __aicore__ inline uint32_t Gap(TileSize size, uint64_t gmPitch)
    {
        return size.rows > 1 ? Bytes<T>(gmPitch - size.cols) : 0;
    }

    // No chip casts between float and one byte, so that goes through half, in the spare part of the slot.
    template <typename To, typename From, typename T>
    static __aicore__ inline void Convert(const LocalTensor<To>& dst, const LocalTensor<From>& src,
                                          const LocalTensor<T>& spare, uint32_t count)
    {
        constexpr RoundMode mode = Std::is_same<To, float>::value ? RoundMode::CAST_NONE : RoundMode::CAST_RINT;
        PipeBarrier<PIPE_V>();
        if constexpr (Std::is_same<To, From>::value) {
            Muls(dst, src, 1.0f, count);
        } else if constexpr (sizeof(T) == 1) {
            const LocalTensor<half> halves = spare.template ReinterpretCast<half>();
            Cast(halves, src, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            Cast(dst, halves, mode, count);
        } else {
            Cast(dst, src, mode, count);
        }
    }

    uint32_t inBytes_, outBytes_;
    TQue<TPosition::VECIN, 1> inQueue_;
    TQue<TPosition::VECOUT, 1> outQueue_;
};

namespace host {

inline uint64_t CeilDiv(uint64_t a, uint64_t b) { return (a + b - 1) / b; }
inline uint64_t Least(uint64_t a, uint64_t b) { return a < b ? a : b; }

// How many rows of `cols` elements fit a tile. Several need a pitch of at most 255 blocks, the widest repeat stride.
inline uint32_t RowsThatFit(uint64_t cols, uint32_t item, uint32_t tile)
{
    const uint64_t pitch = CeilDiv(cols * item, 32) * 32 / item;
    return pitch == 0 || pitch > Least(tile, 255 * PER_BLOCK) ? 1 : tile / pitch;
}

} // namespace host
