// Each rank sums all blocks itself.
#include "tiny.h"

static void Direct(const Call &call, char *output, uint64_t bytes) {
    Fetch(call, 0, output, bytes);
    for (uint32_t peer = 1; peer < call.ranks; peer++) {
        AddFrom(call, peer, output, HasBug("overrun") ? bytes + 4 : bytes);
    }
}

REGISTER(AicpuAllReduceDirect, Direct);
REGISTER(AicpuAllReduceBoards, Direct);
REGISTER(AicpuAllReduceDirectSpare, Direct);
REGISTER(DpuAllReduceDirect, Direct);
