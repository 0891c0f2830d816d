// The table that tells Gather, for each element of a transposed tile, the byte at which its source lies.
#pragma once
#include <type_traits>

#include "tiles.h"

// What Gather moves. An 8-byte element is two words, because 2201 gathers nothing wider than 4 bytes.
template <typename T>
using Word = std::conditional_t<sizeof(T) == 1, uint8_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;
template <typename T>
constexpr int64_t WORDS = sizeof(T) / sizeof(Word<T>);

// 3510 orders its own vector instructions.
__aicore__ inline void VectorBarrier()
{
#if __NPU_ARCH__ != 3510
    PipeBarrier<PIPE_V>();
#endif
}

// region: table
// Extends the first `unit` entries to `total` by doubling. Each copy of them is `step` larger than the one before.
__aicore__ inline void Extend(const LocalTensor<int32_t>& table, int64_t unit, int64_t total, int64_t step)
{
    for (int64_t have = unit; have < total; have *= 2) {
        Adds(table[have], table, static_cast<int32_t>(have / unit * step), Least(have, total - have));
        VectorBarrier();
    }
}

// `extents` and `strides` describe the source in output order. A source element has `item` bytes.
template <typename T>
__aicore__ inline void BuildTable(TPipe& pipe, const LocalTensor<int32_t>& table, const Axes& extents, int rowFrom,
                                  const Axes& strides, int64_t item)
{
    const Axes row = extents.From(rowFrom), rowStrides = strides.From(rowFrom);
    const int64_t entries = Volume(row) * WORDS<T>;
    int64_t built = RoundUp(Volume(row), PER_BLOCK<T>) * WORDS<T>;
    Duplicate(table, 0, built); // the padding gathers element 0
    const TEventID zeroed = pipe.FetchEventID(HardEvent::V_S);
    SetFlag<HardEvent::V_S>(zeroed);
    WaitFlag<HardEvent::V_S>(zeroed);

    // Eight steps along the row's outermost axis end on a block, so Adds can go on from there.
    const int64_t seeded = Least(entries, entries / row[0] * 8);
    Axes index;
    for (int64_t entry = 0; entry < seeded; ++entry) {
        Decode(entry / WORDS<T>, row, index);
        table.SetValue(entry, static_cast<int32_t>(Dot(index, rowStrides) * item + entry % WORDS<T> * 4));
    }
    const TEventID written = pipe.FetchEventID(HardEvent::S_V);
    SetFlag<HardEvent::S_V>(written);
    WaitFlag<HardEvent::S_V>(written);

    Extend(table, seeded, entries, 8 * rowStrides[0] * item);
    for (int position = rowFrom - 1; position >= 0; --position) {
        Extend(table, built, built * extents[position], strides[position] * item);
        built *= extents[position];
    }
}
// endregion: table
