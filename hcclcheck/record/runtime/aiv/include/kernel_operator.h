// The calls of Ascend C that a kernel of a collective uses: copies, sums and synchronisation.
#pragma once

#include "kernel_tensors.h"

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline void pipe_barrier(pipe_t pipe) { hcclcheck::aiv::Barrier(pipe); }
inline void set_flag(pipe_t from, pipe_t to, int id) { hcclcheck::aiv::SetEvent(from, to, id); }
inline void wait_flag(pipe_t from, pipe_t to, int id) { hcclcheck::aiv::WaitEvent(from, to, id); }
inline void trap() { hcclcheck::aiv::Trapped(); }
inline uint64_t get_para_base() { hcclcheck::aiv::NotModelled("is part of a super kernel"); }

// The compiler has these two built in.
template <typename One, typename Other>
constexpr std::common_type_t<One, Other> min(One one, Other other) {
    return other < one ? other : one;
}

template <typename One, typename Other>
constexpr std::common_type_t<One, Other> max(One one, Other other) {
    return one < other ? other : one;
}

template <typename... Rest>
void copy_gm_to_ubuf_align_v2(void *ub, const void *gm, uint8_t, uint32_t blocks, uint32_t bytes, Rest... rest) {
    if (blocks != 1 || (... || rest)) {
        hcclcheck::aiv::NotModelled("makes a strided or padded copy");
    }
    hcclcheck::aiv::Load(reinterpret_cast<uint64_t>(ub), reinterpret_cast<uint64_t>(gm), bytes, {});
}

template <typename... Rest>
void copy_ubuf_to_gm_align_v2(void *gm, const void *ub, uint8_t, uint32_t blocks, uint32_t bytes, Rest...) {
    if (blocks != 1) {
        hcclcheck::aiv::NotModelled("makes a strided copy");
    }
    hcclcheck::aiv::Store(reinterpret_cast<uint64_t>(gm), reinterpret_cast<uint64_t>(ub), bytes);
}

namespace AscendC {

using ::GetTPipePtr;

constexpr uint32_t ONE_BLK_SIZE = 32;

inline int64_t GetBlockIdx() { return block_idx; }
inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetTaskRation() { return 1; }
// Time stands still, so a poll with a timeout is a plain poll.
inline int64_t GetSystemCycle() { return 0; }
inline void Trap() { trap(); }
inline void InitSocState() {}

template <typename... Values>
void PRINTF(const char *, Values...) {}

// In DataCopy, blockLen counts blocks of 32 bytes. In DataCopyPad it counts bytes.
struct DataCopyParams {
    DataCopyParams(uint16_t count = 1, uint16_t length = 0, uint16_t srcGap = 0, uint16_t dstGap = 0)
        : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap) {}

    uint16_t blockCount, blockLen, srcStride, dstStride;
};

struct DataCopyExtParams {
    DataCopyExtParams() = default;
    DataCopyExtParams(uint16_t count, uint32_t length, uint32_t srcGap, uint32_t dstGap, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap), rsv(reserved) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams(bool pads = false, uint8_t left = 0, uint8_t right = 0, T value = T(0))
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad;
    uint8_t leftPadding, rightPadding;
    T paddingValue;
};

using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

template <typename Shape>
uint64_t BytesOfShape(const Shape &shape, uint64_t unit) {
    const uint64_t bytes = shape.blockLen * unit;
    if (shape.blockCount > 1 && (shape.srcStride != 0 || shape.dstStride != 0 || bytes % ONE_BLK_SIZE != 0)) {
        simulated::NotModelled("makes a strided copy");
    }
    return shape.blockCount * bytes;
}

template <typename T>
void DataCopy(const LocalTensor<T> &to, const GlobalTensor<T> &from, uint32_t count) {
    simulated::Load(to.address, from.address, count * sizeof(T) / ONE_BLK_SIZE * ONE_BLK_SIZE, {});
}

template <typename T>
void DataCopy(const GlobalTensor<T> &to, const LocalTensor<T> &from, uint32_t count) {
    simulated::Store(to.address, from.address, count * sizeof(T) / ONE_BLK_SIZE * ONE_BLK_SIZE);
}

template <typename T>
void DataCopy(const LocalTensor<T> &to, const LocalTensor<T> &from, uint32_t count) {
    simulated::Move(to.address, from.address, count * sizeof(T) / ONE_BLK_SIZE * ONE_BLK_SIZE);
}

template <template <typename> class To, template <typename> class From, typename T>
void DataCopy(const To<T> &to, const From<T> &from, const DataCopyParams &shape) {
    DataCopy(to, from, BytesOfShape(shape, ONE_BLK_SIZE) / sizeof(T));
}

template <typename T, typename Shape = DataCopyExtParams, typename Pad = T>
void DataCopyPad(const LocalTensor<T> &to, const GlobalTensor<T> &from, const Shape &shape,
                 const DataCopyPadExtParams<Pad> &pad) {
    constexpr uint32_t WIDTH = sizeof(T);
    if (shape.blockCount > 1 && pad.leftPadding + pad.rightPadding > 0) {
        simulated::NotModelled("makes a strided copy");
    }
    const uint64_t pattern = simulated::PatternOf(static_cast<T>(pad.paddingValue));
    simulated::Load(to.address, from.address, BytesOfShape(shape, 1),
                    {pad.leftPadding * WIDTH, pad.rightPadding * WIDTH, pad.isPad, pattern});
}

