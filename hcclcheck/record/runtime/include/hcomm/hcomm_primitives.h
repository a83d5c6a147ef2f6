// Moves, posts and waits. A call only adds a task to a thread: none blocks the caller, not even a wait.
#pragma once

#include <arpa/inet.h>

#include "../acl/acl_rt.h"
#include "../securec.h"
#include "hcomm_res_defs.h"

// Older toolkits take timeouts as integers. Libraries tell the two apart by this macro.
#define HCOMM_TIMEOUT_FLOAT_TYPE

enum HcommDataType {
    HCOMM_DATA_TYPE_INT8 = 0,
    HCOMM_DATA_TYPE_INT16,
    HCOMM_DATA_TYPE_INT32,
    HCOMM_DATA_TYPE_FP16,
    HCOMM_DATA_TYPE_FP32,
    HCOMM_DATA_TYPE_INT64,
    HCOMM_DATA_TYPE_UINT64,
    HCOMM_DATA_TYPE_UINT8,
    HCOMM_DATA_TYPE_UINT16,
    HCOMM_DATA_TYPE_UINT32,
    HCOMM_DATA_TYPE_FP64,
    HCOMM_DATA_TYPE_BFP16,
    HCOMM_DATA_TYPE_INT128,
    HCOMM_DATA_TYPE_HIF8 = 14,
    HCOMM_DATA_TYPE_FP8E4M3,
    HCOMM_DATA_TYPE_FP8E5M2,
    HCOMM_DATA_TYPE_FP8E8M0,
    HCOMM_DATA_TYPE_RESERVED = 255,
};

enum HcommReduceOp {
    HCOMM_REDUCE_SUM = 0,
    HCOMM_REDUCE_PROD,
    HCOMM_REDUCE_MAX,
    HCOMM_REDUCE_MIN,
    HCOMM_REDUCE_RESERVED = 255,
};

enum HcommTransferType {
    HCOMM_TRANSFER_TYPE_INVALID = -1,
    HCOMM_TRANSFER_TYPE_WRITE,
    HCOMM_TRANSFER_TYPE_WRITE_REDUCE,
    HCOMM_TRANSFER_TYPE_WRITE_WITH_NOTIFY,
    HCOMM_TRANSFER_TYPE_WRITE_REDUCE_WITH_NOTIFY,
    HCOMM_TRANSFER_TYPE_READ,
    HCOMM_TRANSFER_TYPE_READ_REDUCE,
    HCOMM_TRANSFER_TYPE_NOTIFY_RECORD,
};

struct HcommBatchTransferDesc {
    HcommTransferType transType;
    uint8_t reserved[4];
    union {
        uint8_t raws[56];
        struct {
            uint64_t len;
            void *dst, *src;
        } write, read;
        struct {
            uint64_t count;
            void *dst, *src;
            HcommReduceOp reduceOp;
            HcommDataType dataType;
        } reduce;
        struct {
            uint32_t notifyIdx;
        } notifyRecord;
        struct {
            uint64_t len;
            void *dst, *src;
            uint32_t notifyIdx;
        } writeWithNotify;
        struct {
            uint64_t count;
            void *dst, *src;
            HcommReduceOp reduceOp;
            HcommDataType dataType;
            uint32_t notifyIdx;
        } writeReduceWithNotify;
    } transferInfo;
};

extern "C" {
int32_t HcommLocalCopyOnThread(ThreadHandle thread, void *dst, const void *src, uint64_t bytes);
int32_t HcommLocalReduceOnThread(ThreadHandle thread, void *dst, const void *src, uint64_t elements, HcommDataType type,
                                 HcommReduceOp op);
int32_t HcommWriteOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src, uint64_t bytes);
int32_t HcommReadOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src, uint64_t bytes);
int32_t HcommWriteReduceOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                 uint64_t elements, HcommDataType type, HcommReduceOp op);
int32_t HcommReadReduceOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                uint64_t elements, HcommDataType type, HcommReduceOp op);
int32_t HcommWriteWithNotifyOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                     uint64_t bytes, uint32_t index);
int32_t HcommWriteReduceWithNotifyOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                           uint64_t elements, HcommDataType type, HcommReduceOp op, uint32_t index);
int32_t HcommBatchTransferOnThread(ThreadHandle thread, ChannelHandle channel, const HcommBatchTransferDesc *descs,
                                   uint32_t n);

int32_t HcommChannelNotifyRecordOnThread(ThreadHandle thread, ChannelHandle channel, uint32_t index);
int32_t HcommChannelNotifyWaitOnThread(ThreadHandle thread, ChannelHandle channel, uint32_t index, uint32_t seconds);
int32_t HcommChannelNotifyWaitOnThreadWithDefaultTimeout(ThreadHandle thread, ChannelHandle channel, uint32_t index);
int32_t HcommThreadNotifyRecordOnThread(ThreadHandle thread, ThreadHandle target, uint32_t index);
int32_t HcommThreadNotifyWaitOnThread(ThreadHandle thread, uint32_t index, uint32_t seconds);
int32_t HcommThreadNotifyWaitOnThreadWithDefaultTimeout(ThreadHandle thread, uint32_t index);
int32_t HcommAclrtNotifyRecordOnThread(ThreadHandle thread, uint64_t id);
int32_t HcommAclrtNotifyWaitOnThread(ThreadHandle thread, uint64_t id, uint32_t seconds);

int32_t HcommChannelFenceOnThread(ThreadHandle thread, ChannelHandle channel);
int32_t HcommChannelDrainOnThread(ThreadHandle thread, ChannelHandle channel);
int32_t HcommFenceOnThread(ThreadHandle thread);
int32_t HcommBatchModeStart(const char *tag);
int32_t HcommBatchModeEnd(const char *tag);
int32_t HcommAcquireComm(const char *name);
int32_t HcommReleaseComm(const char *name);
int32_t HcommSetNotifyWaitTimeOut(float seconds);
int32_t HcommThreadResAcquireTimeOut(float seconds);

int32_t HcommWriteNbiOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src, uint64_t bytes);
int32_t HcommReadNbiOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src, uint64_t bytes);
int32_t HcommWriteWithNotifyNbiOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                                        uint64_t bytes, uint32_t index);
int32_t HcommWriteNbi(ChannelHandle channel, void *dst, const void *src, uint64_t bytes);
int32_t HcommReadNbi(ChannelHandle channel, void *dst, const void *src, uint64_t bytes);
int32_t HcommWriteWithNotifyNbi(ChannelHandle channel, void *dst, const void *src, uint64_t bytes, uint32_t index);
int32_t HcommChannelNotifyRecord(ChannelHandle channel, uint32_t index);
int32_t HcommChannelNotifyWait(ChannelHandle channel, uint32_t index, uint32_t seconds);
int32_t HcommChannelFence(ChannelHandle channel);

HcommResult HcommAicpuTsTaskCacheLookup(const char *tag, bool *hit);
HcommResult HcommAicpuTsTaskCacheStart(const char *tag, void **addrs, uint64_t *sizes, uint64_t n);
HcommResult HcommAicpuTsTaskCacheExecute(const char *tag, void **addrs, uint64_t *sizes, uint64_t n);
HcommResult HcommAicpuTsTaskCacheEnd(const char *tag);
HcommResult HcommAicpuTsTaskCacheClear(const char *tag);
}
