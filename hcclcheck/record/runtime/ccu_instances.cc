#include "ccu_instances.h"

#include <deque>

#include "resources.h"

using namespace hcclcheck;

namespace {

constexpr CcuInsHandle FIRST_INSTANCE = 0x76000000;
constexpr HcommCcuResDescHandle FIRST_DESCRIPTION = 0x78000000;

struct Description {
    uint32_t die;
    ResourceCounts counts = {};
};

std::deque<Instance> instances = {Instance{0}};
std::deque<Description> descriptions;
std::optional<CcuInsHandle> assigned;

Description &FindDescription(const char *call, HcommCcuResDescHandle handle) {
    NeedHandle(call, "description of CCU resources", handle, handle - FIRST_DESCRIPTION < descriptions.size());
    return descriptions[handle - FIRST_DESCRIPTION];
}

Instance &CreateInstance(CcuInsHandle *handle) {
    // An operator that found no assigned instance has now dealt with that.
    ForgetRefusal();
    *handle = FIRST_INSTANCE + instances.size();
    return instances.emplace_back(Instance{static_cast<uint32_t>(instances.size())});
}

}  // namespace

Instance &hcclcheck::FindInstance(const char *call, CcuInsHandle handle) {
    NeedHandle(call, "CCU instance", handle, handle - FIRST_INSTANCE < instances.size());
    Instance &instance = instances[handle - FIRST_INSTANCE];
    if (instance.isDestroyed) {
        Misuse(Format("%s uses a CCU instance that has been destroyed", call));
    }
    return instance;
}

HcclResult HcclCommQueryCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n) {
    NeedComm(__func__, comm);
    ForgetRefusal();
    *instance = FIRST_INSTANCE;
    *n = 1;
    return HCCL_SUCCESS;
}

HcclResult HcclCommQueryAssignedCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n) {
    NeedComm(__func__, comm);
    if (!assigned) {
        return Refuse(HCCL_E_UNAVAIL,
                      "HcclCommQueryAssignedCcuIns gives HCCL_E_UNAVAIL, as HcclCommAssignCcuIns has assigned none");
    }
    *instance = *assigned;
    *n = 1;
    return HCCL_SUCCESS;
}

HcclResult HcclCommAssignCcuIns(HcclComm comm, CcuInsHandle instance) {
    NeedComm(__func__, comm);
    FindInstance(__func__, instance);
    if (assigned) {
        Misuse("HcclCommAssignCcuIns is called a second time, and a communicator takes only one instance");
    }
    assigned = instance;
    return HCCL_SUCCESS;
}

CcuResult HcommCcuInsResDescCreate(uint32_t die, HcommCcuResDescHandle *desc) {
    *desc = FIRST_DESCRIPTION + descriptions.size();
    descriptions.push_back({die});
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsResDescSetNum(HcommCcuResDescHandle desc, HcommCcuResType type, uint32_t n) {
    FindDescription(__func__, desc).counts[type] = n;
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsResDescDestroy(HcommCcuResDescHandle) { return CCU_SUCCESS; }

CcuResult HcommCcuQueryRemainResDesc(HcommCcuResDescHandle) { return CCU_SUCCESS; }

CcuResult HcommCcuInsCreate(const HcommCcuResDescHandle *descs, uint32_t n, CcuInsHandle *handle) {
    Instance &instance = CreateInstance(handle);
    for (uint32_t at = 0; at < n; at++) {
        const Description &description = FindDescription(__func__, descs[at]);
        instance.reserved[description.die] = description.counts;
    }
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsCreateDefault(const uint32_t *, uint32_t, CcuInsHandle *handle) {
    CreateInstance(handle);
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsDestroy(CcuInsHandle instance) {
    FindInstance(__func__, instance).isDestroyed = true;
    return CCU_SUCCESS;
}
