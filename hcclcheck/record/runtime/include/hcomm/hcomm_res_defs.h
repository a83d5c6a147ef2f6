// The types of engines, threads, endpoints and memory. Operators are rebuilt, so sizes and padding do not matter.
#pragma once

#include <arpa/inet.h>
#include <stddef.h>
#include <stdint.h>

#include "../securec.h"

using HcommResult = int;
using ThreadHandle = uint64_t;
using ChannelHandle = uint64_t;

constexpr uint32_t COMM_ADDR_EID_LEN = 16;

struct CommAbiHeader {
    uint32_t version, magicWord, size, reserved;
};

enum CommEngine {
    COMM_ENGINE_RESERVED = -1,
    COMM_ENGINE_CPU,
    COMM_ENGINE_CPU_TS,
    COMM_ENGINE_AICPU,
    COMM_ENGINE_AICPU_TS,
    COMM_ENGINE_AIV,
    COMM_ENGINE_CCU,
};

enum CommProtocol {
    COMM_PROTOCOL_RESERVED = -1,
    COMM_PROTOCOL_HCCS,
    COMM_PROTOCOL_ROCE,
    COMM_PROTOCOL_PCIE,
    COMM_PROTOCOL_SIO,
    COMM_PROTOCOL_UB_CTP = 4,
    COMM_PROTOCOL_UBC_CTP = 4,
    COMM_PROTOCOL_UBC_TP,
    COMM_PROTOCOL_UB_MEM,
    COMM_PROTOCOL_UBOE,
    COMM_PROTOCOL_HCCS_ONLY,
    COMM_PROTOCOL_UB_RTP = 9,
    COMM_PROTOCOL_UBG = 9,
};

enum CommAddrType {
    COMM_ADDR_TYPE_RESERVED = -1,
    COMM_ADDR_TYPE_IP_V4,
    COMM_ADDR_TYPE_IP_V6,
    COMM_ADDR_TYPE_ID,
    COMM_ADDR_TYPE_EID,
};

struct CommAddr {
    CommAddrType type;
    union {
        uint8_t raws[36];
        in_addr addr;
        in6_addr addr6;
        uint32_t id;
        uint8_t eid[COMM_ADDR_EID_LEN];
    };
};

enum EndpointLocType {
    ENDPOINT_LOC_TYPE_RESERVED = -1,
    ENDPOINT_LOC_TYPE_DEVICE,
    ENDPOINT_LOC_TYPE_HOST,
};

struct EndpointLoc {
    EndpointLocType locType;
    union {
        uint8_t raws[60];
        struct {
            uint32_t devPhyId, superDevId, serverIdx, superPodIdx;
        } device;
        struct {
            uint32_t id;
        } host;
    };
};

struct EndpointDesc {
    CommProtocol protocol;
    CommAddr commAddr;
    EndpointLoc loc;
    uint8_t raws[52];
};

enum CommMemType {
    COMM_MEM_TYPE_INVALID = -1,
    COMM_MEM_TYPE_DEVICE,
    COMM_MEM_TYPE_HOST,
};

struct CommMem {
    CommMemType type;
    void *addr;
    uint64_t size;
};

enum ThreadType {
    THREAD_TYPE_INVALID = -1,
    THREAD_TYPE_TS,
};

struct ThreadConfig {
    CommAbiHeader header;
    uint16_t notifyNumPerThread;
    uint8_t reserved[14];
};

extern "C" {
HcommResult EndpointDescInit(EndpointDesc *endpoints, uint32_t n);
HcommResult ThreadConfigInit(ThreadConfig *configs, uint32_t n);
}
