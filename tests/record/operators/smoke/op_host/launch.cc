// The scenes whose calls are in op_kernel_aicpu.
#include "smoke.h"

void LaunchAicpu(Call &call, const char *kernel) {
    KernelArguments arguments = {call.input, call.ccl, nullptr, 0, call.Channel()};
    uint64_t bytes;
    OK(HcclThreadAcquire(call.comm, COMM_ENGINE_AICPU_TS, 1, 1, &arguments.thread));
    OK(HcclChannelGetHcclBuffer(call.comm, arguments.channel, reinterpret_cast<void **>(&arguments.peersCcl), &bytes));
    aclrtBinHandle binary;
    aclrtFuncHandle function;
    aclrtArgsHandle list;
    aclrtParamHandle parameter;
    OK(aclrtBinaryLoadFromFile("", nullptr, &binary));
    OK(aclrtBinaryGetFunction(binary, kernel, &function));
    OK(aclrtKernelArgsInit(function, &list));
    OK(aclrtKernelArgsAppend(list, &arguments, sizeof(arguments), &parameter));
    OK(aclrtKernelArgsFinalize(list));
    OK(aclrtLaunchKernelWithConfig(function, 1, call.stream, nullptr, list, nullptr));
}

// Tasks: copy/1 reduce/8 write/3 read/4 write_reduce/12 read_reduce/16
SCENE(moves) { LaunchAicpu(call, "Moves"); }

// Tasks: write/5 post write_reduce/4 post wait wait post wait
SCENE(signals) { LaunchAicpu(call, "Signals"); }

// Tasks: read/6
SCENE(batches) { LaunchAicpu(call, "Batches"); }
