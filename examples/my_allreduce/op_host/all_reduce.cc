// The entry: it acquires threads and channels once, and launches the kernel for each call.
#include <acl/acl.h>
#include <hccl/hccl_rank_graph.h>
#include <hccl/hccl_res_expt.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "common.h"

static uint64_t ElementBytes(HcclDataType type) {
    switch (type) {
        case HCCL_DATA_TYPE_FP16:
        case HCCL_DATA_TYPE_BFP16:
            return 2;
        case HCCL_DATA_TYPE_FP32:
        case HCCL_DATA_TYPE_INT32:
            return 4;
        default:
            return 0;
    }
}

// Over the link of the lowest layer that has one.
static HcclResult Connect(HcclComm comm, uint32_t rank, Peer &peer) {
    uint32_t *layers = nullptr, layerCount = 0, linkCount = 0;
    CommLink *links = nullptr;
    CHECK(HcclRankGraphGetLayers(comm, &layers, &layerCount));
    for (uint32_t at = 0; at < layerCount && linkCount == 0; at++) {
        CHECK(HcclRankGraphGetLinks(comm, layers[at], rank, peer.rank, &links, &linkCount));
    }
    if (linkCount == 0) {
        return HCCL_E_NOT_FOUND;
    }
    HcclChannelDesc wanted;
    CHECK(HcclChannelDescInit(&wanted, 1));
    wanted.remoteRank = peer.rank;
    wanted.channelProtocol = links->linkAttr.linkProtocol;
    wanted.localEndpoint = links->srcEndpointDesc;
    wanted.remoteEndpoint = links->dstEndpointDesc;
    wanted.notifyNum = CHANNEL_NOTIFIES;
    CHECK(HcclChannelAcquire(comm, COMM_ENGINE_AICPU_TS, &wanted, 1, &peer.channel));
    uint64_t bytes = 0;
    return HcclChannelGetHcclBuffer(comm, peer.channel, reinterpret_cast<void **>(&peer.ccl), &bytes);
}

static HcclResult Acquire(HcclComm comm, Resources &resources) {
    CHECK(HcclGetHcclBuffer(comm, reinterpret_cast<void **>(&resources.ccl), &resources.cclBytes));
    // Notify 0 starts a thread. The main thread has one more for each peer's thread, which joins it.
    ThreadHandle threads[MAX_RANKS];
    CHECK(HcclThreadAcquire(comm, COMM_ENGINE_AICPU_TS, resources.ranks, resources.ranks, threads));
    resources.main = threads[0];
    for (uint32_t at = 0; at + 1 < resources.ranks; at++) {
        Peer &peer = resources.peers[at];
        peer.rank = at < resources.rank ? at : at + 1;
        peer.thread = threads[at + 1];
        CHECK(Connect(comm, resources.rank, peer));
    }
    return HCCL_SUCCESS;
}

// The host cannot read the kernel's context, so it keeps its handle of the main thread in a second one.
// Both are written only once: a later copy could overtake the kernel of an earlier call.
static HcclResult CreateContexts(HcclComm comm, uint32_t ranks) {
    Resources resources = {};
    resources.ranks = ranks;
    CHECK(HcclGetRankId(comm, &resources.rank));
    CHECK(Acquire(comm, resources));
    void *onDevice = nullptr, *onHost = nullptr;
    CHECK(HcclEngineCtxCreate(comm, TAG, COMM_ENGINE_AICPU_TS, sizeof(resources), &onDevice));
    CHECK(HcclEngineCtxCopy(comm, COMM_ENGINE_AICPU_TS, TAG, &resources, sizeof(resources), 0));
    CHECK(HcclEngineCtxCreate(comm, TAG, COMM_ENGINE_CPU_TS, sizeof(ThreadHandle), &onHost));
    ThreadHandle *exported = static_cast<ThreadHandle *>(onHost);
    return HcclThreadExportToCommEngine(comm, 1, &resources.main, COMM_ENGINE_CPU_TS, exported);
}

static HcclResult FindResources(HcclComm comm, uint32_t ranks, Call &call, ThreadHandle &main) {
    void *onDevice = nullptr, *onHost = nullptr;
    uint64_t bytes = 0;
    if (HcclEngineCtxGet(comm, TAG, COMM_ENGINE_CPU_TS, &onHost, &bytes) != HCCL_SUCCESS) {
        CHECK(CreateContexts(comm, ranks));
        CHECK(HcclEngineCtxGet(comm, TAG, COMM_ENGINE_CPU_TS, &onHost, &bytes));
    }
    CHECK(HcclEngineCtxGet(comm, TAG, COMM_ENGINE_AICPU_TS, &onDevice, &bytes));
    call.resources = static_cast<const Resources *>(onDevice);
    main = *static_cast<ThreadHandle *>(onHost);
    return HCCL_SUCCESS;
}

static HcclResult Launch(Call &call, aclrtStream stream) {
    static aclrtBinHandle binary = nullptr;
    if (binary == nullptr) {
        const char *home = getenv("ASCEND_HOME_PATH");
        const std::string path = std::string(home ? home : "") + "/opp/vendors/cust/aicpu/config/aicpu_kernel.json";
        aclrtBinaryLoadOption onAicpu = {ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, {}};
        aclrtBinaryLoadOptions options = {&onAicpu, 1};
        CHECK(aclrtBinaryLoadFromFile(path.c_str(), &options, &binary));
    }
    aclrtFuncHandle kernel;
    aclrtArgsHandle args;
    aclrtParamHandle param;
    CHECK(aclrtBinaryGetFunction(binary, "AllReduceKernel", &kernel));
    CHECK(aclrtKernelArgsInit(kernel, &args));
    CHECK(aclrtKernelArgsAppend(args, &call, sizeof(call), &param));
    CHECK(aclrtKernelArgsFinalize(args));
    CHECK(aclrtLaunchKernelWithConfig(kernel, 1, stream, nullptr, args, nullptr));
    return HCCL_SUCCESS;
}

extern "C" HcclResult HcclAllReduce(void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op,
                                    HcclComm comm, aclrtStream stream) {
    uint32_t ranks = 0;
    CHECK(HcclGetRankSize(comm, &ranks));
    if (ranks > MAX_RANKS || ElementBytes(type) == 0 || op == HCCL_REDUCE_PROD) {
        printf("my_allreduce serves up to %u ranks, fp16, bfp16, fp32 and int32, and no prod\n", MAX_RANKS);
        return HCCL_E_NOT_SUPPORT;
    }
    Call call = {};
    call.input = static_cast<char *>(send);
    call.output = static_cast<char *>(recv);
    call.elementBytes = ElementBytes(type);
    call.bytes = count * call.elementBytes;
    call.type = static_cast<HcommDataType>(type);
    call.op = static_cast<HcommReduceOp>(op);

    // The stream can differ from call to call. Each side needs an export of the other side's thread.
    ThreadHandle host, main;
    CHECK(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 1, &host));
    CHECK(HcclThreadExportToCommEngine(comm, 1, &host, COMM_ENGINE_AICPU_TS, &call.host));
    CHECK(FindResources(comm, ranks, call, main));
    CHECK(HcommThreadNotifyRecordOnThread(host, main, 0));
    CHECK(Launch(call, stream));
    CHECK(HcommThreadNotifyWaitOnThread(host, 0, TIMEOUT_SECONDS));
    return HCCL_SUCCESS;
}
