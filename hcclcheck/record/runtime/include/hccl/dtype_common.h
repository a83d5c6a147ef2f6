// The kinds of chip and the sizes of types, for a library that does not list them itself.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "../rt_external.h"
#include "base.h"

// Ascend 950 has its present name.
#define MACRO_DEV_TYPE_NEW

enum class DevType {
    DEV_TYPE_910 = 0,
    DEV_TYPE_310P3,
    DEV_TYPE_910B,
    DEV_TYPE_310P1,
    DEV_TYPE_910_93,
    DEV_TYPE_NOSOC,
    DEV_TYPE_950,
    DEV_TYPE_MC62,
    DEV_TYPE_960,
    DEV_TYPE_COUNT,
};

constexpr u32 TAG_MAX_LEN = 191;
// The bytes of each HcclDataType.
constexpr u32 SIZE_TABLE[HCCL_DATA_TYPE_RESERVED] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16, 0, 1, 1, 1, 1};

struct HcomCollOpInfo {
    std::string tag;
    void *inputAddr, *outputAddr;
    u64 count;
    HcclDataType dataType;
    u32 root;
    HcclReduceOp reduceOp;
    u64 strideCount;
};

inline HcclResult hrtGetDeviceType(DevType &type) {
    const std::string soc = aclrtGetSocName();
    type = soc == "Ascend910B"     ? DevType::DEV_TYPE_910B
           : soc == "Ascend910_93" ? DevType::DEV_TYPE_910_93
                                   : DevType::DEV_TYPE_950;
    return HCCL_SUCCESS;
}
