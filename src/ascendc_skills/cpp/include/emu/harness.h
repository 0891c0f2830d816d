// For the generated main that launches a kernel on a case's arguments. See cpp/harness.py.
#pragma once

#include "../acl/acl.h"

namespace emu {

// Each number comes in both forms, and the parameter's type picks one. A pointer is an offset in device memory.
struct Value {
    int64_t integer;
    double real;
};
const Value* nextEntry();
void* devicePointer(int64_t offset);

template <typename T>
void read(const Value*& next, T& target)
{
    if constexpr (std::is_pointer_v<T>) {
        target = static_cast<T>(devicePointer(next->integer));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        target = static_cast<T>(next->integer);
    } else {
        static_assert(std::is_convertible_v<T, double>, "this parameter is a struct: give it as a NamedTuple");
        target = next->real;
    }
    ++next;
}

template <size_t index, typename First, typename... Rest>
struct Nth : Nth<index - 1, Rest...> {};
template <typename First, typename... Rest>
struct Nth<0, First, Rest...> {
    using Type = std::decay_t<First>;
};

// A struct that the kernel takes through a GM pointer.
template <typename Pointer, typename T>
void upload(Pointer& target, const T& value)
{
    void* copy;
    aclrtMalloc(&copy, sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(copy, sizeof(T), &value, sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
    target = static_cast<Pointer>(copy);
}

} // namespace emu
