// The entry: it connects to all peers once, and launches the kernel for each piece of the data.
#include <acl/acl_rt.h>
#include <hccl/hccl_comm.h>
#include <hccl/hccl_rank_graph.h>
#include <hccl/hccl_res.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "gather.h"

#define CHECK(call)                 \
    do {                            \
        if ((call) != 0) {          \
            return HCCL_E_INTERNAL; \
        }                           \
    } while (false)

constexpr const char *TAG = "my_aiv_allgather";
constexpr uint64_t LEAST_BYTES_PER_CORE = 32 << 10;

// What the host keeps from call to call.
struct State {
    void *context;
    aclrtFuncHandle kernel;
    uint64_t cclBytes;
    uint32_t barriers;
};

static uint64_t WidthOf(HcclDataType type) {
    return type == HCCL_DATA_TYPE_FP32 ? 4 : type == HCCL_DATA_TYPE_FP16 ? 2 : type == HCCL_DATA_TYPE_INT8 ? 1 : 0;
}

// A vector core needs a link that maps the peer's memory.
static HcclResult Describe(HcclComm comm, uint32_t rank, uint32_t peer, HcclChannelDesc &wanted) {
    uint32_t *layers = nullptr, layerCount = 0;
    CHECK(HcclRankGraphGetLayers(comm, &layers, &layerCount));
    for (uint32_t layer = 0; layer < layerCount; layer++) {
        CommLink *links = nullptr;
        uint32_t linkCount = 0;
        CHECK(HcclRankGraphGetLinks(comm, layers[layer], rank, peer, &links, &linkCount));
        for (uint32_t at = 0; at < linkCount; at++) {
            if (links[at].linkAttr.linkProtocol == COMM_PROTOCOL_UB_MEM) {
                CHECK(HcclChannelDescInit(&wanted, 1));
                wanted.remoteRank = peer;
                wanted.channelProtocol = COMM_PROTOCOL_UB_MEM;
                wanted.localEndpoint = links[at].srcEndpointDesc;
                wanted.remoteEndpoint = links[at].dstEndpointDesc;
                return HCCL_SUCCESS;
            }
        }
    }
    return HCCL_E_NOT_SUPPORT;
}

static HcclResult Connect(HcclComm comm, uint32_t rank, uint32_t ranks, State &state) {
    CHECK(HcclEngineCtxCreate(comm, TAG, COMM_ENGINE_AIV, sizeof(Context), &state.context));
    // The flags are cleared before any peer can know where they are.
    CHECK(aclrtMemset(state.context, sizeof(Context), 0, sizeof(Context)));
    char *myFlags = static_cast<char *>(state.context) + offsetof(Context, myFlags);
    const CommMem memory = {COMM_MEM_TYPE_DEVICE, myFlags, sizeof(Context::myFlags)};
    HcclMemHandle offer;
    CHECK(HcclCommMemReg(comm, TAG, &memory, &offer));

    Context table = {};
    void *ccl;
    CHECK(HcclGetHcclBuffer(comm, &ccl, &state.cclBytes));
    table.ccl[rank] = reinterpret_cast<uint64_t>(ccl);
    table.flags[rank] = reinterpret_cast<uint64_t>(myFlags);
    std::vector<HcclChannelDesc> wanted(ranks - 1);
    std::vector<ChannelHandle> channels(ranks - 1);
    for (uint32_t at = 0; at < wanted.size(); at++) {
        if (const HcclResult result = Describe(comm, rank, (rank + 1 + at) % ranks, wanted[at])) {
            return result;
        }
        wanted[at].memHandles = &offer;
        wanted[at].memHandleNum = 1;
    }
    if (ranks > 1) {
        CHECK(HcclChannelAcquire(comm, COMM_ENGINE_AIV, wanted.data(), wanted.size(), channels.data()));
    }
    for (uint32_t at = 0; at < wanted.size(); at++) {
        uint64_t bytes;
        uint32_t count;
        CommMem *offered;
        char **tags;
        CHECK(HcclChannelGetHcclBuffer(comm, channels[at], &ccl, &bytes));
        CHECK(HcclChannelGetRemoteMems(comm, channels[at], &count, &offered, &tags));
        table.ccl[wanted[at].remoteRank] = reinterpret_cast<uint64_t>(ccl);
        table.flags[wanted[at].remoteRank] = reinterpret_cast<uint64_t>(offered[count - 1].addr);
    }
    CHECK(aclrtMemcpy(state.context, sizeof(Context), &table, offsetof(Context, myFlags), ACL_MEMCPY_HOST_TO_DEVICE));

    aclrtBinHandle binary;
    CHECK(aclrtBinaryLoadFromFile("gather_kernel.o", nullptr, &binary));
    CHECK(aclrtBinaryGetFunction(binary, "GatherPiece", &state.kernel));
    state.barriers = 0;
    return HCCL_SUCCESS;
}

extern "C" HcclResult HcclAllGather(void *input, void *output, uint64_t count, HcclDataType type, HcclComm comm,
                                    aclrtStream stream) {
    uint32_t rank, ranks, allowedCores;
    CHECK(HcclGetRankId(comm, &rank));
    CHECK(HcclGetRankSize(comm, &ranks));
    CHECK(aclrtGetResInCurrentThread(ACL_RT_DEV_RES_VECTOR_CORE, &allowedCores));
    if (WidthOf(type) == 0 || ranks > MOST_RANKS) {
        return HCCL_E_NOT_SUPPORT;
    }
    void *kept;
    uint64_t keptBytes;
    if (HcclEngineCtxGet(comm, TAG, COMM_ENGINE_CPU_TS, &kept, &keptBytes) != HCCL_SUCCESS) {
        CHECK(HcclEngineCtxCreate(comm, TAG, COMM_ENGINE_CPU_TS, sizeof(State), &kept));
        if (const HcclResult result = Connect(comm, rank, ranks, *static_cast<State *>(kept))) {
            return result;
        }
    }
    State &state = *static_cast<State *>(kept);
    const uint64_t blockBytes = count * WidthOf(type);
    for (uint64_t done = 0; done < blockBytes; done += state.cclBytes) {
        Piece piece = {};
        piece.context = reinterpret_cast<uint64_t>(state.context);
        piece.input = reinterpret_cast<uint64_t>(input) + done;
        piece.output = reinterpret_cast<uint64_t>(output) + done;
        piece.bytes = std::min(state.cclBytes, blockBytes - done);
        piece.blockBytes = blockBytes;
        piece.rank = rank;
        piece.ranks = ranks;
        piece.barriers = state.barriers;
        const uint32_t cores = std::min<uint64_t>(allowedCores, piece.bytes / LEAST_BYTES_PER_CORE + 1);
        CHECK(aclrtLaunchKernelWithHostArgs(state.kernel, cores, stream, nullptr, &piece, sizeof(piece), nullptr, 0));
        state.barriers += 2;
    }
    return HCCL_SUCCESS;
}
