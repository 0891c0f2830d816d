// The frame of a kernel that reduces each row of x and then writes a row of y: norms and softmax.
#pragma once
#include "tile_math.h"

constexpr uint32_t MOST_ROWS = 128; // in a tile
constexpr uint32_t SPREAD = MOST_ROWS * PER_BLOCK; // floats that hold one statistic, as a block for each row

// region: tiling
struct RowTiling {
    uint64_t rows;
    uint64_t share;    // rows for each core
    uint32_t cols;
    uint32_t tile;     // floats in a tile. A longer row is taken in pieces of this size.
    uint32_t tileRows; // 1 for such a row
    float inverse;     // 1 / cols
};

// Returns the number of cores to launch. `vectors` counts the kernel's own tile-sized buffers, such as gamma's.
template <typename T>
uint32_t PlanRows(RowTiling& tiling, uint64_t rows, uint32_t cols, uint32_t cores, uint32_t ubBytes, uint32_t vectors)
{
    const uint32_t statisticBytes = 2 * (MOST_ROWS + SPREAD) * sizeof(float);
    const uint32_t elementBytes = 2 * SLOTS * sizeof(T) + (2 + vectors) * sizeof(float);
    tiling.rows = cols == 0 ? 0 : rows;
    tiling.share = host::CeilDiv(tiling.rows, cores);
    tiling.cols = cols;
    tiling.tile = (ubBytes - statisticBytes) / elementBytes / LANES * LANES;
    tiling.tileRows = host::Least(host::RowsThatFit(cols, sizeof(T), tiling.tile), MOST_ROWS);
    tiling.inverse = cols == 0 ? 0.0f : 1.0 / cols;
    return tiling.rows == 0 ? 1 : host::CeilDiv(tiling.rows, tiling.share);
}
// endregion: tiling

template <typename T>
class Rows {
public:
    __aicore__ inline Rows(TPipe& pipe, GM_ADDR xAddress, GM_ADDR yAddress, const RowTiling& tiling)
        : tiling_(tiling), xGm_(InGm<T>(xAddress)), yGm_(InGm<T>(yAddress)),
          tiles_(pipe, tiling.tile * sizeof(T), tiling.tile * sizeof(T))
    {
        x_ = NewFloats(pipe, tiling.tile);
        work_ = NewFloats(pipe, tiling.tile);
        total_ = NewFloats(pipe, MOST_ROWS);
        part_ = NewFloats(pipe, MOST_ROWS);
        begin = GetBlockIdx() * tiling.share;
        end = begin + tiling.share < tiling.rows ? begin + tiling.share : tiling.rows;
        resident = tiling.cols <= tiling.tile;
    }

    // Chooses the piece that the other calls work on.
    __aicore__ inline void MoveTo(uint64_t row, uint64_t col)
    {
        size_ = TileOf<T>(AtMost(end - row, tiling_.tileRows), AtMost(tiling_.cols - col, tiling_.tile));
        col_ = col;
        offset_ = row * tiling_.cols + col;
    }

    __aicore__ inline void Load() { tiles_.Load(x_, xGm_[offset_], size_, tiling_.cols); }
    __aicore__ inline void Store() { tiles_.Store(yGm_[offset_], x_, size_, tiling_.cols); }

    // The piece's columns of a vector that has one value for each column.
    __aicore__ inline void LoadVector(const LocalTensor<float>& dst, GM_ADDR vector)
    {
        tiles_.Load(dst, InGm<T>(vector)[col_], TileOf<T>(1, size_.cols));
    }

    template <Op op>
    __aicore__ inline void PerRow(const LocalTensor<float>& blocks) { Apply<op>(x_, blocks, size_, With::BLOCKS); }
    template <Op op>
    __aicore__ inline void PerColumn(const LocalTensor<float>& vector) { Apply<op>(x_, vector, size_, With::ROW); }

    __aicore__ inline void Exponentiate()
    {
        PipeBarrier<PIPE_V>();
        Exp(x_, x_, FloatTiles::Count(size_));
    }

    // region: accumulate
    // Takes the piece, or its squares, into each row's total. A row's first piece starts the total.
    template <Op op, bool squares = false>
    __aicore__ inline void Accumulate()
    {
        PipeBarrier<PIPE_V>();
        if constexpr (squares) {
            Mul(work_, x_, x_, FloatTiles::Count(size_));
        } else {
            Muls(work_, x_, 1.0f, FloatTiles::Count(size_));
        }
        FoldColumns<op>(col_ == 0 ? total_ : part_, work_, size_);
        if (col_ != 0) {
            Apply<op>(total_, part_, TileOf<float>(1, size_.rows), With::TILE);
        }
    }
    // endregion: accumulate

    __aicore__ inline void Average()
    {
        PipeBarrier<PIPE_V>();
        Muls(total_, total_, tiling_.inverse, size_.rows);
    }

    // total = sqrt(total + epsilon), to divide by. Rsqrt is documented as too coarse.
    __aicore__ inline void Root(float epsilon)
    {
        PipeBarrier<PIPE_V>();
        Adds(total_, total_, epsilon, size_.rows);
        PipeBarrier<PIPE_V>();
        Sqrt(total_, total_, size_.rows);
    }

    // Keeps the totals as an operand for PerRow. They never pass through the scalar unit.
    __aicore__ inline void Keep(const LocalTensor<float>& statistic)
    {
        PipeBarrier<PIPE_V>();
        Brcb(statistic, total_, DivCeil(size_.rows, 8), BrcbRepeatParams{1, 8});
    }

    uint64_t begin, end; // this core's rows
    bool resident;       // a row is one piece, and stays in UB from pass to pass

private:
    RowTiling tiling_;
    GlobalTensor<T> xGm_, yGm_;
    FloatTiles tiles_;
    LocalTensor<float> x_, work_, total_, part_;
    TileSize size_;
    uint64_t col_, offset_;
};
