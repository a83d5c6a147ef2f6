// The kernel of examples/my_allreduce, written with a class, lambdas, a template and macros.
#include <algorithm>
#include <vector>

#include "common.h"

#define FOR_EACH_PEER(at) for (uint32_t at = 0; at + 1 < res_.ranks; at++)
#define MEET(peer, notify)                                                                             \
    do {                                                                                               \
        CHECK(HcommChannelNotifyRecordOnThread((peer).thread, (peer).channel, notify));                \
        CHECK(HcommChannelNotifyWaitOnThread((peer).thread, (peer).channel, notify, TIMEOUT_SECONDS)); \
    } while (false)
#define SLOT(rank) ((rank)*slotBytes_)

namespace {

constexpr uint64_t SMALL_BYTES = 4096;

template <typename Step>
int InPieces(uint64_t total, uint64_t most, Step &&step) {
    for (uint64_t done = 0; done < total; done += most) {
        CHECK(step(done, std::min(most, total - done)));
    }
    return 0;
}

class Reducer {
public:
    explicit Reducer(const Call &call)
        : call_(call), res_(*call.resources), slotBytes_(res_.cclBytes / res_.ranks / 64 * 64) {}

    int Run() {
        return InPieces(call_.bytes, slotBytes_, [this](uint64_t offset, uint64_t bytes) -> int {
            CHECK(HcommLocalCopyOnThread(res_.main, res_.ccl + SLOT(res_.rank), call_.input + offset, bytes));
            CHECK(Fetch(bytes));
            if (bytes > SMALL_BYTES) {
                CHECK(AddInHalves(offset, bytes));
            } else {
                CHECK(Add(offset, 0, bytes));
            }
            return 0;
        });
    }

private:
    int Fetch(uint64_t bytes) const;

    int Add(uint64_t offset, uint64_t within, uint64_t bytes) const {
        char *sum = call_.output + offset + within;
        const auto slot = [&](uint32_t rank) { return res_.ccl + SLOT(rank) + within; };
        CHECK(HcommLocalCopyOnThread(res_.main, sum, slot(0), bytes));
        for (uint32_t rank = 1; rank < res_.ranks; rank++) {
            const uint64_t count = bytes / call_.elementBytes;
            CHECK(HcommLocalReduceOnThread(res_.main, sum, slot(rank), count, call_.type, call_.op));
        }
        return 0;
    }

    int AddInHalves(uint64_t offset, uint64_t bytes) const {
        const uint64_t half = bytes / 128 * 64;
        CHECK(Add(offset, 0, half));
        CHECK(Add(offset, half, bytes - half));
        return 0;
    }

    const Call &call_;
    const Resources &res_;
    const uint64_t slotBytes_;
};

int Reducer::Fetch(uint64_t bytes) const {
    const std::vector<Peer> peers(res_.peers, res_.peers + res_.ranks - 1);
    FOR_EACH_PEER(at) {
        const auto &peer = peers[at];
        const uint64_t slot = SLOT(peer.rank);
        CHECK(HcommThreadNotifyRecordOnThread(res_.main, peer.thread, 0));
        CHECK(HcommThreadNotifyWaitOnThread(peer.thread, 0, TIMEOUT_SECONDS));
        MEET(peer, READY);
        CHECK(HcommReadOnThread(peer.thread, peer.channel, res_.ccl + slot, peer.ccl + slot, bytes));
        MEET(peer, DONE);
        CHECK(HcommThreadNotifyRecordOnThread(peer.thread, res_.main, at + 1));
    }
    FOR_EACH_PEER(at) { CHECK(HcommThreadNotifyWaitOnThread(res_.main, at + 1, TIMEOUT_SECONDS)); }
    return 0;
}

}  // namespace

extern "C" unsigned int AllReduceKernel(Call *call) {
    const Resources &res = *call->resources;
    CHECK(HcommBatchModeStart(TAG));
    CHECK(HcommThreadNotifyWaitOnThread(res.main, 0, TIMEOUT_SECONDS));
    CHECK(Reducer(*call).Run());
    CHECK(HcommThreadNotifyRecordOnThread(res.main, call->host, 0));
    return HcommBatchModeEnd(TAG);
}
