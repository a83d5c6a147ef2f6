// What the kernels of the scenes in sides.cc are given.
#pragma once

#include <hccl/hcomm_primitives.h>

struct Task {
    ThreadHandle thread, host;
    char *input, *output, *peersCcl, *ccl;
    char **outputSlot;  // if set, the kernel reads the output's address from there
    uint64_t bytes;
    uint32_t rank;
    ChannelHandle channel;
    uint32_t notify;  // of the batch
};
