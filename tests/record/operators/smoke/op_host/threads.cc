#include <hccl/hccl_res_expt.h>

#include "smoke.h"

// Tasks: post | wait
SCENE(threads) {
    ThreadConfig config;
    ThreadHandle thread, exported;
    OK(ThreadConfigInit(&config, 1));
    config.notifyNumPerThread = 3;
    OK(HcclThreadAcquireWithConfig(call.comm, COMM_ENGINE_CPU, 1, THREAD_TYPE_TS, &config, &thread));
    OK(HcclThreadExportToCommEngine(call.comm, 1, &thread, COMM_ENGINE_AICPU_TS, &exported));
    OK(HcommThreadNotifyRecordOnThread(call.host, thread, 2));
    OK(HcommThreadNotifyWaitOnThread(thread, 2, 1));
    OK(HcommFenceOnThread(thread));
}

// Tasks: nop copy/16 | copy/4 nop
SCENE(join) {
    ThreadHandle thread;
    OK(HcclThreadAcquire(call.comm, COMM_ENGINE_CPU_TS, 1, 0, &thread));
    OK(HcommLocalCopyOnThread(thread, call.ccl, call.input, 4));
    OK(HcommThreadJoin(thread, 1));
    call.Copy(call.host);
}

// Tasks: post nop | wait copy/4 nop
SCENE(join_in_a_kernel) { LaunchAicpu(call, "Join"); }
