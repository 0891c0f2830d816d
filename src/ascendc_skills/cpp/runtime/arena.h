// The mapping that holds device memory, and the windows through which raw pointers see UB.
#pragma once

#include "emu/harness.h"

namespace emu {
namespace {

constexpr int64_t MAILBOX = 64 << 10;  // bytes at the start of the arena
constexpr size_t UB_SLOT = 256 << 10;
constexpr size_t WINDOW = 4 * UB_SLOT; // each buffer's pointers lie in a view of UB of their own, which names the buffer
constexpr size_t WINDOWS = 1024;

int arenaFile;
char* arena;
size_t arenaSize;
int64_t ubOffset; // of this core's UB in the arena
char* windows;
int64_t windowBuffer[WINDOWS];
size_t windowCount;

bool inArena(const void* address) { return static_cast<size_t>(static_cast<const char*>(address) - arena) < arenaSize; }
bool inWindows(const void* address)
{
    return windows && static_cast<size_t>(static_cast<const char*>(address) - windows) < WINDOWS * WINDOW;
}
int64_t offsetOf(const void* address) { return inArena(address) ? static_cast<const char*>(address) - arena : -1; }

Local fromWindow(const void* address)
{
    const size_t offset = static_cast<const char*>(address) - windows;
    return {offset / WINDOW < windowCount ? windowBuffer[offset / WINDOW] : -1, int64_t(offset % WINDOW - UB_SLOT), -1};
}

} // namespace

} // namespace emu

extern "C" void* __real_memcpy(void*, const void*, size_t);
extern "C" void* __real_memmove(void*, const void*, size_t);
extern "C" void* __real_memset(void*, int, size_t);
extern "C" char __executable_start, etext, _end;
