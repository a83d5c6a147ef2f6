#include "probe.h"

static std::map<std::string, Scene> &Scenes() {
    static std::map<std::string, Scene> scenes;
    return scenes;
}

bool AddScene(const char *name, Scene scene) { return Scenes().emplace(name, scene).second; }

// To the other one of two ranks.
ChannelHandle Call::Channel(CommEngine engine, uint32_t notifies, HcclMemHandle offer) {
    HcclChannelDesc desc;
    HcclChannelDescInit(&desc, 1);
    desc.remoteRank = rank ^ 1;
    desc.notifyNum = notifies;
    desc.memHandles = &offer;
    desc.memHandleNum = offer != nullptr;
    ChannelHandle channel;
    HcclChannelAcquire(comm, engine, &desc, 1, &channel);
    return channel;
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
