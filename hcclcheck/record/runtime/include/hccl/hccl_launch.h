// The launch of an AICPU kernel through the communicator.
#pragma once

#include "../acl/acl_rt.h"
#include "../hcomm/hcomm_res_defs.h"
#include "hccl_types.h"

constexpr uint32_t HCCL_OP_DESC_OP_NAME_MAX_LEN = 256;
constexpr uint32_t P2P_MAX_ARG_SIZE = 8192;

struct HcclP2pKernelParam {
    ThreadHandle sendRecvThread;
    uint8_t opParams[P2P_MAX_ARG_SIZE];
};

struct HcclOpP2pDesc {
    void *buffer;
    uint8_t reserved[8];
    HcclCMDType cmdType;
    HcclDataType dataType;
    uint64_t count;
    uint32_t remoteRank;
    void *unfoldStream;
};

struct HcclOpDesc {
    CommAbiHeader header;
    uint32_t opDescType;
    char opName[HCCL_OP_DESC_OP_NAME_MAX_LEN];
    union {
        uint8_t raws[76];
        HcclOpP2pDesc p2p;
    };
};

struct HcclKernelFuncInfo {
    char kernelSoName[256], kernelFuncName[256];
    void *args;
    uint32_t argSize;
};

struct HcclKernelLaunchCfg {
    CommAbiHeader header;
    uint64_t timeOut;
    uint8_t reserved[104];
};

extern "C" {
HcclResult HcclOpDescInit(HcclOpDesc *desc);
HcclResult HcclKernelLaunchCfgInit(HcclKernelLaunchCfg *config);
HcclResult HcclAicpuKernelLaunch(HcclComm comm, const HcclOpDesc *desc, const HcclKernelFuncInfo *kernel,
                                 ThreadHandle thread, aclrtStream stream, const HcclKernelLaunchCfg *config);
}
