// For the generated main that launches a kernel on a case's arguments. See cpp/harness.py.
#pragma once

#include "../acl/acl.h"
#include "registry.h"

namespace emu {

// Each number comes in both forms, and the parameter's type picks one. A pointer is an offset in device memory.
struct Value {
    int64_t integer;
    double real;
};
const Value* nextEntry();
void* devicePointer(int64_t offset);

template <typename T>
void read(const Value*& next, T& target, const char* name)
{
    if constexpr (std::is_pointer_v<T>) {
        target = static_cast<T>(devicePointer(next->integer));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        target = static_cast<T>(next->integer);
        if (static_cast<int64_t>(target) != next->integer || __builtin_floor(next->real) != next->real) {
            begin("misfit", At(nullptr, 0));
            putText('N', name), ask();
        }
    } else {
        static_assert(std::is_convertible_v<T, double>, "this parameter is a struct: give it as a Tiling");
        target = next->real;
    }
    ++next;
}

uint8_t* tensorList(const Value*& next);
template <typename T>
void readTensors(const Value*& next, T*& target) { target = reinterpret_cast<T*>(tensorList(next)); }

// The registry's launcher hands a kernel the part of the workspace that follows the system's.
inline void useWorkspace(const void* user)
{
    systemWorkspace = reinterpret_cast<uint8_t*>(reinterpret_cast<size_t>(user) - AscendC::RESERVED_WORKSPACE);
}

// A struct that the kernel takes through a GM pointer.
void* uploaded(const void* bytes, size_t size);
template <typename Pointer, typename T>
void upload(Pointer& target, const T& value) { target = static_cast<Pointer>(uploaded(&value, sizeof(T))); }

} // namespace emu
