// The handles, constants and structs of the API. Everything is rebuilt, so only their source form matters.
#pragma once

#include <arpa/inet.h>
#include <stddef.h>
#include <stdint.h>

#include "enums.h"

using HcclComm = void *;
using HcclMemHandle = void *;
using aclrtStream = void *;
using aclrtEvent = void *;
using aclrtNotify = void *;
using aclrtBinHandle = void *;
using aclrtFuncHandle = void *;
using aclrtArgsHandle = void *;
using aclrtParamHandle = void *;
using CcuKernelArg = void *;

using ThreadHandle = uint64_t;
using ChannelHandle = uint64_t;
using CcuInsHandle = uint64_t;
using CcuKernelHandle = uint64_t;
using HcommCcuResDescHandle = uint64_t;
using CcuVariableHandle = uint64_t;
using CcuEventHandle = uint64_t;
using CcuAddressHandle = uint64_t;
using CcuBufferHandle = uint64_t;
using CcuLocalAddrHandle = uint64_t;
using CcuRemoteAddrHandle = uint64_t;

using EndpointAttrBwCoeff = uint32_t;
using EndpointAttrDieId = uint32_t;
using EndpointAttrLocation = uint32_t;

using aclError = int;
using errno_t = int;
using HcommResult = int;

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;

constexpr uint32_t COMM_ADDR_EID_LEN = 16;
constexpr uint32_t HCCL_RES_TAG_MAX_LEN = 255;
constexpr uint32_t COMM_NAME_MAX_LENGTH = 128;
constexpr uint32_t HCOMM_ALG_TAG_LENGTH = 288;
constexpr int ACL_SUCCESS = 0;
constexpr int ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
constexpr uint32_t ACL_EVENT_SYNC = 1;
constexpr uint32_t ACL_NOTIFY_DEFAULT = 0;

struct CommAbiHeader {
    uint32_t version, magicWord, size, reserved;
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

struct CommLink {
    CommAbiHeader header;
    EndpointDesc srcEndpointDesc, dstEndpointDesc;
    union {
        uint8_t raws[128];
        struct {
            CommProtocol linkProtocol;
            uint8_t hop;
        };
    } linkAttr;
};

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

struct CommMem {
    CommMemType type;
    void *addr;
    uint64_t size;
};

struct ThreadConfig {
    CommAbiHeader header;
    uint16_t notifyNumPerThread;
    uint8_t reserved[14];
};

struct HcclDfxOpInfo {
    CommAbiHeader header;
    uint64_t beginTime, endTime;
    uint32_t opMode, opType, reduceOp, dataType, outputType;
    uint64_t dataCount;
    uint32_t root;
    char algTag[HCOMM_ALG_TAG_LENGTH];
    CommEngine engine;
    uint64_t cpuTsThread;
    uint32_t cpuWaitAicpuNotifyIdx, cpuWaitAicpuNotifyId;
    uint64_t inputMemAddr, inputMemSize, outputMemAddr, outputMemSize;
    int8_t reserve[96];
};

struct HcclSendRecvItem {
    HcclSendRecvType sendRecvType;
    void *buf;
    uint64_t count;
    HcclDataType dataType;
    uint32_t remoteRank;
};

struct HcommBatchTransferDesc {
    HcommTransferType transType;
    uint8_t reserved[4];
    union {
        uint8_t raws[56];
        struct {
            uint64_t len;
            void *dst, *src;
        } write, read;
        struct {
            uint64_t count;
            void *dst, *src;
            HcommReduceOp reduceOp;
            HcommDataType dataType;
        } reduce;
        struct {
            uint32_t notifyIdx;
        } notifyRecord;
        struct {
            uint64_t len;
            void *dst, *src;
            uint32_t notifyIdx;
        } writeWithNotify;
        struct {
            uint64_t count;
            void *dst, *src;
            HcommReduceOp reduceOp;
            HcommDataType dataType;
            uint32_t notifyIdx;
        } writeReduceWithNotify;
    } transferInfo;
};

union aclrtBinaryLoadOptionValue {
    uint32_t isLazyLoad;
    uint32_t magic;
    int32_t cpuKernelMode;
    uint32_t rsv[4];
};

struct aclrtBinaryLoadOption {
    aclrtBinaryLoadOptionType type;
    aclrtBinaryLoadOptionValue value;
};

struct aclrtBinaryLoadOptions {
    aclrtBinaryLoadOption *options;
    size_t numOpt;
};

union aclrtLaunchKernelAttrValue {
    uint16_t timeout;
    uint32_t rsv[4];
};

struct aclrtLaunchKernelAttr {
    aclrtLaunchKernelAttrId id;
    aclrtLaunchKernelAttrValue value;
};

struct aclrtLaunchKernelCfg {
    aclrtLaunchKernelAttr *attrs;
    size_t numAttrs;
};

struct CcuLoopConfig {
    uint64_t addrOffset, iterNum;
};

struct CcuLoopGroupConfig {
    uint32_t cloneNum, cloneLoopOffset, addrOffset, ccuBufferOffset, eventOffset;
};

struct CcuLoopCfg : CcuLoopConfig {};
struct CcuLoopGroupCfg : CcuLoopGroupConfig {};
