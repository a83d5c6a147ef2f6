// What the host tells the library's diagnostics and its profiler about a call.
#pragma once

#include "../hcomm/hcomm_res_defs.h"
#include "base.h"
#include "hccl_types.h"

constexpr uint32_t HCOMM_ALG_TAG_LENGTH = 288;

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

extern "C" {
HcclResult HcclDfxRegOpInfoByCommId(char *name, void *info);

uint64_t HcommGetProfilingSysCycleTime();
HcclResult HcclProfilingReportOp(HcclComm comm, uint64_t beginTime);
HcclResult HcclReportAicpuKernel(HcclComm comm, uint64_t beginTime, char *kernelName);
}
