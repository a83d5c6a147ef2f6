// The host's side of CCU: instances, and the registration and launch of kernels.
#pragma once

#include "types.h"

extern "C" {
HcclResult HcclCommQueryCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n);
HcclResult HcclCommQueryAssignedCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n);
HcclResult HcclCommAssignCcuIns(HcclComm comm, CcuInsHandle instance);

CcuResult HcommCcuKernelRegisterStart(CcuInsHandle instance);
CcuResult HcommCcuKernelRegister(CcuInsHandle instance, uint32_t die, const char *name, const void *function,
                                 const void **args, uint32_t n, CcuKernelHandle *kernel);
CcuResult HcommCcuKernelRegisterEnd(CcuInsHandle instance);
CcuResult HcommCcuKernelLaunch(ThreadHandle thread, CcuKernelHandle kernel, const void *args, uint32_t n);
CcuResult HcommCcuGetTaskArgsNum(CcuKernelHandle kernel, uint32_t *n);
CcuResult HcommCcuGetMemToken(uint64_t addr, uint64_t bytes, uint64_t *token);

CcuResult HcommCcuInsResDescCreate(uint32_t die, HcommCcuResDescHandle *desc);
CcuResult HcommCcuInsResDescSetNum(HcommCcuResDescHandle desc, HcommCcuResType type, uint32_t n);
CcuResult HcommCcuInsResDescDestroy(HcommCcuResDescHandle desc);
CcuResult HcommCcuQueryRemainResDesc(HcommCcuResDescHandle desc);
CcuResult HcommCcuInsCreate(const HcommCcuResDescHandle *descs, uint32_t n, CcuInsHandle *instance);
CcuResult HcommCcuInsCreateDefault(const uint32_t *dies, uint32_t n, CcuInsHandle *instance);
CcuResult HcommCcuInsDestroy(CcuInsHandle instance);

// Not recorded: a case that calls one of these is inconclusive.
CcuResult HcommCcuInsResDescQueryNum(HcommCcuResDescHandle desc, HcommCcuResType type, uint32_t *n);
CcuResult HcommCcuInsResDescQueryDieId(HcommCcuResDescHandle desc, uint32_t *die);
CcuResult HcommCcuInsQueryResDesc(CcuInsHandle instance, HcommCcuResDescHandle desc);
CcuResult HcommCcuKernelQueryResReq(const void *function, const void **args, uint32_t n, HcommCcuResDescHandle desc);
CcuResult HcommCcuVariableAlloc(CcuInsHandle instance, uint8_t die, uint32_t n, uint64_t *handle);
CcuResult HcommCcuEventAlloc(CcuInsHandle instance, uint8_t die, uint32_t n, uint64_t *handle);
}
