// The calls that add tasks to a thread. Addresses are sent as they are; hcclcheck works out their buffers.
#include <utility>

#include "include/stand_in/library_calls.h"
#include "resources.h"
#include "sides.h"

using namespace hcclcheck;

namespace {

// By the number of the data type. 0 marks a number that is none.
constexpr uint64_t ELEMENT_BYTES[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16, 0, 1, 1, 1, 1};

enum Signal { WAIT, POST };

// The stack of HcommBatchModeStart, while the mode is on.
std::optional<StackId> batchStart;
bool hasBatchedTasks = false;
// All entries of a batch transfer have the same line, so their tasks carry this number.
std::optional<uint32_t> batchEntry;
uint32_t batchSize = 0;

Record NewTask(const char *kind) {
    static bool isReported = false;
    if (InKernel() && !batchStart && !Is950() && !std::exchange(isReported, true)) {
        KnownMisuse("a kernel issues this task outside batch mode, which only Ascend 950 allows");
    }
    hasBatchedTasks |= batchStart.has_value();
    Record record(kind);
    if (batchEntry) {
        record.Add("batch_entry", *batchEntry).Add("batch_size", batchSize);
    }
    return record;
}

struct Move {
    const char *op;  // as the trace format spells it
    void *dst;
    const void *src;
    uint64_t length;  // in elements for a reduce, else in bytes
    bool reduces = false;
    HcommDataType type = HCOMM_DATA_TYPE_RESERVED;
    HcommReduceOp reduceOp = HCOMM_REDUCE_RESERVED;
};

int32_t Issue(const char *call, const Thread &thread, const Channel *channel, const Move &move) {
    if (IsInContext(move.dst) || IsInContext(move.src)) {
        Unsupported(Format("calls %s on the memory of an engine context, which is not followed", call));
    }
    Record record = NewTask("Move");
    uint64_t bytes = move.length;
    if (move.reduces && __builtin_mul_overflow(bytes, AddReduction(call, record, move.type, move.reduceOp), &bytes)) {
        Misuse(Format("%s gets %lu elements; did a subtraction wrap around?", call, move.length));
    }
    if (channel != nullptr) {
        record.Add("channel", channel->id);
    }
    record.Text("op", move.op).Text("function", call).Add("thread", thread.id).Add("size", bytes);
    record.Add("dst", reinterpret_cast<uint64_t>(move.dst)).Add("src", reinterpret_cast<uint64_t>(move.src)).Send();
    return 0;
}

bool HostLacksChannels() { return Is950() && !InKernel(); }

HcclResult RejectOnHost(const char *call) {
    return Reject(HCCL_E_NOT_SUPPORT, Format("%s is called on the host of an Ascend 950", call));
}

const Channel &ChannelForWork(const char *call, ChannelHandle handle) {
    const Channel &channel = FindChannel(call, handle);
    if (HostLacksChannels()) {
        KnownMisuse(
            Format("%s is called on the host, but on Ascend 950 only a kernel can queue work on a channel", call));
    }
    return channel;
}

int32_t Transfer(const char *call, ThreadHandle thread, ChannelHandle channel, const Move &move) {
    return Issue(call, FindThread(call, thread), &ChannelForWork(call, channel), move);
}

void NeedIndex(const char *call, uint32_t index, uint32_t notifies, const std::string &owner) {
    if (index >= notifies) {
        Misuse(Format("%s uses notify %u, but %s was acquired with %u %s", call, index, owner.c_str(), notifies,
                      notifies == 1 ? "notify" : "notifies"));
    }
}

int32_t ChannelSignal(const char *call, Signal signal, ThreadHandle handle, ChannelHandle on, uint32_t index) {
    const Thread &thread = FindThread(call, handle);
    const Channel &channel = ChannelForWork(call, on);
    NeedIndex(call, index, channel.notifies, Format("the channel to rank %u", channel.peer));
    Record record = NewTask("ChannelSignal");
    record.Add("posts", signal == POST).Add("thread", thread.id).Add("channel", channel.id).Add("index", index).Send();
    return 0;
}

int32_t ThreadSignal(const char *call, Signal signal, ThreadHandle handle, ThreadHandle target, uint32_t index) {
    const Thread &thread = FindThread(call, handle);
    const Thread &owner = FindTarget(call, target);
    // On Ascend 950 an AICPU thread has one more notify than was asked for.
    const bool isSpare = Is950() && owner.isOnDevice && index == owner.notifies;
    if (!isSpare) {
        NeedIndex(call, index, owner.notifies, owner.name);
    }
    Record record = NewTask("ThreadSignal");
    record.Add("posts", signal == POST).Add("thread", thread.id).Add("index", index);
    record.Text("owner", owner.name).Send();
    return 0;
}

template <typename Fields>
Move Plain(const char *op, const Fields &fields) {
    return {op, fields.dst, fields.src, fields.len};
}

template <typename Fields>
Move Reducing(const char *op, const Fields &fields) {
    return {op, fields.dst, fields.src, fields.count, true, fields.dataType, fields.reduceOp};
}

int32_t BatchEntry(const char *call, ThreadHandle thread, ChannelHandle channel, const HcommBatchTransferDesc &desc) {
    const auto &info = desc.transferInfo;
    switch (desc.transType) {
        case HCOMM_TRANSFER_TYPE_WRITE:
            return Transfer(call, thread, channel, Plain("write", info.write));
        case HCOMM_TRANSFER_TYPE_READ:
            return Transfer(call, thread, channel, Plain("read", info.read));
        case HCOMM_TRANSFER_TYPE_WRITE_REDUCE:
            return Transfer(call, thread, channel, Reducing("write_reduce", info.reduce));
        case HCOMM_TRANSFER_TYPE_READ_REDUCE:
            return Transfer(call, thread, channel, Reducing("read_reduce", info.reduce));
        case HCOMM_TRANSFER_TYPE_WRITE_WITH_NOTIFY:
            Transfer(call, thread, channel, Plain("write", info.writeWithNotify));
            return ChannelSignal(call, POST, thread, channel, info.writeWithNotify.notifyIdx);
        case HCOMM_TRANSFER_TYPE_WRITE_REDUCE_WITH_NOTIFY:
            Transfer(call, thread, channel, Reducing("write_reduce", info.writeReduceWithNotify));
            return ChannelSignal(call, POST, thread, channel, info.writeReduceWithNotify.notifyIdx);
        case HCOMM_TRANSFER_TYPE_NOTIFY_RECORD:
            return ChannelSignal(call, POST, thread, channel, info.notifyRecord.notifyIdx);
        default:
            Misuse(Format("%s gets an entry of type %d, which is no transfer", call, desc.transType));
    }
}

// A thread is taken to finish each task before it starts the next, so a fence adds nothing.
int32_t Fence(const char *call, ThreadHandle thread, ChannelHandle channel) {
    FindThread(call, thread);
    FindChannel(call, channel);
    return 0;
}

}  // namespace

