// The calls that the headers declare and that make a case inconclusive.
#include "report.h"

// None of them looks at its arguments or returns, so one signature serves for all.
#define NOT_RECORDED(name) \
    extern "C" void name() { hcclcheck::NotRecorded(#name); }

NOT_RECORDED(aclrtMemsetAsync)
NOT_RECORDED(aclrtMalloc)
NOT_RECORDED(aclrtFree)
NOT_RECORDED(HcommCcuInsResDescQueryNum)
NOT_RECORDED(HcommCcuInsResDescQueryDieId)
NOT_RECORDED(HcommCcuInsQueryResDesc)
NOT_RECORDED(HcommCcuKernelQueryResReq)
NOT_RECORDED(HcommCcuVariableAlloc)
NOT_RECORDED(HcommCcuEventAlloc)
NOT_RECORDED(HcclGetHcclBufferCleared)
NOT_RECORDED(HcclChannelAcquireWithConfig)
NOT_RECORDED(HcclChannelQuery)
NOT_RECORDED(HcclChannelDestroy)
NOT_RECORDED(HcclThreadResGetInfo)
NOT_RECORDED(HcclDedicatedThreadAcquire)
NOT_RECORDED(HcclAicpuKernelLaunch)
NOT_RECORDED(HcclConfigGetInfo)
NOT_RECORDED(HcclGetHeterogMode)
NOT_RECORDED(HcclDevMemAcquire)
NOT_RECORDED(HcclGetRemoteIpcHcclBuf)
NOT_RECORDED(HcclTaskRegister)
NOT_RECORDED(HcommThreadJoin)
NOT_RECORDED(HcommWriteNbiOnThread)
NOT_RECORDED(HcommReadNbiOnThread)
NOT_RECORDED(HcommWriteWithNotifyNbiOnThread)
NOT_RECORDED(HcommWriteNbi)
NOT_RECORDED(HcommReadNbi)
NOT_RECORDED(HcommWriteWithNotifyNbi)
NOT_RECORDED(HcommChannelNotifyRecord)
NOT_RECORDED(HcommChannelNotifyWait)
NOT_RECORDED(HcommChannelFence)
