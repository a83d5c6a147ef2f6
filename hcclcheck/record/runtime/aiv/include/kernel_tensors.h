// Addresses in device memory (GM) and in a core's own memory (UB), and the buffers and queues that hand out UB.
#pragma once

#include "kernel_types.h"

namespace AscendC {

namespace simulated = hcclcheck::aiv;

template <typename T>
class GlobalTensor {
public:
    void SetGlobalBuffer(T *start, uint64_t count = 0) {
        address = reinterpret_cast<uint64_t>(start);
        size = count;
    }
    GlobalTensor operator[](uint64_t index) const { return {address + index * sizeof(T), size - index}; }
    T *GetPhyAddr(uint64_t index = 0) const { return reinterpret_cast<T *>(address + index * sizeof(T)); }
    uint64_t GetSize() const { return size; }
    T GetValue(uint64_t index) const {
        return simulated::FromBits<T>(simulated::GetGlobal(address + index * sizeof(T), sizeof(T)));
    }
    T operator()(uint64_t index) const { return GetValue(index); }
    void SetValue(uint64_t, T) const { simulated::NotModelled("stores to device memory from the scalar pipe"); }
    void SetL2CacheHint(CacheMode) {}

    uint64_t address = 0;
    uint64_t size = 0;
};

template <typename T>
class LocalTensor {
public:
    LocalTensor operator[](uint32_t index) const {
        return {address + index * sizeof(T), static_cast<uint32_t>(bytes - index * sizeof(T))};
    }
    uint32_t GetSize() const { return bytes / sizeof(T); }
    void SetSize(uint32_t count) { bytes = count * sizeof(T); }
    uint64_t GetPhyAddr(uint32_t index = 0) const { return address + index * sizeof(T); }
    template <typename Other>
    LocalTensor<Other> ReinterpretCast() const {
        return {address, bytes};
    }
    T GetValue(uint32_t index) const {
        return simulated::FromBits<T>(simulated::GetLocal(address + index * sizeof(T), sizeof(T)));
    }
    template <typename Value>
    void SetValue(uint32_t index, Value value) const {
        simulated::Fill(PIPE_S, address + index * sizeof(T), sizeof(T), simulated::PatternOf(static_cast<T>(value)));
    }

    // What `tensor(index)` gives: it can be read or assigned.
    struct Element {
        LocalTensor tensor;

        operator T() const { return tensor.GetValue(0); }
        void operator=(T value) const { tensor.SetValue(0, value); }
        void operator=(const Element &other) const { tensor.SetValue(0, T(other)); }
    };
    Element operator()(uint32_t index) const { return {(*this)[index]}; }

    uint64_t address = 0;
    uint32_t bytes = 0;
};

template <TPosition = TPosition::VECCALC>
class TBuf {
public:
    template <typename T>
    LocalTensor<T> Get() const {
        return {buffer.address, buffer.bytes};
    }
    template <typename T>
    LocalTensor<T> Get(uint32_t count) const {
        return GetWithOffset<T>(count, 0);
    }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset) const {
        return {buffer.address + byteOffset, static_cast<uint32_t>(count * sizeof(T))};
    }

    simulated::Buffer buffer;
};

template <TPosition FROM, TPosition TO, int32_t DEPTH, auto = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor() {
        const simulated::Buffer buffer = simulated::Allocate(number);
        return {buffer.address, buffer.bytes};
    }
    template <typename T>
    bool EnQue(const LocalTensor<T> &tensor) {
        simulated::Enqueue(number, tensor.address);
        return true;
    }
    template <typename T>
    LocalTensor<T> DeQue() {
        const simulated::Buffer buffer = simulated::Dequeue(number);
        return {buffer.address, buffer.bytes};
    }
    template <typename T>
    void FreeTensor(const LocalTensor<T> &tensor) {
        simulated::Release(number, tensor.address);
    }
    void FreeAllEvent() {}

    uint32_t number = 0;
};

template <TPosition AT, int32_t DEPTH, auto MASK = 0>
class TQue : public TQueBind<AT == TPosition::VECIN ? TPosition::GM : AT, AT, DEPTH, MASK> {};

constexpr pipe_t SetterOf(HardEvent event) { return static_cast<pipe_t>(static_cast<int>(event) / 4); }
constexpr pipe_t WaiterOf(HardEvent event) { return static_cast<pipe_t>(static_cast<int>(event) % 4); }

class TPipe {
public:
    template <TPosition AT>
    bool InitBuffer(TBuf<AT> &buffer, uint32_t bytes) {
        buffer.buffer = simulated::NewBuffer(bytes);
        return true;
    }
    template <TPosition FROM, TPosition TO, int32_t DEPTH, auto MASK>
    bool InitBuffer(TQueBind<FROM, TO, DEPTH, MASK> &queue, uint8_t buffers, uint32_t bytes) {
        const pipe_t producer = FROM == TPosition::GM || FROM == TPosition::VECIN ? PIPE_MTE2 : PIPE_V;
        const pipe_t consumer = TO == TPosition::GM || TO == TPosition::VECOUT ? PIPE_MTE3 : PIPE_V;
        queue.number = simulated::NewQueue(producer, consumer, DEPTH, buffers, bytes);
        return true;
    }
    TEventID FetchEventID(HardEvent event) { return simulated::FreeEvent(SetterOf(event), WaiterOf(event), false); }
    template <HardEvent EVENT>
    TEventID FetchEventID() {
        return FetchEventID(EVENT);
    }
    template <HardEvent EVENT>
    TEventID AllocEventID() {
        return simulated::FreeEvent(SetterOf(EVENT), WaiterOf(EVENT), true);
    }
    template <HardEvent EVENT>
    void ReleaseEventID(TEventID id) {
        simulated::ReleaseEvent(SetterOf(EVENT), WaiterOf(EVENT), id);
    }
    void Reset() { simulated::ForgetBuffers(); }
    void Destroy() { simulated::ForgetBuffers(); }
};

}  // namespace AscendC

// The simulated core holds the state, so one object serves for all.
inline AscendC::TPipe *GetTPipePtr() {
    static AscendC::TPipe pipe;
    return &pipe;
}