namespace hcclcheck {

uint64_t AddReduction(const char *call, Record &record, int type, int op) {
    if (static_cast<size_t>(type) >= std::size(ELEMENT_BYTES) || ELEMENT_BYTES[type] == 0) {
        Misuse(Format("%s gets %d, which is no data type", call, type));
    }
    if (op < HCOMM_REDUCE_SUM || op > HCOMM_REDUCE_MIN) {
        Misuse(Format("%s gets %d, which is no reduce operator", call, op));
    }
    record.Add("dtype", type).Add("reduce", op);
    return ELEMENT_BYTES[type];
}

void RecordCopy(const char *call, const Thread &thread, void *dst, const void *src, uint64_t bytes) {
    Issue(call, thread, nullptr, {"copy", dst, src, bytes});
}

int ReduceOnCore(void *dst, uint64_t dstBytes, void *src, uint64_t srcBytes, int type, int op) {
    const char *call = "a reduce on the AICPU core";
    if (dstBytes != srcBytes) {
        Misuse(Format("%s gets %lu bytes for a destination of %lu", call, srcBytes, dstBytes));
    }
    const Thread &core = CoreThread();
    const auto dataType = static_cast<HcommDataType>(type);
    const auto reduceOp = static_cast<HcommReduceOp>(op);
    // It is no task of a batch.
    const bool hadBatchedTasks = hasBatchedTasks;
    Issue(call, core, nullptr, {"reduce", dst, src, dstBytes / ELEMENT_BYTES[type], true, dataType, reduceOp});
    hasBatchedTasks = hadBatchedTasks;
    // It has ended before the kernel issues anything more.
    Record("Synchronize").Add("thread", core.id).Send();
    return 0;
}

bool HasBatchedTasks() { return hasBatchedTasks; }

void NeedBatchClosed() {
    if (batchStart) {
        Misuse("HcommBatchModeStart has no HcommBatchModeEnd, so the tasks after it are never submitted", *batchStart);
    }
}

}  // namespace hcclcheck

int32_t HcommLocalCopyOnThread(ThreadHandle thread, void *dst, const void *src, uint64_t bytes) {
    RecordCopy(__func__, FindThread(__func__, thread), dst, src, bytes);
    return 0;
}

int32_t HcommLocalReduceOnThread(ThreadHandle thread, void *dst, const void *src, uint64_t elements, HcommDataType type,
                                 HcommReduceOp op) {
    return Issue(__func__, FindThread(__func__, thread), nullptr, {"reduce", dst, src, elements, true, type, op});
}

