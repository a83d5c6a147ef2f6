// A communicator: what it says about itself, and the common calls that make and end one.
#pragma once

#include "../acl/acl.h"
#include "hccl_launch.h"
#include "hccl_res.h"
#include "hccl_types.h"

enum HcclConfigType {
    HCCL_CONFIG_TYPE_INVALID = -1,
    HCCL_CONFIG_TYPE_OP_EXPANSION_MODE,
    HCCL_CONFIG_TYPE_HCCL_ALGO,
};

enum HcclOpExpansionMode {
    HCCL_OP_EXPANSION_MODE_INVALID = -1,
    HCCL_OP_EXPANSION_MODE_AI_CPU,
    HCCL_OP_EXPANSION_MODE_AIV,
    HCCL_OP_EXPANSION_MODE_HOST,
    HCCL_OP_EXPANSION_MODE_HOST_TS,
    HCCL_OP_EXPANSION_MODE_CCU_MS,
    HCCL_OP_EXPANSION_MODE_CCU_SCHED,
    HCCL_OP_EXPANSION_AIV_ONLY,
};

enum HcclCommStatePhase {
    HCCL_COMM_STATE_PHASE_INVALID = -1,
    HCCL_COMM_STATE_PHASE_DESTROY_PRE,
    HCCL_COMM_STATE_PHASE_DESTROY_POST,
    HCCL_COMM_STATE_PHASE_RESUME_PRE,
    HCCL_COMM_STATE_PHASE_RESUME_POST,
};

using HcclCommStateCallback = HcclResult (*)(HcclComm comm, HcclCommStatePhase phase, void *args);
using HcclConfigTypeOpExpansionMode = HcclOpExpansionMode;

extern "C" {
HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank);
HcclResult HcclGetRankSize(HcclComm comm, uint32_t *ranks);
HcclResult HcclGetCommName(HcclComm comm, char *name);
HcclResult HcclCommGetStatus(const char *name, HcclCommStatus *status);
HcclResult HcclConfigGetInfo(HcclComm comm, HcclConfigType type, uint32_t bytes, void *value);
HcclResult HcclCommSymWinGet(HcclComm comm, void *addr, size_t bytes, HcclCommSymWindow *window, size_t *offset);
HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);
const char *HcclGetErrorString(HcclResult code);

HcclResult HcclGetRootInfo(HcclRootInfo *root);
HcclResult HcclCommInitRootInfo(uint32_t ranks, const HcclRootInfo *root, uint32_t rank, HcclComm *comm);
HcclResult HcclCommInitClusterInfo(const char *rankTable, uint32_t rank, HcclComm *comm);
HcclResult HcclCommInitAll(uint32_t n, int32_t *devices, HcclComm *comms);
HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult *error);
HcclResult HcclCommDestroy(HcclComm comm);
}
