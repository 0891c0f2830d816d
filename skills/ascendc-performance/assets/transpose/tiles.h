// What the transpose kernels share: finding a core's tiles, and copying a tile's rows.
#pragma once
#include "kernel_operator.h"
#include "tiling_data.h"

using namespace AscendC;

__aicore__ inline int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }
__aicore__ inline int64_t CeilDiv(int64_t length, int64_t factor) { return (length + factor - 1) / factor; }
__aicore__ inline int64_t RoundUp(int64_t length, int64_t unit) { return CeilDiv(length, unit) * unit; }

template <typename T>
constexpr int64_t PER_BLOCK = 32 / sizeof(T);

template <typename T>
__aicore__ inline GlobalTensor<T> InGm(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

// A number for each axis, outermost first.
struct Axes {
    int rank = 0;
    int64_t at[MAX_AXES] = {};

    __aicore__ inline Axes() {}
    template <typename Integer>
    __aicore__ inline Axes(const Integer* values, int64_t count) : rank(count)
    {
        for (int i = 0; i < rank; ++i) {
            at[i] = values[i];
        }
    }
    __aicore__ inline int64_t& operator[](int i) { return at[i]; }
    __aicore__ inline int64_t operator[](int i) const { return at[i]; }
    __aicore__ inline Axes From(int first) const { return Axes(at + first, rank - first); }
};

__aicore__ inline int64_t Volume(const Axes& lengths)
{
    int64_t product = 1;
    for (int i = 0; i < lengths.rank; ++i) {
        product *= lengths[i];
    }
    return product;
}

__aicore__ inline int64_t Dot(const Axes& digits, const Axes& strides)
{
    int64_t sum = 0;
    for (int i = 0; i < digits.rank; ++i) {
        sum += digits[i] * strides[i];
    }
    return sum;
}

// From input order to output order, and back.
__aicore__ inline Axes Permuted(const Axes& values, const Axes& perm)
{
    Axes result = values;
    for (int i = 0; i < perm.rank; ++i) {
        result[i] = values[perm[i]];
    }
    return result;
}

__aicore__ inline Axes Unpermuted(const Axes& values, const Axes& perm)
{
    Axes result = values;
    for (int i = 0; i < perm.rank; ++i) {
        result[perm[i]] = values[i];
    }
    return result;
}

// The axes from `rowFrom` on form a row, which is padded to a multiple of `unit` elements.
__aicore__ inline Axes Strides(const Axes& extents, int rowFrom = 0, int64_t unit = 1)
{
    Axes strides = extents;
    int64_t stride = 1;
    for (int i = extents.rank - 1; i >= 0; --i) {
        strides[i] = stride;
        stride = i == rowFrom ? RoundUp(stride * extents[i], unit) : stride * extents[i];
    }
    return strides;
}

// region: decode
// Splits a tile's number into one digit for each axis. It writes every digit, even after `number` reaches 0.
__aicore__ inline void Decode(int64_t number, const Axes& bases, Axes& digits)
{
    digits.rank = bases.rank;
    for (int i = bases.rank - 1; i >= 0; --i) {
        digits[i] = number % bases[i];
        number /= bases[i];
    }
}
// endregion: decode

struct Range {
    int64_t begin, end;
};

// This core's pieces. The first `longer` cores take one more than `each`.
__aicore__ inline Range Share(int64_t each, int64_t longer)
{
    const int64_t core = GetBlockIdx(), begin = core * each + Least(core, longer);
    return {begin, begin + each + (core < longer)};
}

// A tensor cut into tiles. Everything is in input order.
struct Grid {
    Axes shape, perm, tile, counts, xStrides, yStrides;

    __aicore__ inline Grid(const Axes& shape, const Axes& perm, const Axes& tile)
        : shape(shape), perm(perm), tile(tile), counts(shape), xStrides(Strides(shape)),
          yStrides(Unpermuted(Strides(Permuted(shape, perm)), perm))
    {
        for (int i = 0; i < shape.rank; ++i) {
            counts[i] = CeilDiv(shape[i], tile[i]);
        }
    }

    // The index of the first element of the tile with these digits.
    __aicore__ inline Axes Corner(Axes digits) const
    {
        for (int i = 0; i < shape.rank; ++i) {
            digits[i] *= tile[i];
        }
        return digits;
    }

    // Shorter than `tile` at the end of an axis.
    __aicore__ inline Axes Extents(Axes corner) const
    {
        for (int i = 0; i < shape.rank; ++i) {
            corner[i] = Least(tile[i], shape[i] - corner[i]);
        }
        return corner;
    }
};

// The loops around a row, longest last, with their strides in elements. There are at least three.
struct Loops {
    Axes sizes, gm, ub;

    __aicore__ inline Loops(const Axes& extents, int rowFrom, const Axes& gmStrides, const Axes& ubStrides)
    {
        const int64_t row = Volume(extents.From(rowFrom));
        for (int axis = Least(rowFrom - 3, 0); axis < rowFrom; ++axis) {
            const int64_t size = axis < 0 ? 1 : extents[axis];
            int i = sizes.rank++;
            for (; i > 0 && sizes[i - 1] > size; --i) {
                sizes[i] = sizes[i - 1], gm[i] = gm[i - 1], ub[i] = ub[i - 1];
            }
            sizes[i] = size, gm[i] = size > 1 ? gmStrides[axis] : row, ub[i] = size > 1 ? ubStrides[axis] : 0;
        }
    }
};

// region: copy-rows
// Copies a tile's rows between GM and UB, where each starts on a block. The axes from `rowFrom` on form a row.
template <bool toUb, typename T>
__aicore__ inline void CopyRows(const GlobalTensor<T>& gm, const LocalTensor<T>& ub, const Axes& extents, int rowFrom,
                                const Axes& gmStrides, const Axes& ubStrides)
{
    constexpr int64_t ITEM = sizeof(T);
    Loops loops(extents, rowFrom, gmStrides, ubStrides);
    const int64_t row = Volume(extents.From(rowFrom));

    // The longest loop becomes the bursts. Their gap is in bytes in GM, and in blocks in UB.
    const int burst = --loops.sizes.rank;
    const int64_t gmGap = (loops.gm[burst] - row) * ITEM;
    const int64_t ubGap = loops.ub[burst] > 0 ? (loops.ub[burst] - row) / PER_BLOCK<T> : 0;
    DataCopyExtParams bursts{static_cast<uint16_t>(loops.sizes[burst]), static_cast<uint32_t>(row * ITEM), 0, 0, 0};
    bursts.srcStride = toUb ? gmGap : ubGap;
    bursts.dstStride = toUb ? ubGap : gmGap;

#if __NPU_ARCH__ == 3510
    // Loop mode takes the next two. Its strides are bytes from start to start.
    constexpr DataCopyMVType DIRECTION = toUb ? DataCopyMVType::OUT_TO_UB : DataCopyMVType::UB_TO_OUT;
    const int one = --loops.sizes.rank, two = --loops.sizes.rank;
    const Axes &src = toUb ? loops.gm : loops.ub, &dst = toUb ? loops.ub : loops.gm;
    LoopModeParams mode;
    mode.loop1Size = loops.sizes[one], mode.loop1SrcStride = src[one] * ITEM, mode.loop1DstStride = dst[one] * ITEM;
    mode.loop2Size = loops.sizes[two], mode.loop2SrcStride = src[two] * ITEM, mode.loop2DstStride = dst[two] * ITEM;
    SetLoopModePara(mode, DIRECTION);
#endif
    Axes digits;
    for (int64_t call = 0, calls = Volume(loops.sizes); call < calls; ++call) {
        Decode(call, loops.sizes, digits);
        if constexpr (toUb) {
            DataCopyPad(ub[Dot(digits, loops.ub)], gm[Dot(digits, loops.gm)], bursts, DataCopyPadExtParams<T>{});
        } else {
            DataCopyPad(gm[Dot(digits, loops.gm)], ub[Dot(digits, loops.ub)], bursts);
        }
    }
#if __NPU_ARCH__ == 3510
    ResetLoopModePara(DIRECTION); // or it would wrap every later copy
#endif
}
// endregion: copy-rows

// Each slot is filled and then emptied, with no vector work between. Its depth is 1 however many slots it has.
using PassQueue = TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>;

template <typename T>
__aicore__ inline DataCopyExtParams Exactly(int64_t count)
{
    return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
}
