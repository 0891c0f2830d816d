// Objects and tensors that live in the emulator, and pointers into them.
#pragma once

#include <sys/mman.h>

#include "channel.h"

namespace emu {
namespace {

int64_t objects, kept;

} // namespace

int64_t newObject() { return ++objects; }

Local keep() { return write("],[\"keep\",0,0"), end(), Local{-2 - kept++, 0, 0}; }

Local resolve(const Local& tensor)
{
    if (tensor.buffer >= -1) {
        return tensor;
    }
    static struct {
        int64_t name;
        Local where;
    } known[256];
    auto& slot = known[-tensor.buffer % 256];
    if (slot.name != tensor.buffer) {
        const int64_t* answer = ask(At(nullptr, 0), "kept", -2 - tensor.buffer);
        slot = {tensor.buffer, {answer[0], answer[1], answer[2]}};
    }
    return {slot.where.buffer, slot.where.address + tensor.address, slot.where.end};
}

uint32_t onChip(uint64_t address)
{
    const void* pointer = reinterpret_cast<const void*>(address);
    return inWindows(pointer) ? fromWindow(pointer).address : address;
}

void* pointerTo(const Local& given)
{
    const Local tensor = resolve(given);
    size_t index = 0;
    while (index < windowCount && windowBuffer[index] != tensor.buffer) {
        ++index;
    }
    if (index == WINDOWS) {
        ask(At(nullptr, 0), "too_many_pointers");
    }
    if (!windows) {
        windows = static_cast<char*>(mmap(nullptr, WINDOWS * WINDOW, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    }
    char* const ub = windows + index * WINDOW + UB_SLOT;
    if (index == windowCount) {
        windowBuffer[windowCount++] = tensor.buffer;
        mmap(ub, UB_SLOT, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, arenaFile, ubOffset);
    }
    return ub + tensor.address;
}

} // namespace emu
