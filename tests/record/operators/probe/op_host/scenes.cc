#include <unistd.h>

#include <stdexcept>

#include "global.h"
#include "probe.h"

static void Handshake(Call &call, ChannelHandle channel, uint32_t notify) {
    HcommChannelNotifyRecordOnThread(call.host, channel, notify);
    HcommChannelNotifyWaitOnThread(call.host, channel, notify, 0);
}

static ThreadHandle OnNewStream(Call &call, aclrtStream &stream) {
    ThreadHandle thread;
    if (stream == nullptr) {
        aclrtCreateStream(&stream);
    }
    HcclThreadAcquireWithStream(call.comm, COMM_ENGINE_CPU_TS, stream, 0, &thread);
    return thread;
}

// Each call offers its output under a new tag, and takes the latest of its peer's.
SCENE(offered_memory) {
    const CommMem memory = {COMM_MEM_TYPE_DEVICE, call.output, 2 * call.bytes};
    HcclMemHandle offer;
    const auto tag = [&](uint32_t rank) { return "out \"" + std::to_string(rank * 10 + call.number); };
    HcclCommMemReg(call.comm, tag(call.rank).c_str(), &memory, &offer);
    const ChannelHandle channel = call.Channel(COMM_ENGINE_AICPU, 2, offer);
    uint32_t n;
    CommMem *theirs;
    char **tags;
    HcclChannelGetRemoteMems(call.comm, channel, &n, &theirs, &tags);
    result = n != call.number + 2 || tags[n - 1] != tag(call.rank ^ 1);
    HcommBatchTransferDesc batch[2] = {};
    batch[0].transType = HCOMM_TRANSFER_TYPE_WRITE;
    batch[0].transferInfo.write = {call.bytes, static_cast<char *>(theirs[n - 1].addr) + call.rank * call.bytes,
                                   call.input};
    batch[1].transType = HCOMM_TRANSFER_TYPE_NOTIFY_RECORD;
    batch[1].transferInfo.notifyRecord.notifyIdx = 1;
    Handshake(call, channel, 0);
    HcommBatchTransferOnThread(call.host, channel, batch, 2);
    HcommChannelNotifyWaitOnThread(call.host, channel, 1, 0);
    call.Copy(call.host);
}

// Writes its block into the peer's output, of which the peer offers so many bytes.
static void IntoOffered(Call &call, uint64_t offered, uint64_t offset) {
    const CommMem memory = {COMM_MEM_TYPE_DEVICE, call.output, offered};
    HcclMemHandle offer;
    HcclCommMemReg(call.comm, "output", &memory, &offer);
    const ChannelHandle channel = call.Channel(COMM_ENGINE_AICPU, 2, offer);
    uint32_t n;
    CommMem *theirs;
    char **tags;
    HcclChannelGetRemoteMems(call.comm, channel, &n, &theirs, &tags);
    HcommWriteOnThread(call.host, channel, static_cast<char *>(theirs[1].addr) + offset, call.input, call.bytes);
}

SCENE(past_the_offer) { IntoOffered(call, call.bytes, call.rank * call.bytes); }
SCENE(past_the_offered_buffer) { IntoOffered(call, 2 * call.bytes, 2 * call.bytes); }

static void WithEvents(Call &call, bool joins, bool forks = true) {
    static aclrtStream side = nullptr;
    aclrtEvent event;
    aclrtCreateEvent(&event);
    const ThreadHandle thread = OnNewStream(call, side);
    aclrtRecordEvent(event, call.stream);
    if (forks) {
        aclrtStreamWaitEvent(side, event);
    }
    call.Copy(thread);
    aclrtRecordEvent(event, side);
    if (joins) {
        aclrtStreamWaitEvent(call.stream, event);
    }
}

SCENE(events) { WithEvents(call, true); }
SCENE(events_without_join) { WithEvents(call, false); }
SCENE(events_without_fork) { WithEvents(call, true, false); }

SCENE(host_waits_last) {
    static aclrtStream side = nullptr;
    const ThreadHandle thread = OnNewStream(call, side);
    aclrtSynchronizeStream(call.stream);
    call.Copy(thread);
    aclrtSynchronizeStream(side);
}

SCENE(sets_a_global) {
    Global() = 1;
    Launch(call, "ReturnsGlobal");
    call.Copy(call.host);
}

SCENE(refuses_after_a_handled_error) {
    HcclEngineCtxDestroy(call.comm, "old", COMM_ENGINE_AICPU);
    HcclGetRankSize(call.comm, &call.ranks);
    result = ThreadConfigInit(nullptr, 0) == HCCL_E_PTR ? HCCL_E_NOT_SUPPORT : HCCL_E_INTERNAL;
    HcclGetRankSize(call.comm, &call.ranks);
}

// The side stream's write to ccl has to wait for the last call's read of it.
static void WithHostWaits(Call &call, bool waitsAtTheEnd) {
    static aclrtStream side = nullptr;
    const ThreadHandle thread = OnNewStream(call, side);
    HcommLocalCopyOnThread(thread, call.ccl, call.ccl + 64, 4);
    aclrtSynchronizeStream(side);
    aclrtMemcpyAsync(call.ccl + 128, 4, call.ccl, 4, ACL_MEMCPY_DEVICE_TO_DEVICE, call.stream);
    call.Copy(call.host);
    if (waitsAtTheEnd) {
        aclrtSynchronizeStream(call.stream);
    }
}

