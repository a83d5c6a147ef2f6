// Each of these adds a task to a thread. None blocks the caller, not even a wait.
#pragma once

#include "types.h"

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

// Not recorded: a case that calls one of these is inconclusive.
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
}
