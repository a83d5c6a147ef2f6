#include <climits>

#include "tiny.h"

static HcclResult Connect(HcclComm comm, Call &call, uint32_t peer) {
    CommLink *links = nullptr;
    uint32_t n = 0;
    for (uint32_t layer = 0; n == 0; layer++) {
        CHECK(HcclRankGraphGetLinks(comm, layer, call.rank, peer, &links, &n));
    }
    HcclChannelDesc wanted;
    CHECK(HcclChannelDescInit(&wanted, 1));
    wanted.remoteRank = peer;
    wanted.channelProtocol = links->linkAttr.linkProtocol;
    wanted.localEndpoint = links->srcEndpointDesc;
    wanted.remoteEndpoint = links->dstEndpointDesc;
    wanted.notifyNum = 2;
    CHECK(HcclChannelAcquire(comm, COMM_ENGINE_AICPU_TS, &wanted, 1, &call.channels[peer]));
    return HcclChannelGetHcclBuffer(comm, call.channels[peer], reinterpret_cast<void **>(&call.ccl[peer]),
                                    &call.cclBytes);
}

static HcclResult Launch(Call &call, aclrtStream stream) {
    const std::string folder = std::string(getenv("ASCEND_HOME_PATH")) + "/opp/built-in/tiny/";
    char path[PATH_MAX];
    CHECK(realpath((folder + "tiny_kernel.json").c_str(), path) == nullptr);
    aclrtBinHandle binary;
    aclrtFuncHandle kernel;
    aclrtArgsHandle args;
    aclrtParamHandle param;
    CHECK(aclrtBinaryLoadFromFile(path, nullptr, &binary));
    CHECK(aclrtBinaryGetFunction(binary, "TinyKernel", &kernel));
    CHECK(aclrtKernelArgsInit(kernel, &args));
    CHECK(aclrtKernelArgsAppend(args, &call, sizeof(call), &param));
    CHECK(aclrtLaunchKernelWithConfig(kernel, 1, stream, nullptr, args, nullptr));
    return HCCL_SUCCESS;
}

static HcclResult Choose(HcclComm comm, Call &call) {
    uint32_t *networks, n;
    CHECK(HcclRankGraphGetTopoInstsByLayer(comm, 0, &networks, &n));
    Shape shape = {n == 2};
    std::string name;
    CHECK(ExecuteSelector().Run(call, &shape, name));
    CHECK(Registry::Instance().GetAlgExec(HCCL_CMD_ALLREDUCE, name) == nullptr);
    strcpy(call.algorithm, name.c_str());
    return HCCL_SUCCESS;
}

static HcclResult Admit(HcclComm comm, const Call &call) {
    HcclOpExpansionMode engine;
    CHECK(HcclConfigGetInfo(comm, HCCL_CONFIG_TYPE_OP_EXPANSION_MODE, sizeof(engine), &engine));
    const bool hasType = call.type == HCCL_DATA_TYPE_FP32 || call.type == HCCL_DATA_TYPE_INT64;
    if (call.ranks > MOST_RANKS || !hasType || engine == HCCL_OP_EXPANSION_MODE_CCU_MS) {
        DlogRecord(0, 3, "no algorithm for %u ranks of type %d on engine %d", call.ranks, call.type, engine);
        return HCCL_E_NOT_SUPPORT;
    }
    CHECK(!HcommIsSupportHcommBatchModeStart() || HcommIsSupportHcommTeleport());
    return HasBug("teleport") ? static_cast<HcclResult>(HcommTeleport()) : HCCL_SUCCESS;
}

extern "C" HcclResult HcclAllReduce(void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op,
                                    HcclComm comm, aclrtStream stream) {
    Call call = {};
    call.input = static_cast<char *>(send);
    call.output = static_cast<char *>(recv);
    call.bytes = count * (type == HCCL_DATA_TYPE_INT64 ? 8 : 4);
    call.type = type;
    call.op = op;
    CHECK(HcclGetRankId(comm, &call.rank));
    CHECK(HcclGetRankSize(comm, &call.ranks));
    CHECK(Admit(comm, call));
    CHECK(Choose(comm, call));
    CHECK(HcclGetHcclBuffer(comm, reinterpret_cast<void **>(&call.ccl[call.rank]), &call.cclBytes));
    for (uint32_t peer = 0; peer < call.ranks; peer++) {
        CHECK(peer == call.rank ? HCCL_SUCCESS : Connect(comm, call, peer));
    }
    ThreadHandle host, exported;
    CHECK(HcclThreadAcquire(comm, COMM_ENGINE_AICPU_TS, 1, 1, &call.thread));
    CHECK(HcclThreadExportToCommEngine(comm, 1, &call.thread, COMM_ENGINE_CPU_TS, &exported));
    CHECK(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 1, &host));
    CHECK(HcclThreadExportToCommEngine(comm, 1, &host, COMM_ENGINE_AICPU_TS, &call.host));
    CHECK(HcommThreadNotifyRecordOnThread(host, exported, 0));
    CHECK(Launch(call, stream));
    return static_cast<HcclResult>(HcommThreadNotifyWaitOnThread(host, 0, 1));
}
