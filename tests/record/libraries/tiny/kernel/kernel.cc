#include <algorithm>

#include "tiny.h"

#ifndef ON_DEVICE
#error "a kernel is built with the macros of its own target"
#endif

extern "C" unsigned int TinyKernel(Call *given) {
    const Call &call = *given;
    const std::unique_ptr<Executor> executor = Registry::Instance().GetAlgExec(HCCL_CMD_ALLREDUCE, call.algorithm);
    CHECK(HcommBatchModeStart("tiny"));
    CHECK(HcommThreadNotifyWaitOnThread(call.thread, 0, 1));
    // The upper half of the CCL buffer is for the algorithm.
    for (uint64_t done = 0; done < call.bytes; done += call.cclBytes / 2) {
        const uint64_t bytes = std::min(call.bytes - done, call.cclBytes / 2);
        Copy(call, call.ccl[call.rank], call.input + done, bytes);
        Barrier(call);
        executor->run(call, call.output + done, bytes);
        Barrier(call);
    }
    CHECK(HcommThreadNotifyRecordOnThread(call.thread, call.host, 0));
    return HcommBatchModeEnd("tiny");
}
