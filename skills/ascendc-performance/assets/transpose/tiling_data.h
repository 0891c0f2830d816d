// The tiling structs of the transpose kernels. `ascendc-skills plan transpose` prints their values.
// All but the last have the field names and the layout of the vendor's Transpose operator.
#pragma once
#include <cstdint>

constexpr int MAX_AXES = 8;
constexpr int NDDMA_LOOPS = 5;
constexpr int GATHER_AXES = 6;

// region: copies
// Axes are merged and outermost first. Sizes and strides count elements.
struct TransposeOpTilingData {
    int64_t permSize;                       // the rank
    int64_t inCutIndex, outCutIndex;        // an input axis; an output position
    int64_t inUbFactor, outUbFactor;        // a tile's extent along each
    int64_t inTailFactor, outTailFactor;    // length % factor
    int64_t realCoreNum;                    // blocks to launch
    int64_t blkFactor, blkTailFactor;       // the first blkTailFactor cores take one tile more than blkFactor
    int64_t ubSize;                         // bytes, over all slots
    int64_t totalNddmaNum;                  // BIG_DIM: elements in a full tile
    int64_t rangeMainEnd;                   // CUT_TWICE: the tile numbers of each class, both ends included
    int64_t rangeInputTailStart, rangeInputTailEnd;
    int64_t rangeOutputTailStart, rangeOutputTailEnd;
    int64_t rangeTailStart, rangeTailEnd;
    int64_t inputShape[MAX_AXES], outputShape[MAX_AXES], perm[MAX_AXES];
    int64_t baseInShape[MAX_AXES];          // the input's strides
    int64_t baseNddmaShape[NDDMA_LOOPS];    // BIG_DIM: the stride in UB of each of these input axes
    int64_t nddmaIdx[NDDMA_LOOPS];
    // CUT_ONCE and CUT_TWICE, with axes of length 1 in front to make five. Src is in input order, Dst in output order.
    int64_t expandedPerm[NDDMA_LOOPS], expandedInputShape[NDDMA_LOOPS], expandedOutputShape[NDDMA_LOOPS];
    int64_t inUbMainSrcShape[NDDMA_LOOPS], inUbMainDstShape[NDDMA_LOOPS];
    int64_t inUbInputTailSrcShape[NDDMA_LOOPS], inUbInputTailDstShape[NDDMA_LOOPS];
    int64_t inUbOutputTailSrcShape[NDDMA_LOOPS], inUbOutputTailDstShape[NDDMA_LOOPS];
    int64_t inUbTailSrcShape[NDDMA_LOOPS], inUbTailDstShape[NDDMA_LOOPS];
};
// endregion: copies

// region: gather
struct GatherTransposeTilingData {
    uint64_t tilingKey;
    uint32_t dataTensorSize, indexTensorSize; // bytes in each data buffer, and in the table
    uint32_t usedCoreCnt;
    int8_t blkAxesCnt;                        // axes along which there are several tiles
    int8_t blkInUbCutPos, blkOutUbCutPos;     // where the cuts are among those; -1 for a cut with no tail
    int8_t ubAxesCnt;                         // axes of a tile
    int8_t inUbInCutPos, inUbOutCutPos;       // where the cuts are in inUbAxes
    int8_t outUbInCutPos, outUbOutCutPos;     // and in outUbAxes
    int64_t blkFactor, blkTailFactor;         // tiles for each core, and for the last
    int64_t inUbCutAxisSize, outUbCutAxisSize;
    int32_t inUbCutAxisFactor, outUbCutAxisFactor;
    // GM strides of the tile's axes outside a row, from the row outwards.
    int64_t axis0InSrcStride, axis1InSrcStride, axis2InSrcStride;
    int64_t axis0OutDstStride, axis1OutDstStride, axis2OutDstStride;
    // Tiles along each walked axis, and the elements from one to the next in x and in y.
    int64_t blkAxes[MAX_AXES], blkAxesInAOffset[MAX_AXES], blkAxesOutAOffset[MAX_AXES];
    int32_t inUbAxes[GATHER_AXES], outUbAxes[GATHER_AXES]; // a full tile, before and after the Gather
    int8_t ubPerm[GATHER_AXES];
};
// endregion: gather

// In the VCONV structs a Factor counts rows or columns, and an AlignFactor the least pieces that hold them.
struct CoreSplitPara {
    int64_t AlignBlockFactor, BlockFactor, BlockCount, AlignBlockTailFactor, BlockTailFactor;
};

struct UbSplitPara {
    int64_t MainCoreUbAlignFactor, MainCoreUbFactor, MainCoreUbCount, MainCoreTailUbAlignFactor, MainCoreTailUbFactor;
    int64_t TailCoreUbAlignFactor, TailCoreUbFactor, TailCoreUbCount, TailCoreTailUbAlignFactor, TailCoreTailUbFactor;
};

struct TransposeVCONVTilingData {
    int64_t AvailableUbSize; // bytes in each of four buffers
    int64_t UsedCoreNum, MainCoreLoopCount, TailCoreLoopCount;
    int64_t RLen, CLen, RAlignBlock, CAlignBlock, RAlignBlockElem, CAlignBlockElem;
    bool IsRSplit;  // the cores divide the rows, and not the columns
    bool IsRCSplit; // a tile holds neither axis whole
    CoreSplitPara rSplitPara, cSplitPara;
    UbSplitPara rUbSplitPara, cUbSplitPara;
};

struct Transpose021UbSplitPara {
    int64_t UbAlignFactor, UbFactor, UbCount, UbTailAlignFactor, UbTailFactor;
};

struct Transpose021VCONVTilingData {
    int64_t AvailableUbSize, UsedCoreNum;
    int64_t NLen, HLen, WLen, HAlignBlockElem, WAlignBlockElem;
    int64_t NPerCore, NTailCore, UbLoopCount;
    bool UseRConv;  // in a full tile, the repeats run down the rows
    bool UseHSplit; // the cores divide H, and not N
    int64_t HPerCore, HTailCore;
    Transpose021UbSplitPara rUbSplitPara, cUbSplitPara;
};

// region: any-perm
struct AnyPermTilingData {
    int64_t permSize;
    int64_t inRowIndex, outRowIndex; // the input axis, and the output position, at which a row starts
    int64_t realCoreNum, blkFactor, blkTailFactor;
    int64_t inElements, outElements; // in a full tile with its rows padded, before and after the Gather
    int64_t inputShape[MAX_AXES], perm[MAX_AXES], tileShape[MAX_AXES];
};
// endregion: any-perm
