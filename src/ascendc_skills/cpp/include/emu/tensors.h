// Tensors, and the allocator of static ones.
#pragma once

#include "tables.h"

namespace AscendC {

using QuePosition = TPosition;
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST = 2, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };
#ifndef K_MAX_SHAPE_DIM // kernels set it to 0, to save stack
#define K_MAX_SHAPE_DIM 8
#endif
struct ShapeInfo {
    ShapeInfo() {}
    ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format)
    {}
    ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t originalRank, const uint32_t original[], DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format)
    {
        for (int i = 0; i < emu::mostAxes; ++i) {
            shape[i] = i < rank ? sizes[i] : 0, originalShape[i] = i < originalRank ? original[i] : 0;
        }
    }
    uint8_t shapeDim, originalShapeDim;
    uint32_t shape[emu::mostAxes], originalShape[emu::mostAxes];
    DataFormat dataFormat;
};
inline uint64_t GetShapeSize(const ShapeInfo& info)
{
    uint64_t size = 1;
    for (int i = 0; i < info.shapeDim; ++i) {
        size *= info.shape[i];
    }
    return size;
}

// A tensor only carries its shape. It is kept aside, so that tensors stay cheap to copy.
class Shaped_ {
public:
    void SetShapeInfo(const ShapeInfo& info) { info_ = new ShapeInfo(info); }
    ShapeInfo GetShapeInfo() const { return info_ ? *info_ : ShapeInfo(0, nullptr); }

private:
    const ShapeInfo* info_ = nullptr;
};

template <typename Tensor>
struct Comparison_ {
    const Tensor &a, &b;
    CMPMODE mode;
};

template <typename T>
class LocalTensor : public Shaped_ {
public:
    using PrimType = T;
    LocalTensor() {}
    explicit LocalTensor(emu::Local where) : where_(where) {}
    LocalTensor(TPosition position, uint64_t address, uint32_t count, EMU_AT)
        : where_(emu::later(at, "local_tensor", emu::type<T>(), position, emu::onChip(address), count)), size_(count)
    {}

    LocalTensor operator[](const uint32_t offset) const
    {
        LocalTensor moved({where_.buffer, where_.address + offset * bits / 8, where_.end});
        moved.size_ = size_ < 0 ? size_ : size_ - offset;
        return moved;
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const { return LocalTensor<U>(where_); }
    uint32_t GetSize() const
    {
        const emu::Local where = size_ < 0 ? emu::resolve(where_) : where_;
        return size_ < 0 ? (where.end - where.address) / sizeof(T) : size_;
    }
    void SetSize(const uint32_t size) { size_ = size; }
    uint32_t GetLength() const { return GetSize() * sizeof(T); }
    void SetBufferLen(uint32_t bytes) { size_ = bytes / sizeof(T); }
    uint64_t GetPhyAddr(const uint32_t offset = 0) const
    {
        return reinterpret_cast<uint64_t>(emu::pointerTo(where_)) + offset * sizeof(T);
    }
    T& operator()(const uint32_t offset) const { return *reinterpret_cast<T*>(GetPhyAddr(offset)); }
    T GetValue(const uint32_t index, EMU_AT) const
    {
        T value;
        emu::access(where_, emu::type<T>().name, index * int64_t{sizeof(T)}, sizeof(T), &value, false, at);
        return value;
    }
    template <typename U>
    void SetValue(const uint32_t index, const U value, EMU_AT) const
    {
        T converted = static_cast<T>(value);
        emu::access(where_, emu::type<T>().name, index * int64_t{sizeof(T)}, sizeof(T), &converted, true, at);
    }

    // `z = x + y` is an instruction on as many elements as z holds.
    struct Formula {
        const char* name;
        const LocalTensor &a, &b;
    };
    Formula operator+(const LocalTensor& other) const { return {"add", *this, other}; }
    Formula operator-(const LocalTensor& other) const { return {"sub", *this, other}; }
    Formula operator*(const LocalTensor& other) const { return {"mul", *this, other}; }
    Formula operator/(const LocalTensor& other) const { return {"div", *this, other}; }
    Formula operator&(const LocalTensor& other) const { return {"and_", *this, other}; }
    Formula operator|(const LocalTensor& other) const { return {"or_", *this, other}; }
    void operator=(const Formula& formula) { emu::tell(EMU_CALLER, formula.name, *this, formula.a, formula.b, GetSize()); }

    // `bits = x < y` compares as many elements as x holds.
#define EMU_COMPARISON(op, mode) \
    Comparison_<LocalTensor> operator op(const LocalTensor& other) const { return {*this, other, CMPMODE::mode}; }
    EMU_COMPARISON(<, LT) EMU_COMPARISON(>, GT) EMU_COMPARISON(==, EQ)
    EMU_COMPARISON(<=, LE) EMU_COMPARISON(>=, GE) EMU_COMPARISON(!=, NE)
    template <typename Tensor>
    void operator=(const Comparison_<Tensor>& test)
    {
        emu::tell(EMU_CALLER, "compare", *this, test.a, test.b, test.mode, test.a.GetSize());
    }

    void pack_() const { emu::putLocal(where_, emu::type<T>().name); }

private:
    static constexpr int64_t bits = std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T);
    emu::Local where_;
    int64_t size_ = -1; // what GetSize says, if not the rest of the buffer
};

