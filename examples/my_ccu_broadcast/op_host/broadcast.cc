// The entry: it registers a kernel for each root, and launches it once for each piece of the data.
#include <ccu/ccu_launch.h>
#include <hccl/hccl_ccu_res.h>
#include <hccl/hccl_comm.h>
#include <hccl/hccl_rank_graph.h>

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

// All channels of a kernel have to be on one die, so all are taken from the top layer.
static HcclResult Connect(HcclComm comm, uint32_t rank, uint32_t peer, ChannelHandle &channel) {
    uint32_t *layers, layerCount, linkCount;
    CommLink *links;
    CHECK(HcclRankGraphGetLayers(comm, &layers, &layerCount));
    CHECK(HcclRankGraphGetLinks(comm, layers[layerCount - 1], rank, peer, &links, &linkCount));
    if (linkCount == 0) {
        return HCCL_E_NOT_FOUND;
    }
    HcclChannelDesc wanted;
    CHECK(HcclChannelDescInit(&wanted, 1));
    wanted.remoteRank = peer;
    wanted.channelProtocol = links->linkAttr.linkProtocol;
    wanted.localEndpoint = links->srcEndpointDesc;
    wanted.remoteEndpoint = links->dstEndpointDesc;
    return HcclChannelAcquire(comm, COMM_ENGINE_CCU, &wanted, 1, &channel);
}

static HcclResult Register(HcclComm comm, uint32_t root, const char *name, CcuKernelHandle &kernel) {
    uint32_t rank, ranks, instances;
    CHECK(HcclGetRankId(comm, &rank));
    CHECK(HcclGetRankSize(comm, &ranks));
    KernelInfo info = {rank == root, {}};
    for (uint32_t peer = 0; peer < ranks; peer++) {
        if (peer != rank && (info.isRoot || peer == root)) {
            CHECK(Connect(comm, rank, peer, info.channels.emplace_back()));
        }
    }
    CcuInsHandle instance;
    const void *argument = &info;
    CHECK(HcclCommQueryCcuIns(comm, &instance, &instances));
    CHECK(HcommCcuKernelRegisterStart(instance));
    CHECK(HcommCcuKernelRegister(instance, 0, name, reinterpret_cast<void *>(BroadcastKernel), &argument, 1, &kernel));
    CHECK(HcommCcuKernelRegisterEnd(instance));
    return HCCL_SUCCESS;
}

static HcclResult FindKernel(HcclComm comm, uint32_t root, CcuKernelHandle &kernel) {
    const std::string tag = "from_" + std::to_string(root);
    void *context = nullptr;
    uint64_t bytes = sizeof(kernel);
    if (HcclEngineCtxGet(comm, tag.c_str(), COMM_ENGINE_CCU, &context, &bytes) != HCCL_SUCCESS) {
        CHECK(HcclEngineCtxCreate(comm, tag.c_str(), COMM_ENGINE_CCU, bytes, &context));
        CHECK(Register(comm, root, tag.c_str(), *static_cast<CcuKernelHandle *>(context)));
    }
    kernel = *static_cast<CcuKernelHandle *>(context);
    return HCCL_SUCCESS;
}

static HcclResult LaunchPiece(ThreadHandle thread, CcuKernelHandle kernel, uint64_t address, uint64_t bytes) {
    uint64_t args[ARGUMENTS] = {};
    args[ADDRESS] = address;
    CHECK(HcommCcuGetMemToken(address, bytes, &args[TOKEN]));
    args[LOOP_WORD] = bytes / ROW_BYTES | ROW_BYTES << 13;
    args[ROWS_BYTES] = bytes / ROW_BYTES * ROW_BYTES;
    for (uint64_t rest = FIRST_REST, left = bytes % ROW_BYTES; left > 0; left -= args[rest++]) {
        args[rest] = std::min(left, SLICE_BYTES);
    }
    CHECK(HcommCcuKernelLaunch(thread, kernel, args, ARGUMENTS));
    return HCCL_SUCCESS;
}

extern "C" HcclResult HcclBroadcast(void *buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                                    aclrtStream stream) {
    if (type != HCCL_DATA_TYPE_FP32 && type != HCCL_DATA_TYPE_INT32) {
        return HCCL_E_NOT_SUPPORT;
    }
    ThreadHandle thread;
    CcuKernelHandle kernel;
    CHECK(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CCU, stream, 0, &thread));
    CHECK(FindKernel(comm, root, kernel));
    const uint64_t start = reinterpret_cast<uint64_t>(buffer), bytes = count * sizeof(float);
    for (uint64_t done = 0; done < bytes; done += PIECE_BYTES) {
        CHECK(LaunchPiece(thread, kernel, start + done, std::min(PIECE_BYTES, bytes - done)));
    }
    return HCCL_SUCCESS;
}
