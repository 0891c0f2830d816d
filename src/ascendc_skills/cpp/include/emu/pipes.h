// TPipe, TBufPool, and the queues and buffers that they lay out.
#pragma once

#include "tensors.h"

namespace AscendC {

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor(EMU_AT) { return take<T>("TQueBind.alloc_tensor", at); }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor, EMU_AT)
    {
        static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
        tensor = LocalTensor<T>(emu::later(at, "TQueBind.alloc_tensor", twin_(at), emu::type<T>()));
    }
    template <typename T>
    void DeQue(LocalTensor<T>& tensor, EMU_AT)
    {
        static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
        emu::tell(at, "TQueBind.de_que", twin_(at), emu::type<T>(), tensor);
    }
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
    int32_t GetTensorCountInQue(EMU_AT) { return *emu::ask(at, "TQueBind.get_tensor_count_in_que", twin_(at)); }
    bool VacantInQue(EMU_AT) { return GetTensorCountInQue(at) < depth; }
    bool HasIdleBuffer(EMU_AT) { return *emu::ask(at, "TQueBind.has_idle_buffer", twin_(at)); }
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
        static_assert(depth != 0, "a queue of depth 0 takes the tensor as an argument");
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
    // A TBuf has a queue's calls too, but they order nothing.
    template <typename T>
    LocalTensor<T> AllocTensor(EMU_AT) { return Get<T>(at); }
    template <typename T>
    LocalTensor<T> DeQue(EMU_AT) { return Get<T>(at); }
    template <typename T>
    void EnQue(const LocalTensor<T>&) {}
    template <typename T>
    void FreeTensor(LocalTensor<T>&) {}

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

// What TPipe and TBufPool have in common.
struct Space_ {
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
    bool InitBufPool(Space_& pool, uint32_t bytes, EMU_AT)
    {
        return emu::tell(at, "TPipe.init_buf_pool", twin_, pool.twin_, bytes), true;
    }
    bool InitBufPool(Space_& pool, uint32_t bytes, Space_& shared, EMU_AT)
    {
        return emu::tell(at, "TPipe.init_buf_pool", twin_, pool.twin_, bytes, shared.twin_), true;
    }

    emu::Object twin_{emu::newObject()};
};

template <TPosition position, uint32_t buffers = 4>
struct TBufPool : Space_ {
    TBufPool(EMU_AT) { emu::tell(at, "TBufPool", twin_.id, position, buffers); }
    void Reset(EMU_AT) { emu::tell(at, "TBufPool.reset", twin_); }
};

class TPipe : public Space_ {
public:
    TPipe(EMU_AT) : at_(at) { emu::tell(at, "TPipe", twin_.id), current_ = this; }
    TPipe(const TPipe&) = delete;
    ~TPipe() { Destroy(at_); }

    TEventID FetchEventID(HardEvent event, EMU_AT) { return *emu::ask(at, "TPipe.fetch_event_id", twin_, event); }
    template <HardEvent event>
    TEventID FetchEventID(EMU_AT) { return FetchEventID(event, at); }
    template <HardEvent event>
    TEventID AllocEventID(EMU_AT) { return *emu::ask(at, "TPipe.alloc_event_id", twin_, event); }
    template <HardEvent event>
    void ReleaseEventID(TEventID id, EMU_AT) { emu::tell(at, "TPipe.release_event_id", twin_, event, id); }
    void Init(EMU_AT) { Destroy(at), emu::tell(at, "TPipe", twin_.id = emu::newObject()), current_ = this, open_ = true; }
    void Reset(EMU_AT) { emu::tell(at, "TPipe.reset", twin_); }
    void Destroy(EMU_AT)
    {
        if (open_) {
            emu::tell(at, "TPipe.destroy", twin_), open_ = false;
        }
    }

    static inline TPipe* current_ = nullptr;

private:
    emu::At at_;
    bool open_ = true;
};

template <typename T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor, EMU_AT)
{
    static_assert(position >= TPosition::VECIN, "not modelled: PopStackBuffer outside UB");
    tensor = LocalTensor<T>(emu::later(at, "TPipe.pop_stack_buffer", TPipe::current_->twin_, emu::type<T>()));
    return tensor.GetSize() > 0;
}

} // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return AscendC::TPipe::current_; }