template <typename T, typename Shape = DataCopyExtParams>
void DataCopyPad(const GlobalTensor<T> &to, const LocalTensor<T> &from, const Shape &shape) {
    simulated::Store(to.address, from.address, BytesOfShape(shape, 1));
}

template <typename T>
void SetAtomicAdd() {
    simulated::SetAtomic({HCCL_REDUCE_SUM, simulated::TYPE_OF<T>});
}

template <typename T>
void SetAtomicMax() {
    simulated::SetAtomic({HCCL_REDUCE_MAX, simulated::TYPE_OF<T>});
}

template <typename T>
void SetAtomicMin() {
    simulated::SetAtomic({HCCL_REDUCE_MIN, simulated::TYPE_OF<T>});
}

inline void SetAtomicNone() { simulated::SetAtomic({}); }
inline void DisableDmaAtomic() { SetAtomicNone(); }

template <typename T>
void Duplicate(const LocalTensor<T> &to, simulated::Just<T> value, int32_t count) {
    simulated::Fill(PIPE_V, to.address, count * sizeof(T), simulated::PatternOf(value));
}

#define HCCLCHECK_COMBINES(name, op)                                                                             \
    template <typename T>                                                                                        \
    void name(const LocalTensor<T> &to, const LocalTensor<T> &left, const LocalTensor<T> &right, int32_t n) {    \
        simulated::Combine(to.address, left.address, right.address, n * sizeof(T), {op, simulated::TYPE_OF<T>}); \
    }
HCCLCHECK_COMBINES(Add, HCCL_REDUCE_SUM)
HCCLCHECK_COMBINES(Mul, HCCL_REDUCE_PROD)
HCCLCHECK_COMBINES(Max, HCCL_REDUCE_MAX)
HCCLCHECK_COMBINES(Min, HCCL_REDUCE_MIN)
#undef HCCLCHECK_COMBINES

// The first parameter is a tensor, so that a kernel's own function of such a name still wins.
#define HCCLCHECK_UNKNOWN(name)                                  \
    template <typename... Named, typename T, typename... Values> \
    void name(const LocalTensor<T> &, const Values &...) {       \
        simulated::NotModelled("calls " #name);                  \
    }
HCCLCHECK_UNKNOWN(Abs)
HCCLCHECK_UNKNOWN(Adds)
HCCLCHECK_UNKNOWN(And)
HCCLCHECK_UNKNOWN(Cast)
HCCLCHECK_UNKNOWN(Compare)
HCCLCHECK_UNKNOWN(CompareScalar)
HCCLCHECK_UNKNOWN(Div)
HCCLCHECK_UNKNOWN(GatherMask)
HCCLCHECK_UNKNOWN(Maxs)
HCCLCHECK_UNKNOWN(Mins)
HCCLCHECK_UNKNOWN(Muls)
HCCLCHECK_UNKNOWN(Or)
HCCLCHECK_UNKNOWN(ReduceMax)
HCCLCHECK_UNKNOWN(ReduceMin)
HCCLCHECK_UNKNOWN(ReduceSum)
HCCLCHECK_UNKNOWN(Select)
HCCLCHECK_UNKNOWN(Sub)
HCCLCHECK_UNKNOWN(WholeReduceSum)
#undef HCCLCHECK_UNKNOWN

struct SumParams {
    uint32_t outter, inner, n;
};

template <typename T>
void Sum(const LocalTensor<T> &, const LocalTensor<T> &, const SumParams &) {
    simulated::NotModelled("calls Sum");
}

template <pipe_t PIPE>
void PipeBarrier() {
    simulated::Barrier(PIPE);
}

template <HardEvent EVENT>
void SetFlag(int32_t id) {
    simulated::SetEvent(SetterOf(EVENT), WaiterOf(EVENT), id);
}

template <HardEvent EVENT>
void WaitFlag(int32_t id) {
    simulated::WaitEvent(SetterOf(EVENT), WaiterOf(EVENT), id);
}

template <bool = true>
void SyncAll() {
    simulated::MeetAllCores();
}

template <bool = true>
void SyncAll(const GlobalTensor<int32_t> &, const LocalTensor<int32_t> &, int32_t cores = 0) {
    if (cores != 0 && cores != block_num) {
        simulated::NotModelled("calls SyncAll for only some of its cores");
    }
    simulated::MeetAllCores();
}

template <uint8_t, pipe_t>
void CrossCoreSetFlag(uint16_t) {
    simulated::NotModelled("calls CrossCoreSetFlag");
}

template <uint8_t = 0, pipe_t = PIPE_S>
void CrossCoreWaitFlag(uint16_t) {
    simulated::NotModelled("calls CrossCoreWaitFlag");
}

// A scalar read of bytes that change during the launch is inconclusive anyway.
template <typename T, CacheLine, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T> &) {}

}  // namespace AscendC
