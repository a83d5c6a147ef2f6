// Memory tokens, CCU instances and their resources.
#pragma once

#include "ccu_res_defs.h"
#include "ccu_types.h"

extern "C" {
CcuResult HcommCcuGetMemToken(uint64_t addr, uint64_t bytes, uint64_t *token);

CcuResult HcommCcuInsResDescCreate(uint32_t die, HcommCcuResDescHandle *desc);
CcuResult HcommCcuInsResDescSetNum(HcommCcuResDescHandle desc, HcommCcuResType type, uint32_t n);
CcuResult HcommCcuInsResDescQueryNum(HcommCcuResDescHandle desc, HcommCcuResType type, uint32_t *n);
CcuResult HcommCcuInsResDescQueryDieId(HcommCcuResDescHandle desc, uint32_t *die);
CcuResult HcommCcuInsResDescDestroy(HcommCcuResDescHandle desc);
CcuResult HcommCcuQueryRemainResDesc(HcommCcuResDescHandle desc);
CcuResult HcommCcuKernelQueryResReq(const void *function, const void **args, uint32_t n, HcommCcuResDescHandle desc);

CcuResult HcommCcuInsCreate(const HcommCcuResDescHandle *descs, uint32_t n, CcuInsHandle *instance);
CcuResult HcommCcuInsCreateDefault(const uint32_t *dies, uint32_t n, CcuInsHandle *instance);
CcuResult HcommCcuInsQueryResDesc(CcuInsHandle instance, HcommCcuResDescHandle desc);
CcuResult HcommCcuInsDestroy(CcuInsHandle instance);

CcuResult HcommCcuVariableAlloc(CcuInsHandle instance, uint8_t die, uint32_t n, uint64_t *handle);
CcuResult HcommCcuEventAlloc(CcuInsHandle instance, uint8_t die, uint32_t n, uint64_t *handle);
CcuResult HcommCcuVariableGetAddr(uint64_t handle, uint32_t index, uint64_t *addr);
CcuResult HcommCcuEventGetAddr(uint64_t handle, uint32_t index, uint64_t *addr);
}