int32_t HcommWriteOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src, uint64_t bytes) {
    return Transfer(__func__, thread, channel, {"write", dst, src, bytes});
}

int32_t HcommReadOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src, uint64_t bytes) {
    return Transfer(__func__, thread, channel, {"read", dst, src, bytes});
}

int32_t HcommWriteReduceOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                 uint64_t elements, HcommDataType type, HcommReduceOp op) {
    return Transfer(__func__, thread, channel, {"write_reduce", dst, src, elements, true, type, op});
}

int32_t HcommReadReduceOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                uint64_t elements, HcommDataType type, HcommReduceOp op) {
    return Transfer(__func__, thread, channel, {"read_reduce", dst, src, elements, true, type, op});
}

int32_t HcommWriteWithNotifyOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                     uint64_t bytes, uint32_t index) {
    Transfer(__func__, thread, channel, {"write", dst, src, bytes});
    return ChannelSignal(__func__, POST, thread, channel, index);
}

int32_t HcommWriteReduceWithNotifyOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                           uint64_t elements, HcommDataType type, HcommReduceOp op, uint32_t index) {
    if (HostLacksChannels()) {
        return RejectOnHost(__func__);
    }
    Transfer(__func__, thread, channel, {"write_reduce", dst, src, elements, true, type, op});
    return ChannelSignal(__func__, POST, thread, channel, index);
}

int32_t HcommBatchTransferOnThread(ThreadHandle thread, ChannelHandle channel, const HcommBatchTransferDesc *descs,
                                   uint32_t n) {
    if (HostLacksChannels()) {
        return RejectOnHost(__func__);
    }
    if (n == 0) {
        return Reject(HCCL_E_PARA, "HcommBatchTransferOnThread gets no entries");
    }
    batchSize = n;
    for (uint32_t at = 0; at < n; at++) {
        batchEntry = at;
        BatchEntry(__func__, thread, channel, descs[at]);
    }
    batchEntry.reset();
    return 0;
}

int32_t HcommChannelNotifyRecordOnThread(ThreadHandle thread, ChannelHandle channel, uint32_t index) {
    return ChannelSignal(__func__, POST, thread, channel, index);
}

int32_t HcommChannelNotifyWaitOnThread(ThreadHandle thread, ChannelHandle channel, uint32_t index, uint32_t) {
    return ChannelSignal(__func__, WAIT, thread, channel, index);
}

int32_t HcommChannelNotifyWaitOnThreadWithDefaultTimeout(ThreadHandle thread, ChannelHandle channel, uint32_t index) {
    return ChannelSignal(__func__, WAIT, thread, channel, index);
}

int32_t HcommThreadNotifyRecordOnThread(ThreadHandle thread, ThreadHandle target, uint32_t index) {
    return ThreadSignal(__func__, POST, thread, target, index);
}

int32_t HcommThreadNotifyWaitOnThread(ThreadHandle thread, uint32_t index, uint32_t) {
    return ThreadSignal(__func__, WAIT, thread, thread, index);
}

int32_t HcommThreadNotifyWaitOnThreadWithDefaultTimeout(ThreadHandle thread, uint32_t index) {
    return ThreadSignal(__func__, WAIT, thread, thread, index);
}

int32_t HcommAclrtNotifyRecordOnThread(ThreadHandle thread, uint64_t id) {
    RecordAclNotify(__func__, true, FindThread(__func__, thread), id);
    return 0;
}

int32_t HcommAclrtNotifyWaitOnThread(ThreadHandle thread, uint64_t id, uint32_t) {
    RecordAclNotify(__func__, false, FindThread(__func__, thread), id);
    return 0;
}

int32_t HcommChannelFenceOnThread(ThreadHandle thread, ChannelHandle channel) {
    return Fence(__func__, thread, channel);
}

int32_t HcommChannelDrainOnThread(ThreadHandle thread, ChannelHandle channel) {
    return Fence(__func__, thread, channel);
}

int32_t HcommFenceOnThread(ThreadHandle thread) {
    if (InKernel()) {
        return OnlyOnHost(__func__);
    }
    FindThread(__func__, thread);
    return 0;
}

int32_t HcommBatchModeStart(const char *) {
    if (!batchStart) {
        batchStart = Here();
    }
    return 0;
}

int32_t HcommBatchModeEnd(const char *) {
    batchStart.reset();
    hasBatchedTasks = false;
    return 0;
}

int32_t HcommAcquireComm(const char *) { return 0; }

int32_t HcommReleaseComm(const char *) { return 0; }

int32_t HcommSetNotifyWaitTimeOut(float) { return 0; }

int32_t HcommThreadResAcquireTimeOut(float) { return 0; }
