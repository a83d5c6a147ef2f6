// The registration and launch of CCU kernels.
#pragma once

#include "../../hccl/hccl_res.h"
#include "../../hccl/hccl_types.h"
#include "ccu_types.h"

extern "C" {
CcuResult HcommCcuKernelRegisterStart(CcuInsHandle instance);
CcuResult HcommCcuKernelRegister(CcuInsHandle instance, uint32_t die, const char *name, const void *function,
                                 const void **args, uint32_t n, CcuKernelHandle *kernel);
CcuResult HcommCcuKernelRegisterEnd(CcuInsHandle instance);
CcuResult HcommCcuKernelLaunch(ThreadHandle thread, CcuKernelHandle kernel, const void *args, uint32_t n);
CcuResult HcommCcuGetTaskArgsNum(CcuKernelHandle kernel, uint32_t *n);
}
