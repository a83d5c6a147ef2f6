// The CCU instances of a communicator.
#pragma once

#include "../hcomm/ccu/ccu_types.h"
#include "hccl_types.h"

extern "C" {
HcclResult HcclCommQueryCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n);
HcclResult HcclCommQueryAssignedCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n);
HcclResult HcclCommAssignCcuIns(HcclComm comm, CcuInsHandle instance);
}
