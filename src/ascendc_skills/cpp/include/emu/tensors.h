// Tensors, TPipe and its buffers.
#pragma once

#include "tables.h"

namespace AscendC {

using QuePosition = TPosition;
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };

template <typename T>
class LocalTensor {
public:
    using PrimType = T;
    LocalTensor() {}
    explicit LocalTensor(emu::Local where) : where_(where) {}
    LocalTensor(TPosition position, uint32_t address, uint32_t count, EMU_AT)
        : where_(emu::later(at, "local_tensor", emu::type<T>(), position, address, count)), size_(count)
    {}

    LocalTensor operator[](const uint32_t offset) const
    {
        LocalTensor moved({where_.buffer, where_.address + offset * int64_t{sizeof(T)}, where_.end});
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
    void pack_() const { emu::putLocal(where_, emu::type<T>().name); }

private:
    emu::Local where_;
    int64_t size_ = -1; // what GetSize says, if not the rest of the buffer
};

template <typename T>
class GlobalTensor {
public:
    using PrimType = T;
    GlobalTensor() {}
    GlobalTensor(emu::Global where, uint64_t size) : where_(where), size_(size) {}

    void SetGlobalBuffer(T* buffer, uint64_t size = 0) { *this = {{buffer, 0}, size}; }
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

private:
    emu::Object twin_;
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor(EMU_AT) { return take<T>("TQueBind.alloc_tensor", at); }
    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor, EMU_AT) { return emu::tell(at, "TQueBind.en_que", twin_(at), tensor), true; }
    template <TPosition from, TPosition to, typename T>
    bool EnQue(const LocalTensor<T>& tensor, EMU_AT)
    {
        return emu::tell(at, "TQueBind.en_que", twin_(at), tensor, from, to), true;
    }
    template <typename T>
    LocalTensor<T> DeQue(EMU_AT) { return take<T>("TQueBind.de_que", at); }
    template <TPosition from, TPosition to, typename T>
    LocalTensor<T> DeQue(EMU_AT) { return DeQue<T>(at); }
    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor, EMU_AT) { emu::tell(at, "TQueBind.free_tensor", twin_(at), tensor); }
    void FreeAllEvent(EMU_AT) { emu::tell(at, "TQueBind.free_all_event", twin_(at)); }
    bool HasTensorInQue(EMU_AT) { return *emu::ask(at, "TQueBind.has_tensor_in_que", twin_(at)); }

    emu::Object twin_(emu::At at)
    {
        if (!made_.id) {
            made_.id = emu::newObject();
            src == dst ? emu::tell(at, "TQue", made_.id, src, depth) : emu::tell(at, "TQueBind", made_.id, src, dst, depth);
        }
        return made_;
    }

private:
    template <typename T>
    LocalTensor<T> take(const char* name, emu::At at)
    {
        return LocalTensor<T>(emu::later(at, name, twin_(at), emu::type<T>()));
    }
    emu::Object made_;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position, position, depth, mask> {};

template <TPosition position = TPosition::VECCALC>
class TBuf {
public:
    template <typename T>
    LocalTensor<T> Get(EMU_AT) { return LocalTensor<T>(emu::later(at, "TBuf.get", twin_(at), emu::type<T>())); }
    template <typename T>
    LocalTensor<T> Get(uint32_t count, EMU_AT) { return GetWithOffset<T>(count, 0, at); }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset, EMU_AT)
    {
        LocalTensor<T> tensor(emu::later(at, "TBuf.get", twin_(at), emu::type<T>(), count, offset));
        tensor.SetSize(count);
        return tensor;
    }

    emu::Object twin_(emu::At at)
    {
        if (!made_.id) {
            emu::tell(at, "TBuf", made_.id = emu::newObject(), position);
        }
        return made_;
    }

private:
    emu::Object made_;
};

class TPipe {
public:
    TPipe(EMU_AT) : at_(at), twin_{emu::newObject()} { emu::tell(at, "TPipe", twin_.id), current_ = this; }
    TPipe(const TPipe&) = delete;
    ~TPipe() { Destroy(at_); }

    template <TPosition src, TPosition dst, int32_t depth, auto mask>
    bool InitBuffer(TQueBind<src, dst, depth, mask>& queue, uint8_t slots, uint32_t bytes, EMU_AT)
    {
        return emu::tell(at, "TPipe.init_buffer", twin_, queue.twin_(at), slots, bytes), true;
    }
    template <TPosition position>
    bool InitBuffer(TBuf<position>& buffer, uint32_t bytes, EMU_AT)
    {
        return emu::tell(at, "TPipe.init_buffer", twin_, buffer.twin_(at), bytes), true;
    }
    TEventID FetchEventID(HardEvent event, EMU_AT) { return *emu::ask(at, "TPipe.fetch_event_id", twin_, event); }
    template <HardEvent event>
    TEventID FetchEventID(EMU_AT) { return FetchEventID(event, at); }
    template <HardEvent event>
    TEventID AllocEventID(EMU_AT) { return *emu::ask(at, "TPipe.alloc_event_id", twin_, event); }
    template <HardEvent event>
    void ReleaseEventID(TEventID id, EMU_AT) { emu::tell(at, "TPipe.release_event_id", twin_, event, id); }
    void Reset(EMU_AT) { emu::tell(at, "TPipe.reset", twin_); }
    void Destroy(EMU_AT)
    {
        if (current_ == this) {
            emu::tell(at, "TPipe.destroy", twin_), current_ = nullptr;
        }
    }

    static inline TPipe* current_ = nullptr;

private:
    emu::At at_;
    emu::Object twin_;
};

} // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return AscendC::TPipe::current_; }
