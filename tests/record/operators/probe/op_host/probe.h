// An allgather of fp32 that does what the environment variable SCENE names. One build serves many tests.
#pragma once

#include <ccu/ccu_launch.h>
#include <ccu/ccu_res.h>
#include <hccl/hccl_ccu_res.h>
#include <hccl/hccl_comm.h>
#include <hccl/hccl_rank_graph.h>
#include <hccl/hccl_res_expt.h>

#include <ccu/ccu_primitives.hpp>
#include <map>

struct Call {
    char *input, *output, *ccl;
    uint64_t bytes;
    HcclComm comm;
    aclrtStream stream;
    ThreadHandle host;
    uint32_t rank, ranks, number;

    ChannelHandle ChannelTo(uint32_t peer, CommEngine engine, uint32_t notifies, HcclMemHandle offer);
    // To the other one of two ranks.
    ChannelHandle Channel(CommEngine engine = COMM_ENGINE_AICPU, uint32_t notifies = 2, HcclMemHandle offer = nullptr);
    void Copy(ThreadHandle thread) { HcommLocalCopyOnThread(thread, output + rank * bytes, input, bytes); }
};

// Of an AICPU kernel, on the call's stream.
void Launch(Call &call, const char *name, void *arguments = nullptr, size_t bytes = 0);

using Scene = std::function<int(Call &)>;
bool AddScene(const char *name, Scene scene);

#define SCENE(name)                                             \
    static void name(Call &call, int &result);                  \
    static bool added_##name = AddScene(#name, [](Call &call) { \
        int result = 0;                                         \
        name(call, result);                                     \
        return result;                                          \
    });                                                         \
    static void name([[maybe_unused]] Call &call, [[maybe_unused]] int &result)
