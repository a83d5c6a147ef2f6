// The kinds of resource that a CCU instance can ask for.
#pragma once

#include <stdint.h>

using HcommCcuResDescHandle = uint64_t;

enum HcommCcuResType {
    HCOMM_CCU_RES_TYPE_INVALID = -1,
    HCOMM_CCU_RES_TYPE_LOOP,
    HCOMM_CCU_RES_TYPE_CCU_BUF,
    HCOMM_CCU_RES_TYPE_VARIABLE,
    HCOMM_CCU_RES_TYPE_ADDRESS,
    HCOMM_CCU_RES_TYPE_EVENT,
    HCOMM_CCU_RES_TYPE_CCU_THREAD,
    HCOMM_CCU_RES_TYPE_INSTRUCTION,
};
