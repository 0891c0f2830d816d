// Scalar accesses are collected until the next call, and those to adjacent elements from one place go out as one record.
// Their order matters only for whether a read finds its bytes defined, so they go in three phases.
#pragma once

#include <stdlib.h>

#include "channel.h"

namespace emu {
namespace {

enum Phase { FIRST_READ, STORE, READ_OF_STORE };
struct Run {
    Phase phase;
    At at;
    const void* base; // null in UB
    int64_t buffer, end;
    const char* dtype;
    int64_t size, lo, hi;
};
constexpr int MOST_RUNS = 1 << 14, LINES = 1 << 14;
Run* runs;
int runCount;

// The bytes that the collected accesses have stored to: a hash table of 64 B lines, emptied by a change of `era`.
struct Line {
    int64_t era, number;
    uint64_t stored;
} lines[2 * LINES];
int64_t era = 1, lineCount;

// Orders two runs by all but their addresses.
int compareKinds(const Run& a, const Run& b)
{
#define EMU_BY(field) if (a.field != b.field) return a.field < b.field ? -1 : 1;
    EMU_BY(phase) EMU_BY(at.line) EMU_BY(at.file) EMU_BY(base) EMU_BY(buffer) EMU_BY(end) EMU_BY(dtype)
    return 0;
}

bool join(Run& run, const Run& next)
{
    if (next.lo > run.hi || next.hi < run.lo || compareKinds(run, next) || (next.lo - run.lo) % run.size) {
        return false;
    }
    run.lo = run.lo < next.lo ? run.lo : next.lo, run.hi = run.hi > next.hi ? run.hi : next.hi;
    return true;
}

void closeRuns()
{
    const int count = runCount;
    runCount = lineCount = 0, ++era;
    qsort(runs, count, sizeof(Run), [](const void* first, const void* second) {
        const Run &a = *static_cast<const Run*>(first), &b = *static_cast<const Run*>(second);
        const int order = compareKinds(a, b);
        return order ? order : (a.lo > b.lo) - (a.lo < b.lo);
    });
    for (int next = 0; next < count;) {
        Run& run = runs[next];
        while (++next < count && join(run, runs[next])) {}
        start("scalar", run.at);
        run.base ? putGlobal({run.base, run.lo}, run.dtype) : putLocal({run.buffer, run.lo, run.end}, run.dtype);
        pack(run.phase == STORE), pack((run.hi - run.lo) / run.size), write("]");
        complete = cursor;
        if (cursor - text > int64_t{BATCH}) {
            exchange();
        }
    }
}

// Marks the bytes of a store, and counts those of an access that were marked before.
int64_t storedBytes(const Run& access)
{
    const int64_t shift = reinterpret_cast<int64_t>(access.base);
    int64_t found = 0;
    for (int64_t lo = access.lo + shift, hi = access.hi + shift; lo < hi && lineCount < LINES; lo = (lo | 63) + 1) {
        const int64_t width = (hi < (lo | 63) + 1 ? hi : (lo | 63) + 1) - lo;
        const uint64_t bytes = ~uint64_t{0} >> (64 - width) << (lo & 63);
        uint64_t slot = uint64_t(lo >> 6) * 0x9E3779B97F4A7C15 >> 32;
        while (lines[slot %= 2 * LINES].era == era && lines[slot].number != lo >> 6) {
            ++slot;
        }
        Line& line = lines[slot];
        if (access.phase == STORE) {
            line = {era, lo >> 6, (line.era == era ? line.stored : (++lineCount, 0)) | bytes};
        } else if (line.era == era) {
            found += __builtin_popcountll(line.stored & bytes);
        }
    }
    return found;
}

// Tells the emulator of a scalar access. Afterwards, memory is as all the calls before it left it.
void note(Run access, bool suspect)
{
    if (const int64_t stored = lineCount || access.phase == STORE ? storedBytes(access) : 0) {
        stored == access.hi - access.lo ? void(access.phase = READ_OF_STORE) : closeRuns();
    }
    int recent = runCount;
    while (--recent >= 0 && recent >= runCount - 8 && !join(runs[recent], access)) {}
    if (recent < 0 || recent < runCount - 8) {
        runs[runCount++] = access;
    }
    if (unanswered || parked || suspect) {
        closeRuns(), exchange();
    } else if (runCount == MOST_RUNS || lineCount == LINES) {
        closeRuns();
    }
}

void transfer(char* memory, void* value, size_t size, bool write)
{
    write ? __real_memcpy(memory, value, size) : __real_memcpy(value, memory, size);
}

} // namespace

void begin(const char* name, At at)
{
    if (runCount) {
        closeRuns();
    }
    start(name, at);
}

void access(const Local& given, const char* dtype, int64_t offset, size_t size, void* value, bool write, At at)
{
    const Local tensor = resolve(given);
    const int64_t lo = tensor.address + offset, hi = lo + size;
    const bool outside = hi > tensor.end || hi > int64_t{UB_SLOT};
    note({Phase(write), at, nullptr, tensor.buffer, tensor.end, dtype, int64_t(size), lo, hi}, outside);
    transfer(arena + ubOffset + lo, value, size, write);
}

void access(const Global& tensor, const char* dtype, int64_t offset, size_t size, void* value, bool write, At at)
{
    const int64_t lo = tensor.offset + offset;
    const void* const base = inArena(tensor.base) ? tensor.base : arena; // no allocation lies at the arena's start
    char* const address = arena + offsetOf(base) + lo;
    const bool outside = base == arena || !inArena(address);
    note({Phase(write), at, base, 0, 0, dtype, int64_t(size), lo, lo + int64_t(size)}, outside);
    transfer(address, value, size, write);
}

} // namespace emu
