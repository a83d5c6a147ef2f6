// CCU instances: the pools of registers, events and buffers that kernels are registered in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "include/stand_in/api.h"

namespace hcclcheck {

using ResourceCounts = std::map<HcommCcuResType, uint64_t>;

struct Instance {
    uint32_t id;  // 0 is the communicator's own
    // By die, what the operator asked for. Empty if the library sizes the instance.
    std::map<uint32_t, ResourceCounts> reserved = {};
    // The round of registrations that has started and not ended.
    std::optional<uint32_t> openRound = {};
    bool isDestroyed = false;
};

// A misuse if the handle is not known.
Instance &FindInstance(const char *call, CcuInsHandle handle);

}  // namespace hcclcheck
