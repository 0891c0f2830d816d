// Queues for kernels that load, add up and store whole rows of floats. It takes four rows of UB, each padded to 32 B.
#pragma once

#include "kernel_operator.h"

class RowSums {
public:
    __aicore__ inline RowSums(AscendC::TPipe& pipe, GM_ADDR source, GM_ADDR target, uint32_t cols)
        : cols_(cols), exact_{1, static_cast<uint32_t>(cols * sizeof(float)), 0, 0, 0}
    {
        source_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(source));
        target_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(target));
        pipe.InitBuffer(inQueue_, SLOTS, cols * sizeof(float));
        pipe.InitBuffer(outQueue_, SLOTS, cols * sizeof(float));
    }

    // Source rows [first, last), added in that order. No rows give zeros.
    __aicore__ inline AscendC::LocalTensor<float> Sum(uint64_t first, uint64_t last)
    {
        const AscendC::DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        AscendC::LocalTensor<float> total = outQueue_.AllocTensor<float>();
        AscendC::Duplicate(total, 0.0f, cols_);
        for (uint64_t row = first; row < last; ++row) {
            AscendC::LocalTensor<float> term = inQueue_.AllocTensor<float>();
            AscendC::DataCopyPad(term, source_[row * cols_], exact_, noPadding);
            inQueue_.EnQue(term);
            term = inQueue_.DeQue<float>();
            AscendC::PipeBarrier<PIPE_V>();
            AscendC::Add(total, total, term, cols_);
            inQueue_.FreeTensor(term);
        }
        return total;
    }

    // Copies a sum to each of the target rows [first, last), and frees it.
    __aicore__ inline void Store(AscendC::LocalTensor<float> total, uint64_t first, uint64_t last)
    {
        outQueue_.EnQue(total);
        total = outQueue_.DeQue<float>();
        for (uint64_t row = first; row < last; ++row) {
            AscendC::DataCopyPad(target_[row * cols_], total, exact_);
        }
        outQueue_.FreeTensor(total);
    }

private:
    static constexpr uint32_t SLOTS = 2;
    uint32_t cols_;
    AscendC::DataCopyExtParams exact_;
    AscendC::GlobalTensor<float> source_, target_;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> inQueue_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue_;
};
