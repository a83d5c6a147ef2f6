#include "../op_host/sides.h"

extern "C" unsigned int Copies(Task *task) {
    char *output = task->outputSlot != nullptr ? *task->outputSlot : task->output;
    HcommLocalCopyOnThread(task->thread, output + task->rank * task->bytes, task->input, task->bytes);
    return HcommThreadNotifyRecordOnThread(task->thread, task->host, 0);
}

// A write, the notify that announces it, and another write.
extern "C" unsigned int Batches(Task *task) {
    HcommBatchTransferDesc batch[3] = {};
    batch[0].transferInfo.write = {task->bytes, task->peersCcl, task->input};
    batch[1].transType = HCOMM_TRANSFER_TYPE_NOTIFY_RECORD;
    batch[1].transferInfo.notifyRecord.notifyIdx = task->notify;
    batch[2].transferInfo.write = {4, task->peersCcl + 1024, task->input};
    HcommBatchTransferOnThread(task->thread, task->channel, batch, 3);
    HcommChannelNotifyWaitOnThread(task->thread, task->channel, task->notify, 0);
    HcommLocalCopyOnThread(task->thread, task->output + (task->rank ^ 1) * task->bytes, task->ccl, task->bytes);
    return Copies(task);
}

extern "C" unsigned int ReadsWithoutBlocking(Task *task) {
    return HcommReadNbi(task->channel, task->ccl, task->peersCcl, 4);
}
