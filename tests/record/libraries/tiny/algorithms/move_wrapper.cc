#include "tiny.h"

// No task reduces int64, so the AICPU core does.
template <typename T>
HcclResult AicpuReduceTemplate(T *dst, uint64_t bytes, T *src, uint64_t, HcclReduceOp) {
    for (uint64_t at = 0; at < bytes / sizeof(T); at++) {
        dst[at] += src[at];
    }
    return HCCL_SUCCESS;
}

void Copy(const Call &call, char *dst, const char *src, uint64_t bytes) {
    HcommLocalCopyOnThread(call.thread, dst, src, bytes);
}

void Fetch(const Call &call, uint32_t peer, char *dst, uint64_t bytes) {
    if (peer == call.rank) {
        return Copy(call, dst, call.ccl[peer], bytes);
    }
    HcommReadOnThread(call.thread, call.channels[peer], dst, call.ccl[peer], bytes);
}

void AddFrom(const Call &call, uint32_t peer, char *dst, uint64_t bytes) {
    char *scratch = call.ccl[call.rank] + call.cclBytes / 2;
    Fetch(call, peer, scratch, bytes);
    if (call.type == HCCL_DATA_TYPE_FP32) {
        HcommLocalReduceOnThread(call.thread, dst, scratch, bytes / 4, HCOMM_DATA_TYPE_FP32, HcommReduceOp(call.op));
        return;
    }
    HcommBatchModeEnd("tiny");
    if (!HasBug("no_join")) {
        HcommThreadJoin(call.thread, 1);
    }
    HcommBatchModeStart("tiny");
    AicpuReduceTemplate(reinterpret_cast<int64_t *>(dst), bytes, reinterpret_cast<int64_t *>(scratch), bytes, call.op);
}

void Barrier(const Call &call) {
    for (const uint32_t notify : {0, 1}) {
        for (uint32_t step = 1; step < call.ranks; step++) {
            HcommChannelNotifyRecordOnThread(call.thread, call.channels[(call.rank + step) % call.ranks], notify);
        }
        for (uint32_t step = 1; step < call.ranks; step++) {
            HcommChannelNotifyWaitOnThread(call.thread, call.channels[(call.rank + step) % call.ranks], notify, 1);
        }
    }
}