SCENE(host_waits) { WithHostWaits(call, true); }
SCENE(host_does_not_wait) { WithHostWaits(call, false); }

SCENE(acl_notify) {
    aclrtNotify notify;
    aclrtCreateNotify(&notify, 0);
    aclrtRecordNotify(notify, call.stream);
    aclrtWaitAndResetNotify(notify, call.stream, 0);
    call.Copy(call.host);
}

SCENE(machine) {
    uint32_t n, *sizes;
    HcclRankGraphGetInstSizeListByLayer(call.comm, 0, &sizes, &n);
    printf("%s servers %u+%u", aclrtGetSocName(), sizes[0], sizes[n - 1]);
    for (uint32_t layer = 0; layer < 2; layer++) {
        CommLink *links;
        HcclRankGraphGetLinks(call.comm, layer, 0, 1, &links, &n);
        printf(" layer %u:", layer);
        for (uint32_t at = 0, near, far; at < n; at++) {
            HcclRankGraphGetEndpointInfo(call.comm, 0, &links[at].srcEndpointDesc, ENDPOINT_ATTR_DIE_ID, 4, &near);
            HcclRankGraphGetEndpointInfo(call.comm, 1, &links[at].dstEndpointDesc, ENDPOINT_ATTR_DIE_ID, 4, &far);
            printf(" %u-%u", near, far);
        }
    }
    result = HCCL_E_NOT_SUPPORT;
}

SCENE(safe_strings) {
    char text[4];
    const int results[] = {sprintf_s(text, 4, "%d", 1234), strcpy_s(text, 4, "abcd") != EOK,
                           snprintf_s(text, 4, 3, "%d", 12), memcpy_s(text, 4, "abcde", 5) != EOK,
                           strcat_s(text, 4, "x")};
    printf("%d %d %d %d %d %s", results[0], results[1], results[2], results[3], results[4], text);
    result = HCCL_E_PARA;
}

SCENE(unknown_thread) { call.Copy(7); }
SCENE(notify_past_count) { HcommThreadNotifyWaitOnThread(call.host, 1, 0); }
SCENE(peer_has_fewer_notifies) {
    HcommChannelNotifyRecordOnThread(call.host, call.Channel(COMM_ENGINE_AICPU, 2 - call.rank), 1 - call.rank);
}
SCENE(no_twin) { call.rank == 0 ? call.Channel() : 0; }
SCENE(host_pointer) { HcommLocalCopyOnThread(call.host, call.output, &call, 4); }
SCENE(before_the_buffer) { HcommLocalCopyOnThread(call.host, call.output - 4, call.input, 4); }
SCENE(write_to_own_rank) { HcommWriteOnThread(call.host, call.Channel(), call.ccl, call.input, 4); }
SCENE(returned_refusal) { result = HcclEngineCtxDestroy(call.comm, "tag", COMM_ENGINE_AICPU); }
SCENE(open_batch) { Launch(call, "Unfinished"); }
SCENE(no_such_kernel) { Launch(call, "Absent"); }

SCENE(null_pointer) { result = *static_cast<volatile int *>(nullptr); }
SCENE(device_memory) { call.output[0] = 0; }
SCENE(exception) { throw std::runtime_error("no tile fits"); }
SCENE(exits) { exit(0); }
SCENE(exits_at_once) { _exit(0); }
SCENE(recursion) { result < 1 ? recursion(call, result) : void(); }
SCENE(huge_allocation) { result = std::vector<char>(1ULL << 36).size(); }
SCENE(failing_kernel) { Launch(call, "Failing"); }
SCENE(one_rank_fails) { result = call.rank; }
SCENE(second_call_fails) { result = call.number; }
// clang-format off
SCENE(endless_loop) { while (result == 0) {} }
SCENE(sleeps) { pause(); }
SCENE(flood_of_tasks) { while (result == 0) { call.Copy(call.host); } }
SCENE(flood_of_output) { while (result == 0) { puts("again"); } }
// clang-format on

SCENE(leaves_a_child) {
    if (fork() == 0) {
        FILE *file = fopen(getenv("PID_FILE"), "w");
        fprintf(file, "%d\n", getpid());
        fclose(file);
    }
    pause();
}

SCENE(non_blocking) { HcommReadNbiOnThread(call.host, 0, nullptr, nullptr, 0); }
SCENE(reads_data) { aclrtMemcpy(&result, 4, call.input, 4, ACL_MEMCPY_DEVICE_TO_HOST); }

extern "C" int HcclOfTheFuture();
SCENE(undeclared_call) { HcclOfTheFuture(); }

namespace tiles {
int Choose();
}
SCENE(missing_function) { tiles::Choose(); }

SCENE(keeps_its_output) {
    static char *const first = call.output;
    HcommLocalCopyOnThread(call.host, first, call.input, call.bytes);
}

SCENE(keeps_its_thread) {
    static const ThreadHandle first = call.host;
    call.Copy(first);
}

// The side stream's write to ccl has to wait for the last call's read of it.
SCENE(waits_for_the_last_stream) {
    static aclrtStream side = nullptr, last = call.stream;
    const ThreadHandle thread = OnNewStream(call, side);
    aclrtSynchronizeStream(last);
    last = call.stream;
    HcommLocalCopyOnThread(thread, call.ccl, call.ccl + 64, 4);
    aclrtSynchronizeStream(side);
    HcommLocalCopyOnThread(call.host, call.ccl + 128, call.ccl, 4);
    call.Copy(call.host);
}
