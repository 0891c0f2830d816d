// Loads and stores through raw pointers.
#pragma once

#include "processes.h"

namespace emu {
namespace {

// The kernel's arguments that point at host memory. One that is never used does no harm.
struct Stray {
    const char* start;
    size_t reach; // among globals, the bytes that follow may be the kernel's own constants
    const char* name;
} strays[16];
int strayCount;

// A raw pointer's load or store, as the sanitizer's hooks see it.
__attribute__((noinline)) void rawAccess(const void* address, size_t size, bool write, void* from)
{
    const At at(nullptr, static_cast<int>(reinterpret_cast<size_t>(from) - 1));
    const int64_t item = size == 2 || size == 4 || size == 8 ? size : 1;
    const char* dtype = item == 1 ? "u8" : item == 2 ? "u16" : item == 4 ? "u32" : "u64";
    if (!size) {
        return;
    } else if (!isCore) {
        ask(at, "host_access");
    } else if (inArena(address)) {
        const int64_t offset = offsetOf(address), base = offset & ~0xFFFLL; // near enough to name the allocation
        note({Phase(write), at, arena + base, 0, 0, dtype, item, offset - base, offset - base + int64_t(size)}, false);
    } else {
        const Local local = fromWindow(address);
        const int64_t hi = local.address + size;
        const bool outside = local.address < 0 || hi > int64_t{UB_SLOT};
        note({Phase(write), at, nullptr, local.buffer, -1, dtype, item, local.address, hi}, outside);
    }
}

inline void hook(const void* address, size_t size, bool write, void* from)
{
    if (__builtin_expect(offsetOf(address) >= MAILBOX || inWindows(address), 0)) {
        rawAccess(address, size, write, from);
    }
    for (int i = 0; i < strayCount; ++i) {
        if (size && static_cast<size_t>(static_cast<const char*>(address) - strays[i].start) < strays[i].reach) {
            begin("host_pointer", At(nullptr, static_cast<int>(reinterpret_cast<size_t>(from) - 1)));
            putText('N', strays[i].name, 0), ask();
        }
    }
}

} // namespace

void given(const volatile void* pointer, const char* name)
{
    const char* const start = static_cast<const char*>(const_cast<const void*>(pointer));
    // A pointer that was never set may hold a stale address in what is now the kernel's own stack.
    const bool stale = static_cast<size_t>(static_cast<const char*>(__builtin_frame_address(1)) - start) < (8 << 20);
    if (entering && start && !inArena(start) && !stale && strayCount < 16) {
        strays[strayCount++] = {start, start >= &__executable_start && start < &_end ? 1u : 256u, name};
    }
}

} // namespace emu

// The program is built with the sanitizer's outlined checks, which call these before each load and store.
#define EMU_FROM __builtin_return_address(0)
#define EMU_HOOKS(size)                                                                     \
    void __asan_load##size##_noabort(void* at) { emu::hook(at, size, false, EMU_FROM); }    \
    void __asan_store##size##_noabort(void* at) { emu::hook(at, size, true, EMU_FROM); }
#define EMU_WRAP_COPY(name)                                                                 \
    void* __wrap_##name(void* dst, const void* src, size_t size)                            \
    {                                                                                       \
        emu::hook(src, size, false, EMU_FROM), emu::hook(dst, size, true, EMU_FROM);        \
        return __real_##name(dst, src, size);                                               \
    }
extern "C" {
EMU_HOOKS(1) EMU_HOOKS(2) EMU_HOOKS(4) EMU_HOOKS(8) EMU_HOOKS(16)
EMU_WRAP_COPY(memcpy) EMU_WRAP_COPY(memmove)
void __asan_loadN_noabort(void* at, size_t size) { emu::hook(at, size, false, EMU_FROM); }
void __asan_storeN_noabort(void* at, size_t size) { emu::hook(at, size, true, EMU_FROM); }
void* __wrap_memset(void* dst, int value, size_t size)
{
    return emu::hook(dst, size, true, EMU_FROM), __real_memset(dst, value, size);
}
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char*) {}
void __asan_after_dynamic_init() {}
}
