#include "tiny.h"

constexpr uint64_t LARGE_BYTES = 1 << 20;

HcclResult ExecuteSelector::Run(Call &call, Shape *shape, std::string &name) const {
    if (call.bytes >= LARGE_BYTES) {
        name = HasBug("renamed") ? "AicpuAllReduceOldStar" : "AicpuAllReduceStar";
    } else {
        name = shape->hasBoards ? "AicpuAllReduceBoards" : "AicpuAllReduceDirect";
    }
    return HCCL_SUCCESS;
}
