#include "probe.h"

static std::map<std::string, Scene> &Scenes() {
    static std::map<std::string, Scene> scenes;
    return scenes;
}

bool AddScene(const char *name, Scene scene) { return Scenes().emplace(name, scene).second; }

ChannelHandle Call::Channel(CommEngine engine, uint32_t notifies, HcclMemHandle offer) {
    return ChannelTo(rank ^ 1, engine, notifies, offer);
}

ChannelHandle Call::ChannelTo(uint32_t peer, CommEngine engine, uint32_t notifies, HcclMemHandle offer) {
    CommLink *links = nullptr;
    for (uint32_t layer = 0, n = 0; n == 0 && layer < 2; layer++) {
        HcclRankGraphGetLinks(comm, layer, rank, peer, &links, &n);
    }
    HcclChannelDesc desc;
    HcclChannelDescInit(&desc, 1);
    desc.remoteRank = peer;
    desc.channelProtocol = links->linkAttr.linkProtocol;
    desc.localEndpoint = links->srcEndpointDesc;
    desc.remoteEndpoint = links->dstEndpointDesc;
    desc.notifyNum = notifies;
    desc.memHandles = &offer;
    desc.memHandleNum = offer != nullptr;
    ChannelHandle channel;
    HcclChannelAcquire(comm, engine, &desc, 1, &channel);
    return channel;
}

void Launch(Call &call, const char *name, void *arguments, size_t bytes) {
    aclrtBinHandle binary;
    aclrtFuncHandle function;
    aclrtArgsHandle args;
    aclrtParamHandle parameter;
    aclrtBinaryLoadFromFile("", nullptr, &binary);
    aclrtBinaryGetFunction(binary, name, &function);
    aclrtKernelArgsInit(function, &args);
    aclrtKernelArgsAppend(args, arguments, bytes, &parameter);
    aclrtKernelArgsFinalize(args);
    aclrtLaunchKernelWithConfig(function, 1, call.stream, nullptr, args, nullptr);
}

extern "C" HcclResult HcclAllGather(void *send, void *recv, uint64_t count, HcclDataType, HcclComm comm,
                                    aclrtStream stream) {
    static uint32_t calls = 0;
    Call call = {
        static_cast<char *>(send), static_cast<char *>(recv), nullptr, count * 4, comm, stream, 0, 0, 0, calls++};
    uint64_t cclBytes;
    HcclGetHcclBuffer(comm, reinterpret_cast<void **>(&call.ccl), &cclBytes);
    HcclGetRankId(comm, &call.rank);
    HcclGetRankSize(comm, &call.ranks);
    HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 1, &call.host);
    return static_cast<HcclResult>(Scenes().at(getenv("SCENE"))(call));
}
