// The entry: it registers kernels once for each root, and launches them for each piece of the data.
#include <ccu/ccu_launch.h>
#include <ccu/ccu_res.h>
#include <hccl/hccl_ccu_res.h>
#include <hccl/hccl_comm.h>
#include <hccl/hccl_rank_graph.h>

#include <algorithm>
#include <string>

#include "kernel.h"

#define CHECK(call)                                 \
    do {                                            \
        if (const int result = (call)) {            \
            return static_cast<HcclResult>(result); \
        }                                           \
    } while (false)

// A loop takes at most 8,191 turns.
constexpr uint64_t PIECE_BYTES = 8000 * ROW_BYTES;
constexpr uint32_t DIES = 2;

// All channels of a kernel have to be on one die, so each die has a kernel. It is 0 for a die with no channel.
struct Kernels {
    CcuKernelHandle ofDie[DIES];
};

// Adds a channel to the kernel of its die, over the link of the lowest layer that has one.
static HcclResult Connect(HcclComm comm, uint32_t rank, uint32_t peer, KernelInfo (&infos)[DIES]) {
    uint32_t *layers = nullptr, layerCount = 0, linkCount = 0;
    CommLink *links = nullptr;
    CHECK(HcclRankGraphGetLayers(comm, &layers, &layerCount));
    for (uint32_t at = 0; at < layerCount && linkCount == 0; at++) {
        CHECK(HcclRankGraphGetLinks(comm, layers[at], rank, peer, &links, &linkCount));
    }
    if (linkCount == 0) {
        return HCCL_E_NOT_FOUND;
    }
    HcclChannelDesc wanted;
    CHECK(HcclChannelDescInit(&wanted, 1));
    wanted.remoteRank = peer;
    wanted.channelProtocol = links->linkAttr.linkProtocol;
    wanted.localEndpoint = links->srcEndpointDesc;
    wanted.remoteEndpoint = links->dstEndpointDesc;
    EndpointAttrDieId die;
    ChannelHandle channel;
    CHECK(HcclRankGraphGetEndpointInfo(comm, rank, &wanted.localEndpoint, ENDPOINT_ATTR_DIE_ID, sizeof(die), &die));
    CHECK(HcclChannelAcquire(comm, COMM_ENGINE_CCU, &wanted, 1, &channel));
    infos[die].channels.push_back(channel);
    return HCCL_SUCCESS;
}

static HcclResult Register(HcclComm comm, uint32_t ranks, uint32_t root, Kernels &kernels) {
    uint32_t rank, instances;
    CHECK(HcclGetRankId(comm, &rank));
    const bool isRoot = rank == root;
    KernelInfo infos[DIES] = {{isRoot, {}}, {isRoot, {}}};
    for (uint32_t peer = 0; peer < ranks; peer++) {
        if (peer != rank && (isRoot || peer == root)) {
            CHECK(Connect(comm, rank, peer, infos));
        }
    }
    CcuInsHandle instance;
    CHECK(HcclCommQueryCcuIns(comm, &instance, &instances));
    CHECK(HcommCcuKernelRegisterStart(instance));
    for (uint32_t die = 0; die < DIES; die++) {
        const void *function = reinterpret_cast<void *>(BroadcastKernel), *argument = &infos[die];
        if (!infos[die].channels.empty()) {
            CHECK(HcommCcuKernelRegister(instance, die, "broadcast", function, &argument, 1, &kernels.ofDie[die]));
        }
    }
    CHECK(HcommCcuKernelRegisterEnd(instance));
    return HCCL_SUCCESS;
}

static HcclResult FindKernels(HcclComm comm, uint32_t ranks, uint32_t root, Kernels &kernels) {
    const std::string tag = "from_" + std::to_string(root);
    void *context = nullptr;
    uint64_t bytes = 0;
    if (HcclEngineCtxGet(comm, tag.c_str(), COMM_ENGINE_CCU, &context, &bytes) == HCCL_SUCCESS) {
        kernels = *static_cast<Kernels *>(context);
        return HCCL_SUCCESS;
    }
    CHECK(Register(comm, ranks, root, kernels));
    CHECK(HcclEngineCtxCreate(comm, tag.c_str(), COMM_ENGINE_CCU, sizeof(kernels), &context));
    *static_cast<Kernels *>(context) = kernels;
    return HCCL_SUCCESS;
}

// The address and its token are launch arguments, as each call can have another buffer.
static HcclResult LaunchPiece(ThreadHandle thread, const Kernels &kernels, uint64_t address, uint64_t bytes) {
    uint64_t args[ARGUMENTS] = {};
    args[ADDRESS] = address;
    CHECK(HcommCcuGetMemToken(address, bytes, &args[TOKEN]));
    args[LOOP_WORD] = bytes / ROW_BYTES | ROW_BYTES << 13;
    args[ROWS_BYTES] = bytes / ROW_BYTES * ROW_BYTES;
    for (uint64_t rest = FIRST_REST, left = bytes % ROW_BYTES; left > 0; left -= args[rest++]) {
        args[rest] = std::min(left, SLICE_BYTES);
    }
    for (const CcuKernelHandle kernel : kernels.ofDie) {
        if (kernel != 0) {
            CHECK(HcommCcuKernelLaunch(thread, kernel, args, ARGUMENTS));
        }
    }
    return HCCL_SUCCESS;
}

extern "C" HcclResult HcclBroadcast(void *buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                                    aclrtStream stream) {
    if (type != HCCL_DATA_TYPE_FP32 && type != HCCL_DATA_TYPE_INT32) {
        return HCCL_E_NOT_SUPPORT;
    }
    uint32_t ranks = 0;
    CHECK(HcclGetRankSize(comm, &ranks));
    if (root >= ranks) {
        return HCCL_E_PARA;
    }
    if (ranks == 1) {
        return HCCL_SUCCESS;
    }
    ThreadHandle thread;
    Kernels kernels = {};
    CHECK(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CCU, stream, 0, &thread));
    CHECK(FindKernels(comm, ranks, root, kernels));
    const uint64_t start = reinterpret_cast<uint64_t>(buffer), bytes = count * sizeof(float);
    for (uint64_t done = 0; done < bytes; done += PIECE_BYTES) {
        CHECK(LaunchPiece(thread, kernels, start + done, std::min(PIECE_BYTES, bytes - done)));
    }
    return HCCL_SUCCESS;
}
