// Rank 0 sums all blocks, and the others fetch the result. That takes longer than the direct way.
#include "tiny.h"

static void Star(const Call &call, char *output, uint64_t bytes) {
    for (uint32_t peer = 1; peer < call.ranks && call.rank == 0; peer++) {
        AddFrom(call, peer, call.ccl[0], bytes);
    }
    Barrier(call);
    Fetch(call, 0, output, bytes);
}

REGISTER(AicpuAllReduceStar, Star);
