// The scenes whose calls are in op_kernel_aicpu.
#include "smoke.h"

void LaunchAicpu(Call &call, const char *kernel) {
    KernelArguments arguments = {call.input, call.ccl, nullptr, 0, call.Channel()};
    uint64_t bytes;
    OK(HcclThreadAcquire(call.comm, COMM_ENGINE_AICPU_TS, 1, 1, &arguments.thread));
    OK(HcclChannelGetHcclBuffer(call.comm, arguments.channel, reinterpret_cast<void **>(&arguments.peersCcl), &bytes));
    Launch(call, kernel, &arguments, sizeof(arguments));
}

// Tasks: post | wait copy/1 reduce/8 write/3 read/4 write_reduce/12 read_reduce/16
SCENE(moves) { LaunchAicpu(call, "Moves"); }

// Tasks: post | wait write/5 post write_reduce/4 post wait wait post wait
SCENE(signals) { LaunchAicpu(call, "Signals"); }

// Tasks: post | wait read/6
SCENE(batches) { LaunchAicpu(call, "Batches"); }

// Tasks: none
SCENE(launch_structs) {
    HcclOpDesc desc;
    HcclKernelLaunchCfg config;
    assert(HcclOpDescInit(&desc) == 0 && desc.header.size == sizeof(desc) && desc.opDescType == UINT32_MAX);
    assert(HcclKernelLaunchCfgInit(&config) == 0 && config.timeOut == UINT64_MAX);
}
