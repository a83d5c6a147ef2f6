// A communicator's channels to its peers.
#pragma once

#include "../hcomm/hcomm_channel.h"
#include "../hcomm/hcomm_res_defs.h"
#include "hccl_types.h"

#ifndef LIKELY
#define LIKELY(x) (__builtin_expect(!!(x), 1))
#define UNLIKELY(x) (__builtin_expect(!!(x), 0))
#endif

using HcclMemHandle = void *;
using HcclChannelConfig = void *;

struct HcclChannelDesc {
    CommAbiHeader header;
    uint32_t remoteRank;
    CommProtocol channelProtocol;
    EndpointDesc localEndpoint, remoteEndpoint;
    uint32_t notifyNum;
    HcclMemHandle *memHandles;
    uint32_t memHandleNum;
    union {
        uint8_t raws[128];
        struct {
            uint32_t queueNum, retryCnt, retryInterval;
            uint8_t tc, sl;
        } roceAttr;
        struct {
            uint8_t pathMode;
        } ubMemAttr;
    };
};

extern "C" {
HcclResult HcclChannelDescInit(HcclChannelDesc *descs, uint32_t n);
HcclResult HcclChannelAcquire(HcclComm comm, CommEngine engine, const HcclChannelDesc *descs, uint32_t n,
                              ChannelHandle *channels);
HcclResult HcclChannelAcquireWithConfig(HcclComm comm, CommEngine engine, const HcclChannelDesc *descs, uint32_t n,
                                        HcclChannelConfig config, ChannelHandle *channels);
HcclResult HcclChannelQuery(HcclComm comm, CommEngine engine, const HcclChannelDesc *descs, uint32_t n,
                            ChannelHandle *channels);
HcclResult HcclChannelDestroy(HcclComm comm, const ChannelHandle *channels, uint32_t n);

HcclResult HcclChannelGetHcclBuffer(HcclComm comm, ChannelHandle channel, void **addr, uint64_t *bytes);
HcclResult HcclChannelGetRemoteMems(HcclComm comm, ChannelHandle channel, uint32_t *n, CommMem **memories,
                                    char ***tags);
}
