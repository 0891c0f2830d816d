// How the calls of a vector function reach the emulator. Its loops repeat the same few calls on the same registers, so
// those that touch no memory are numbered, and from their second time on only the number is sent. See reg/function.py.
#pragma once

#include "types.h"

#define EMU_UNHOOKED __attribute__((no_sanitize("kernel-address")))

namespace emu {

template <typename T>
OnChip<T> ub(const T* address) { return {address}; }
template <typename T>
constexpr bool isPointer = false;
template <typename T>
constexpr bool isPointer<OnChip<T>> = true;

// What tells two calls apart: their place, their name, the types of their arguments, and two words for each of those.
struct Step {
    uint64_t words[4 + 2 * 6];
};
inline struct Steps {
    static constexpr int MOST = 256;
    Step known[MOST];
    int due[MOST];
    int depth, knownCount, dueCount, last;
} steps;

EMU_UNHOOKED inline void flushSteps()
{
    if (steps.dueCount) {
        begin("reg.again", At(nullptr, 0));
        for (int i = 0; i < steps.dueCount; ++i) {
            put(static_cast<long long>(steps.due[i]));
        }
        steps.dueCount = 0;
        end();
    }
}

EMU_UNHOOKED inline bool repeats(const Step& step)
{
    for (int tried = 0; tried < steps.knownCount; ++tried) {
        steps.last = (steps.last + 1) % steps.knownCount;
        if (!__builtin_memcmp(&steps.known[steps.last], &step, sizeof(step))) {
            steps.due[steps.dueCount++] = steps.last;
            if (steps.dueCount == steps.MOST) {
                flushSteps();
            }
            return true;
        }
    }
    if (steps.depth && steps.knownCount < steps.MOST) {
        steps.known[steps.last = steps.knownCount++] = step;
    }
    return false;
}

template <typename T, typename = typename T::ByAddress_>
EMU_UNHOOKED void describe(uint64_t* words, const T& value, int) { *words = reinterpret_cast<uint64_t>(&value); }
template <typename T>
EMU_UNHOOKED void describe(uint64_t* words, const T& value, long)
{
    static_assert(sizeof(T) <= 2 * sizeof(*words));
    __builtin_memcpy(words, &value, std::is_null_pointer_v<T> ? 0 : sizeof(T));
}

template <typename... Args>
EMU_UNHOOKED void step(At at, const char* name, const Args&... args)
{
    if constexpr (!(isPointer<Args> || ...)) {
        static char types;
        Step step{{uint64_t(at.file), uint64_t(at.line), uint64_t(name), uint64_t(&types)}};
        uint64_t* words = step.words + 2;
        (describe(words += 2, args, 0), ...);
        if (repeats(step)) {
            return;
        }
    }
    flushSteps();
    tell(at, name, args...);
}

struct VectorScope {
    At at_;
    explicit VectorScope(EMU_AT) : at_(at)
    {
        if (!steps.depth++) {
            tell(at, "enter_vector_function");
        }
    }
    ~VectorScope()
    {
        if (!--steps.depth) {
            flushSteps(), steps.knownCount = 0;
            tell(at_, "leave_vector_function");
        }
    }
};

} // namespace emu
