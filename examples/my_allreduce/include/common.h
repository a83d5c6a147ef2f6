// What the host and the kernel of this allreduce share.
#pragma once

#include <hccl/hccl_comm.h>
#include <hccl/hcomm_primitives.h>

#define CHECK(call)                                 \
    do {                                            \
        if (const int result = (call)) {            \
            return static_cast<HcclResult>(result); \
        }                                           \
    } while (false)

constexpr uint32_t MAX_RANKS = 16;
constexpr uint32_t TIMEOUT_SECONDS = 600;
constexpr char TAG[] = "my_allreduce";

// The notifies of a channel.
enum { READY, DONE, CHANNEL_NOTIFIES };

struct Peer {
    uint32_t rank;
    ThreadHandle thread;  // does all the work with this peer
    ChannelHandle channel;
    char *ccl;
};

// Acquired in the first call, and kept in an engine context.
struct Resources {
    uint32_t rank, ranks;
    ThreadHandle main;
    Peer peers[MAX_RANKS - 1];
    char *ccl;
    uint64_t cclBytes;
};

struct Call {
    const char *input;
    char *output;
    uint64_t bytes, elementBytes;
    HcommDataType type;
    HcommReduceOp op;
    ThreadHandle host;
    const Resources *resources;
};
