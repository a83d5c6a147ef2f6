#include "smoke.h"

constexpr HcommDataType FP32 = HCOMM_DATA_TYPE_FP32;
constexpr HcommReduceOp SUM = HCOMM_REDUCE_SUM;

extern "C" unsigned int Moves(KernelArguments *arguments) {
    const auto [input, ccl, peersCcl, thread, channel] = *arguments;
    OK(HcommLocalCopyOnThread(thread, ccl, input, 1));
    OK(HcommLocalReduceOnThread(thread, ccl, input, 2, FP32, SUM));
    OK(HcommWriteOnThread(thread, channel, peersCcl, input, 3));
    OK(HcommReadOnThread(thread, channel, ccl, peersCcl, 4));
    OK(HcommWriteReduceOnThread(thread, channel, peersCcl, input, 3, FP32, SUM));
    OK(HcommReadReduceOnThread(thread, channel, ccl, peersCcl, 4, FP32, SUM));
    OK(HcommChannelFenceOnThread(thread, channel));
    OK(HcommChannelDrainOnThread(thread, channel));
    return 0;
}

extern "C" unsigned int Signals(KernelArguments *arguments) {
    const auto [input, ccl, peersCcl, thread, channel] = *arguments;
    OK(HcommSetNotifyWaitTimeOut(1));
    OK(HcommThreadResAcquireTimeOut(1));
    OK(HcommWriteWithNotifyOnThread(thread, channel, peersCcl, input, 5, 0));
    OK(HcommWriteReduceWithNotifyOnThread(thread, channel, peersCcl, input, 1, FP32, SUM, 1));
    OK(HcommChannelNotifyWaitOnThread(thread, channel, 0, 1));
    OK(HcommChannelNotifyWaitOnThreadWithDefaultTimeout(thread, channel, 1));
    OK(HcommChannelNotifyRecordOnThread(thread, channel, 0));
    OK(HcommThreadNotifyWaitOnThreadWithDefaultTimeout(thread, 0));
    return 0;
}

extern "C" unsigned int Batches(KernelArguments *arguments) {
    HcommBatchTransferDesc entry = {};
    entry.transType = HCOMM_TRANSFER_TYPE_READ;
    entry.transferInfo.read = {6, arguments->ccl, arguments->peersCcl};
    OK(HcommAcquireComm("name"));
    OK(HcommBatchModeStart("tag"));
    OK(HcommBatchTransferOnThread(arguments->thread, arguments->channel, &entry, 1));
    OK(HcommBatchModeEnd("tag"));
    OK(HcommReleaseComm("name"));
    return 0;
}

extern "C" unsigned int Join(KernelArguments *arguments) {
    OK(HcommLocalCopyOnThread(arguments->thread, arguments->ccl, arguments->input, 4));
    return HcommThreadJoin(arguments->thread, 1);
}
