// The host's side of CCU: instances, and the registration and launch of kernels.
#include <vector>

#include "ccu_program.h"
#include "resources.h"

using namespace hcclcheck;

namespace {

constexpr CcuInsHandle INSTANCE = 0x76000000;
constexpr CcuKernelHandle FIRST_KERNEL = 0x77000000;
constexpr HcommCcuResDescHandle FIRST_DESCRIPTION = 0x78000000;

std::vector<Program> kernels;
bool isRegistering = false;
// The kernels of the rounds that have ended.
size_t readyKernels = 0;

void NeedInstance(const char *call, CcuInsHandle instance) {
    if (instance != INSTANCE) {
        Misuse(BadHandle(call, "CCU instance", instance));
    }
}

void NeedRound(const char *call, CcuInsHandle instance, bool open) {
    NeedInstance(call, instance);
    if (isRegistering != open) {
        Misuse(Format("%s comes %s", call,
                      open ? "before HcommCcuKernelRegisterStart" : "before the last round has ended"));
    }
}

const Program &FindKernel(const char *call, CcuKernelHandle handle) {
    if (handle - FIRST_KERNEL >= kernels.size()) {
        Misuse(BadHandle(call, "kernel", handle));
    }
    return kernels[handle - FIRST_KERNEL];
}

}  // namespace

HcclResult HcclCommQueryCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n) {
    NeedComm(__func__, comm);
    *instance = INSTANCE;
    *n = 1;
    return HCCL_SUCCESS;
}

HcclResult HcclCommQueryAssignedCcuIns(HcclComm comm, CcuInsHandle *instance, uint32_t *n) {
    return HcclCommQueryCcuIns(comm, instance, n);
}

HcclResult HcclCommAssignCcuIns(HcclComm comm, CcuInsHandle instance) {
    NeedComm(__func__, comm);
    NeedInstance(__func__, instance);
    return HCCL_SUCCESS;
}

CcuResult HcommCcuKernelRegisterStart(CcuInsHandle instance) {
    NeedRound(__func__, instance, false);
    isRegistering = true;
    return CCU_SUCCESS;
}

CcuResult HcommCcuKernelRegister(CcuInsHandle instance, uint32_t, const char *name, const void *function,
                                 const void **args, uint32_t n, CcuKernelHandle *kernel) {
    NeedRound(__func__, instance, true);
    NeedPointer(__func__, "function", function);
    if (n > 1) {
        Misuse(Format("HcommCcuKernelRegister gets %u arguments, and takes 0 or 1", n));
    }
    const auto body = reinterpret_cast<CcuResult (*)(CcuKernelArg)>(const_cast<void *>(function));
    const Program program = RecordProgram(kernels.size(), body, n == 0 ? nullptr : const_cast<void *>(args[0]));
    if (program.result != CCU_SUCCESS) {
        return program.result;
    }
    Record registered("Registered");
    registered.Text("name", name != nullptr ? name : "").Add("die", program.die.value_or(0));
    registered.Add("variables", program.variables).Add("addresses", program.addresses);
    registered.Add("events", program.events).Add("buffers", program.buffers).Send();
    *kernel = FIRST_KERNEL + kernels.size();
    kernels.push_back(program);
    return CCU_SUCCESS;
}

CcuResult HcommCcuKernelRegisterEnd(CcuInsHandle instance) {
    NeedRound(__func__, instance, true);
    isRegistering = false;
    readyKernels = kernels.size();
    return CCU_SUCCESS;
}

CcuResult HcommCcuKernelLaunch(ThreadHandle thread, CcuKernelHandle kernel, const void *args, uint32_t n) {
    const std::set<uint32_t> &ids = FindKernel(__func__, kernel).argumentIds;
    if (kernel - FIRST_KERNEL >= readyKernels) {
        Misuse("HcommCcuKernelLaunch comes before HcommCcuKernelRegisterEnd");
    }
    if (!ids.empty() && *ids.rbegin() != ids.size() - 1) {
        Misuse(Format("the kernel loads argument %u, but only %zu in all; its ids must have no gap", *ids.rbegin(),
                      ids.size()));
    }
    if (n != ids.size()) {
        Misuse(Format("HcommCcuKernelLaunch gives %u arguments, but the kernel loads %zu%s", n, ids.size(),
                      n == ids.size() * sizeof(uint64_t) ? "; give their number, not their bytes" : ""));
    }
    const auto *words = static_cast<const uint64_t *>(args);
    Record record("Launch");
    record.Add("thread", FindThread(__func__, thread).id).Add("kernel", kernel - FIRST_KERNEL);
    record.List("arguments", {words, words + n}).Send();
    return CCU_SUCCESS;
}

CcuResult HcommCcuGetTaskArgsNum(CcuKernelHandle kernel, uint32_t *n) {
    *n = FindKernel(__func__, kernel).argumentIds.size();
    return CCU_SUCCESS;
}

// Tokens are never checked: working operators mix them up.
CcuResult HcommCcuGetMemToken(uint64_t addr, uint64_t bytes, uint64_t *token) {
    if (addr == 0 || bytes == 0) {
        NoteRefusal("HcommCcuGetMemToken gets a null address or 0 bytes");
        return CCU_E_PARA;
    }
    *token = 1;
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsResDescCreate(uint32_t die, HcommCcuResDescHandle *desc) {
    *desc = FIRST_DESCRIPTION + die;
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsResDescSetNum(HcommCcuResDescHandle, HcommCcuResType, uint32_t) { return CCU_SUCCESS; }

CcuResult HcommCcuInsResDescDestroy(HcommCcuResDescHandle) { return CCU_SUCCESS; }

CcuResult HcommCcuQueryRemainResDesc(HcommCcuResDescHandle) { return CCU_SUCCESS; }

CcuResult HcommCcuInsCreate(const HcommCcuResDescHandle *, uint32_t, CcuInsHandle *instance) {
    *instance = INSTANCE;
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsCreateDefault(const uint32_t *, uint32_t, CcuInsHandle *instance) {
    *instance = INSTANCE;
    return CCU_SUCCESS;
}

CcuResult HcommCcuInsDestroy(CcuInsHandle) { return CCU_SUCCESS; }
