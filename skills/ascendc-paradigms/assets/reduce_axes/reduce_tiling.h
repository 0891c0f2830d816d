// The host's half of reduce_axes.asc: from a shape and its axes to a pattern, a template and a tiling.
#pragma once
#include "../common/float_tiles.h"

constexpr uint32_t MOST_DIMS = 8;
constexpr uint32_t DEPTH = 32; // of the stack of partial results: enough for 2^32 - 1 chunks
constexpr uint32_t TILE_PER_KEPT = 16;

struct ReduceShape {
    uint32_t rank;
    uint64_t dims[MOST_DIMS];
    uint32_t axisCount; // 0 reduces nothing, as in numpy
    int32_t axes[MOST_DIMS];
};

// Axes 0, 2, ... are kept (A), and 1, 3, ... reduced (R). A tile spans the last two.
struct AxisPattern {
    uint32_t length;
    uint64_t sizes[MOST_DIMS + 1];
};

struct Chunks {
    AxisPattern pattern;
    uint32_t aTile, rTile;     // a tile's extent along the last A and the last R
    uint64_t aChunks, rChunks; // tiles along all the A axes, and along all the R axes
};

struct ReduceTiling {
    Chunks input;
    Chunks partials;  // of the group template's workspace, which is [groups, outputs]
    uint64_t outputs;
    uint64_t share;   // R chunks for each group
    uint32_t groups;  // 0 for the empty template, and 1 for the base
    uint32_t kept;    // the most outputs in a chunk. Every buffer is a multiple of it.
    float inverse;    // 1 / the number of elements behind each output
};

// region: normalise
// `reduced` has a bit for each axis. No axis may have size 0.
inline AxisPattern Normalise(const ReduceShape& shape, uint32_t reduced)
{
    AxisPattern pattern{1, {1}}; // starts from A = 1, which a leading kept axis merges into
    for (uint32_t axis = 0; axis < shape.rank; ++axis) {
        if (shape.dims[axis] == 1) {
            continue;
        }
        if ((reduced >> axis & 1) != (pattern.length - 1) % 2) {
            pattern.sizes[pattern.length++] = 1;
        }
        pattern.sizes[pattern.length - 1] *= shape.dims[axis];
    }
    if (pattern.length == 1) { // nothing is left to reduce
        return pattern.sizes[0] == 1 ? AxisPattern{2, {1, 1}} : AxisPattern{3, {1, 1, pattern.sizes[0]}};
    }
    return pattern;
}
// endregion: normalise

// region: chunks
inline Chunks Cut(const AxisPattern& pattern, uint32_t item, uint32_t kept)
{
    const uint32_t tile = TILE_PER_KEPT * kept, last = pattern.length - 1;
    const uint32_t a = last / 2 * 2, r = (last - 1) / 2 * 2 + 1; // the last axis of each kind
    Chunks chunks{pattern, 0, 0, 1, 1};
    if (r == last) {
        chunks.rTile = host::Least(pattern.sizes[r], tile);
        const uint32_t rows = host::RowsThatFit(chunks.rTile, item, tile);
        chunks.aTile = host::Least(host::Least(pattern.sizes[a], rows), host::Least(kept, 255));
    } else {
        chunks.aTile = host::Least(pattern.sizes[a], kept);
        const uint32_t pitch = host::CeilDiv(chunks.aTile * item, 32) * 32 / item;
        chunks.rTile = host::Least(pattern.sizes[r], tile / pitch);
    }
    for (uint32_t axis = 0; axis <= last; ++axis) {
        const uint32_t step = axis == a ? chunks.aTile : axis == r ? chunks.rTile : 1;
        (axis % 2 == 0 ? chunks.aChunks : chunks.rChunks) *= host::CeilDiv(pattern.sizes[axis], step);
    }
    return chunks;
}
// endregion: chunks

// In floats for each kept output: two input slots and the tile, two output slots, the stack, and a block of scratch.
inline uint32_t MostKept(uint32_t ubBytes)
{
    return ubBytes / (((SLOTS + 1) * TILE_PER_KEPT + SLOTS + DEPTH + PER_BLOCK) * sizeof(float)) / 16 * 16;
}

// Enough for any shape: the group template gives each core at most one chunk of outputs.
inline uint64_t ReduceWorkspaceBytes(uint32_t cores, uint32_t ubBytes)
{
    return uint64_t{cores} * MostKept(ubBytes) * sizeof(float);
}

// region: choose
// Returns the number of cores to launch, or 0 if the rank or an axis is out of range.
inline uint32_t PlanReduce(ReduceTiling& tiling, const ReduceShape& shape, uint32_t item, uint32_t cores,
                           uint32_t ubBytes)
{
    if (shape.rank > MOST_DIMS || shape.axisCount > MOST_DIMS) {
        return 0;
    }
    const int32_t rank = shape.rank;
    uint32_t reduced = 0;
    for (uint32_t i = 0; i < shape.axisCount; ++i) {
        if (shape.axes[i] < -rank || shape.axes[i] >= rank) {
            return 0;
        }
        reduced |= 1u << (shape.axes[i] + rank) % rank; // sorts them, and drops repeats
    }
    uint64_t outputs = 1, terms = 1;
    for (int32_t axis = 0; axis < rank; ++axis) {
        (reduced >> axis & 1 ? terms : outputs) *= shape.dims[axis];
    }
    tiling = {};
    tiling.outputs = outputs;
    tiling.kept = MostKept(ubBytes);
    if (outputs == 0 || terms == 0) {
        return outputs == 0 ? 1 : host::Least(host::CeilDiv(outputs, tiling.kept), cores);
    }

    tiling.inverse = 1.0 / terms;
    tiling.input = Cut(Normalise(shape, reduced), item, tiling.kept);
    const uint64_t aChunks = tiling.input.aChunks, rChunks = tiling.input.rChunks;
    tiling.share = host::CeilDiv(rChunks, aChunks * 2 <= cores ? cores / aChunks : 1);
    tiling.groups = host::CeilDiv(rChunks, tiling.share);
    if (tiling.groups > 1) {
        tiling.partials = Cut({3, {1, tiling.groups, outputs}}, sizeof(float), tiling.kept);
    }
    return host::Least(aChunks * tiling.groups, cores);
}
// endregion: choose