template <typename T>
class GlobalTensor : public Shaped_ {
public:
    using PrimType = T;
    GlobalTensor() {}
    GlobalTensor(emu::Global where, uint64_t size) : where_(where), size_(size) {}

    void SetGlobalBuffer(T* buffer, uint64_t size = 0) { where_ = {buffer, 0}, size_ = size; }
    GlobalTensor operator[](const uint64_t offset) const
    {
        return {{where_.base, static_cast<int64_t>(where_.offset + offset * sizeof(T))}, size_ - offset};
    }
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const { return {where_, size_ * sizeof(T) / sizeof(U)}; }
    uint64_t GetSize() const { return size_; }
    const T* GetPhyAddr() const { return GetPhyAddr(0); }
    T* GetPhyAddr(const uint64_t offset) const
    {
        return reinterpret_cast<T*>(reinterpret_cast<uint64_t>(where_.base) + where_.offset) + offset;
    }
    T& operator()(const uint64_t offset) const { return *GetPhyAddr(offset); }
    T GetValue(const uint64_t index, EMU_AT) const
    {
        T value;
        emu::access(where_, emu::type<T>().name, index * sizeof(T), sizeof(T), &value, false, at);
        return value;
    }
    void SetValue(const uint64_t index, T value, EMU_AT)
    {
        emu::access(where_, emu::type<T>().name, index * sizeof(T), sizeof(T), &value, true, at);
    }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {} // L2 is coherent, so the hint changes only speed
    void pack_() const { emu::putGlobal(where_, emu::type<T>().name); }

private:
    emu::Global where_;
    uint64_t size_ = 0;
};

template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
public:
    explicit LocalMemAllocator(EMU_AT) : twin_{emu::newObject()} { emu::tell(at, "LocalMemAllocator", twin_.id, hardware); }
    template <typename T>
    LocalTensor<T> Alloc(uint32_t count, EMU_AT)
    {
        LocalTensor<T> tensor(emu::later(at, "LocalMemAllocator.alloc", twin_, emu::type<T>(), count));
        tensor.SetSize(count);
        return tensor;
    }
    template <typename T, uint32_t count>
    LocalTensor<T> Alloc(EMU_AT) { return Alloc<T>(count, at); }
    template <TPosition position, typename T>
    LocalTensor<T> Alloc(uint32_t count, EMU_AT) { return Alloc<T>(count, at); }
    template <TPosition position, typename T, uint32_t count>
    LocalTensor<T> Alloc(EMU_AT) { return Alloc<T>(count, at); }
    uint32_t GetCurAddr(EMU_AT) const { return *emu::ask(at, "LocalMemAllocator.get_cur_addr", twin_); }

private:
    emu::Object twin_;
};

} // namespace AscendC
