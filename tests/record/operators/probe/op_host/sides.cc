// Scenes about the two sides, and about time.
#include "sides.h"

#include "probe.h"

static Task NewTask(Call &call) {
    Task task = {0, 0, call.input, call.output, nullptr, call.ccl, nullptr, call.bytes, call.rank, 0, 0};
    HcclThreadAcquire(call.comm, COMM_ENGINE_AICPU, 1, 0, &task.thread);
    HcclThreadExportToCommEngine(call.comm, 1, &call.host, COMM_ENGINE_AICPU, &task.host);
    return task;
}

static void Run(Call &call, Task task, const char *kernel = "Copies") {
    Launch(call, kernel, &task, sizeof(task));
    HcommThreadNotifyWaitOnThread(call.host, 0, 0);
}

static void RunWithSlot(Call &call, char **slot) {
    Task task = NewTask(call);
    task.outputSlot = slot;
    Run(call, task);
}

// It has room for four addresses.
static char **DeviceContext(Call &call) {
    void *context;
    uint64_t bytes = 4 * sizeof(char *);
    if (HcclEngineCtxGet(call.comm, nullptr, COMM_ENGINE_AICPU, &context, &bytes) != HCCL_SUCCESS) {
        HcclEngineCtxCreate(call.comm, "", COMM_ENGINE_AICPU, bytes, &context);
    }
    return static_cast<char **>(context);
}

static void ThroughContext(Call &call, uint32_t slot) {
    char **context = DeviceContext(call);
    HcclEngineCtxCopy(call.comm, COMM_ENGINE_AICPU, "", &call.output, sizeof(char *), slot * sizeof(char *));
    RunWithSlot(call, context + slot);
}

static void WithBatch(Call &call, uint32_t notify) {
    Task task = NewTask(call);
    task.channel = call.Channel();
    task.notify = notify;
    uint64_t bytes;
    HcclChannelGetHcclBuffer(call.comm, task.channel, reinterpret_cast<void **>(&task.peersCcl), &bytes);
    Run(call, task, "Batches");
}

SCENE(launch_is_the_start_signal) { Run(call, NewTask(call)); }
SCENE(waits_ahead_of_the_launch) {
    Task task = NewTask(call);
    HcommThreadNotifyWaitOnThread(call.host, 0, 0);
    Launch(call, "Copies", &task, sizeof(task));
}

SCENE(kernel_reads_the_stack) { RunWithSlot(call, &call.output); }
SCENE(kernel_reads_the_heap) { RunWithSlot(call, new char *(call.output)); }
SCENE(kernel_ignores_a_host_pointer) {
    Task task = NewTask(call);
    task.peersCcl = reinterpret_cast<char *>(&call);
    Run(call, task);
}
SCENE(host_writes_a_device_context) { *DeviceContext(call) = call.output; }
SCENE(context_is_not_cleared) { RunWithSlot(call, DeviceContext(call)); }
SCENE(thread_is_not_exported) {
    Task task = NewTask(call);
    task.host = call.host;
    Run(call, task);
}

SCENE(rewrites_its_context) { ThroughContext(call, 0); }
SCENE(uses_a_slot_for_each_call) { ThroughContext(call, call.number); }
SCENE(rewrites_after_a_wait) {
    aclrtSynchronizeStream(call.stream);
    ThroughContext(call, 0);
}
SCENE(destroys_its_context) {
    ThroughContext(call, 0);
    HcclEngineCtxDestroy(call.comm, "", COMM_ENGINE_AICPU);
}

SCENE(batch_with_notify_0) { WithBatch(call, 0); }
SCENE(batch_with_notify_1) { WithBatch(call, 1); }

SCENE(acquires_in_a_circle) {
    for (uint32_t step = 1; step < call.ranks; step++) {
        call.ChannelTo((call.rank + step) % call.ranks, COMM_ENGINE_AICPU, 1, nullptr);
    }
}

SCENE(channel_work_on_the_host) { HcommChannelNotifyRecordOnThread(call.host, call.Channel(), 0); }
SCENE(non_blocking_in_a_kernel) { Run(call, NewTask(call), "ReadsWithoutBlocking"); }
SCENE(too_many_threads) {
    ThreadHandle threads[201];
    result = HcclThreadAcquire(call.comm, COMM_ENGINE_AICPU, 201, 0, threads);
}
SCENE(too_many_notifies) {
    ThreadHandle threads[2];
    result = HcclThreadAcquire(call.comm, COMM_ENGINE_AICPU, 2, 40000, threads);
}
SCENE(swallows_an_error) {
    ThreadHandle thread;
    HcclThreadAcquireWithStream(call.comm, COMM_ENGINE_AICPU, call.stream, 0, &thread);
}
SCENE(tells_if_threads_are_pooled) {
    printf("%s", NewTask(call).thread == NewTask(call).thread ? "pooled" : "new");
    result = HCCL_E_NOT_SUPPORT;
}
