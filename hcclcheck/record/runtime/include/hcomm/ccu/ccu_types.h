// The results, handles and loop settings of CCU. The HCCL library has types of the same names, so only CCU headers
// may include this one.
#pragma once

#include <stddef.h>
#include <stdint.h>

using CcuKernelArg = void *;
using CcuInsHandle = uint64_t;
using CcuKernelHandle = uint64_t;
using CcuVariableHandle = uint64_t;
using CcuEventHandle = uint64_t;
using CcuAddressHandle = uint64_t;
using CcuBufferHandle = uint64_t;
using CcuLocalAddrHandle = uint64_t;
using CcuRemoteAddrHandle = uint64_t;
using CcuLoop = uint64_t;
using CcuLoopGroup = uint64_t;
using CcuLoopExecutors = uint64_t;

enum CcuConditionType {
    CCU_CONDITION_EQ = 0,
    CCU_CONDITION_NE,
    CCU_CONDITION_LT,
    CCU_CONDITION_LE,
    CCU_CONDITION_GT,
    CCU_CONDITION_GE,
};

enum CcuResult {
    CCU_SUCCESS = 0,
    CCU_E_PARA,
    CCU_E_PTR,
    CCU_E_INTERNAL = 4,
    CCU_E_NOT_SUPPORT,
    CCU_E_NOT_FOUND,
    CCU_E_UNAVAIL,
    CCU_E_RUNTIME = 15,
    CCU_E_DRV_START = 4096,
    CCU_E_DRV_INIT_FAILED,
    CCU_E_DRV_BUSY,
    CCU_E_DRV_END = 4224,
    CCU_E_RESERVED = 9216,
};

struct CcuLoopConfig {
    uint64_t addrOffset, iterNum;
};

struct CcuLoopGroupConfig {
    uint32_t cloneNum, cloneLoopOffset, addrOffset, ccuBufferOffset, eventOffset;
};

struct CcuCfgHeader {
    uint32_t magic, version, size, reserved;
};

struct CcuLoopCfg {
    CcuCfgHeader header;
    uint64_t addrOffset, iterNum, reserved[4];
};

struct CcuLoopGroupCfg {
    CcuCfgHeader header;
    uint32_t cloneNum, cloneLoopOffset, addrOffset, ccuBufferOffset, eventOffset, varOffset, reserved[8];
};

// These two set only the header. Nothing reads its magic or its version.
inline void CcuLoopCfgInit(CcuLoopCfg *config) { config->header = {1, 1, sizeof(*config), 0}; }

inline void CcuLoopGroupCfgInit(CcuLoopGroupCfg *config) { config->header = {1, 1, sizeof(*config), 0}; }
