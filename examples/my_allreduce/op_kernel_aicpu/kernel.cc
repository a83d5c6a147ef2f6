// A one-shot allreduce. The CCL buffer has a slot for each rank. A rank fills its own slot, fetches the others' from
// their owners, and adds them up in the order of the ranks, so that all ranks get the same bits.
#include "common.h"

struct Chunk {
    uint64_t offset, bytes, slotBytes;
};

static int Fork(const Resources &res) {
    for (uint32_t at = 0; at + 1 < res.ranks; at++) {
        CHECK(HcommThreadNotifyRecordOnThread(res.main, res.peers[at].thread, 0));
        CHECK(HcommThreadNotifyWaitOnThread(res.peers[at].thread, 0, TIMEOUT_SECONDS));
    }
    return 0;
}

static int Join(const Resources &res) {
    for (uint32_t at = 0; at + 1 < res.ranks; at++) {
        CHECK(HcommThreadNotifyRecordOnThread(res.peers[at].thread, res.main, at + 1));
        CHECK(HcommThreadNotifyWaitOnThread(res.main, at + 1, TIMEOUT_SECONDS));
    }
    return 0;
}

static int Handshake(const Peer &peer, uint32_t notify) {
    CHECK(HcommChannelNotifyRecordOnThread(peer.thread, peer.channel, notify));
    return HcommChannelNotifyWaitOnThread(peer.thread, peer.channel, notify, TIMEOUT_SECONDS);
}

static int AddSlots(const Call &call, const Resources &res, Chunk chunk) {
    char *sum = call.output + chunk.offset;
    const uint64_t count = chunk.bytes / call.elementBytes;
    CHECK(HcommLocalCopyOnThread(res.main, sum, res.ccl, chunk.bytes));
    for (uint32_t rank = 1; rank < res.ranks; rank++) {
        CHECK(HcommLocalReduceOnThread(res.main, sum, res.ccl + rank * chunk.slotBytes, count, call.type, call.op));
    }
    return 0;
}

static int RunChunk(const Call &call, const Resources &res, Chunk chunk) {
    char *mine = res.ccl + res.rank * chunk.slotBytes;
    CHECK(HcommLocalCopyOnThread(res.main, mine, call.input + chunk.offset, chunk.bytes));
    CHECK(Fork(res));
    for (uint32_t at = 0; at + 1 < res.ranks; at++) {
        const Peer &peer = res.peers[at];
        const uint64_t slot = peer.rank * chunk.slotBytes;
        CHECK(Handshake(peer, READY));
        CHECK(HcommReadOnThread(peer.thread, peer.channel, res.ccl + slot, peer.ccl + slot, chunk.bytes));
        CHECK(Handshake(peer, DONE));
    }
    CHECK(Join(res));
    CHECK(AddSlots(call, res, chunk));
    return 0;
}

extern "C" unsigned int AllReduceKernel(Call *call) {
    const Resources &res = *call->resources;
    const uint64_t slotBytes = res.cclBytes / res.ranks / call->elementBytes * call->elementBytes;
    CHECK(HcommBatchModeStart(TAG));
    CHECK(HcommThreadNotifyWaitOnThread(res.main, 0, TIMEOUT_SECONDS));
    for (uint64_t offset = 0; offset < call->bytes; offset += slotBytes) {
        CHECK(RunChunk(*call, res, {offset, std::min(slotBytes, call->bytes - offset), slotBytes}));
    }
    CHECK(HcommThreadNotifyRecordOnThread(res.main, call->host, 0));
    return HcommBatchModeEnd(TAG);
}
