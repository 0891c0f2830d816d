// How a call reaches the emulator: its name, its place and its arguments are packed into a record. See cpp/calls.py.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace emu {

// The place of a call. As a default argument, it is the caller's.
struct At {
    const char* file;
    int line;
    explicit At(const char* f = __builtin_FILE(), int l = __builtin_LINE()) : file(f), line(l) {}
};
#define EMU_AT ::emu::At at = ::emu::At()
// The same inside an operator, which takes no default argument.
#define EMU_CALLER ::emu::At(nullptr, reinterpret_cast<size_t>(__builtin_return_address(0)) - 1)

// With `buffer` below -1, it lies `address` bytes into a tensor that only the emulator has seen yet. See `later`.
struct Local {
    int64_t buffer = -1, address = 0, end = 0;
};

struct Global {
    const void* base = nullptr; // as given to SetGlobalBuffer: it decides which allocation bounds the tensor
    int64_t offset = 0;
};

constexpr int mostAxes = 8; // of a ShapeInfo

struct Identity {
    int64_t block, blocks, subBlock, ratio, isCube;
};
extern Identity self;

void begin(const char* name, At at);
void end();
const int64_t* ask(); // ends a record, and waits for the emulator's answer
void open(const char* type);
void close();
void put(long long value);
void put(unsigned long long value);
void put(double value);
void put(std::nullptr_t);
void putText(char tag, const char* text, long long number = 0);
void putLocal(const Local& tensor, const char* dtype);
void putGlobal(const Global& tensor, const char* dtype);
void putPointer(const void* ub, const char* dtype);
void* pointerTo(const Local& tensor);
uint32_t onChip(uint64_t address); // an address as it is, or the one that a result of GetPhyAddr stands for
void access(const Local& tensor, const char* dtype, int64_t offset, size_t size, void* value, bool write, At at);
void access(const Global& tensor, const char* dtype, int64_t offset, size_t size, void* value, bool write, At at);
int64_t newObject();
Local keep();                       // ends a record, and names the tensor that its call returns
Local resolve(const Local& tensor); // where it really lies

template <typename T>
constexpr const char* dtype = nullptr;

struct Type {
    const char* name;
};
template <typename T>
constexpr Type type()
{
    static_assert(dtype<std::remove_cv_t<T>> != nullptr, "not modelled: this element type");
    return {dtype<std::remove_cv_t<T>>};
}

// The two words of a bit mask, or with `set` false, the mask register.
struct Bits {
    const uint64_t* words;
    bool set;
    int count;
};

inline void pack(Type type) { putText('T', type.name); }
inline void pack(std::nullptr_t) { put(nullptr); }
void pack(Bits mask);
template <typename T>
void pack(const T& value)
{
    if constexpr (std::is_enum_v<T>) {
        putText('E', enumName(value), static_cast<long long>(value));
    } else if constexpr (std::is_array_v<T>) {
        open("");
        for (const auto& item : value) {
            pack(item);
        }
        close();
    } else if constexpr (std::is_floating_point_v<T>) {
        put(static_cast<double>(value));
    } else if constexpr (std::is_integral_v<T>) {
        put(static_cast<std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>(value));
    } else {
        value.pack_();
    }
}

template <typename... Args>
void packAll(const char* type, const Args&... args)
{
    open(type);
    (pack(args), ...);
    close();
}

template <typename... Args>
void tell(At at, const char* name, const Args&... args)
{
    begin(name, at);
    (pack(args), ...);
    end();
}

template <typename... Args>
const int64_t* ask(At at, const char* name, const Args&... args)
{
    begin(name, at);
    (pack(args), ...);
    return ask();
}

// A call that returns a tensor. The core need not wait for the answer unless it looks into the tensor itself.
template <typename... Args>
Local later(At at, const char* name, const Args&... args)
{
    begin(name, at);
    (pack(args), ...);
    return keep();
}

// A count or an integer mask; with `set` false, the mask register stands in for it.
template <typename T>
struct Optional {
    T value;
    bool set;
    void pack_() const { set ? pack(value) : pack(nullptr); }
};
template <typename T>
Optional<T> lanes(T mask, bool set, int = 0) { return {mask, set}; }
inline Bits lanes(uint64_t* mask, bool set, int size) { return {mask, set, size < 4 ? 2 : 1}; }
inline Bits lanes(const uint64_t* mask, bool set, int size) { return {mask, set, size < 4 ? 2 : 1}; }

// A C++ object with a twin in the emulator, made at its first use.
struct Object {
    int64_t id = 0;
    void pack_() const { putText('O', "", id); }
};

// Launches: the source's `kernel<<<blocks, ...>>>(args)` becomes `(launch(...), kernel(args), leave())`, and each
// kernel starts with `enter`. So the host evaluates the arguments, once.
struct Mix {
    int cubes, vectors;
    bool linked;
};
template <typename... Rest>
uint32_t blocks(uint32_t count, const Rest&...) { return count; }
void launch(Mix mix, uint32_t blocks, EMU_AT);
bool enter(); // true in each core's process, and false in the host's when they have all ended
void given(const volatile void* pointer, const char* name); // a kernel's pointer argument, which must lie in GM if it is used
void leave();

} // namespace emu
