// The host's side of CCU: the registration and launch of kernels, and tokens.
#include <vector>

#include "ccu_instances.h"
#include "ccu_program.h"
#include "job.h"
#include "resources.h"

using namespace hcclcheck;

namespace {

constexpr CcuKernelHandle FIRST_KERNEL = 0x77000000;
constexpr uint32_t DIES = 2;
// A token is this mark with the rank in it. engines/ccu/tokens.py takes it apart.
constexpr uint64_t TOKEN_MARK = 0x70CE0000000070CE;
constexpr int TOKEN_RANK_SHIFT = 24;

struct Kernel {
    Program program;
    CcuInsHandle instance;
    uint32_t round, die;
};

std::vector<Kernel> kernels;
uint32_t rounds = 0;

Instance &NeedRound(const char *call, CcuInsHandle handle, bool open) {
    Instance &instance = FindInstance(call, handle);
    if (instance.openRound.has_value() != open) {
        Misuse(Format("%s comes %s", call,
                      open ? "before HcommCcuKernelRegisterStart" : "before the last round has ended"));
    }
    return instance;
}

// The communicator's own instance ignores the die that is asked for.
uint32_t DieOf(const Program &program, const Instance &instance, uint32_t asked) {
    if (instance.id == 0) {
        return program.die.value_or(0);
    }
    if (asked >= DIES || (!instance.reserved.empty() && instance.reserved.count(asked) == 0)) {
        Misuse(Format("HcommCcuKernelRegister gets die %u, which this instance does not have", asked));
    }
    if (program.die && program.die != asked) {
        Misuse(
            Format("HcommCcuKernelRegister gets die %u, but the kernel's channels are on die %u; "
                   "the die counts for an instance that the operator creates",
                   asked, *program.die));
    }
    return asked;
}

// For an instance that the operator sized. The machine's limits bound the others.
void NeedRoom(const Instance &instance, uint32_t die) {
    static const std::map<HcommCcuResType, const char *> NAMES = {
        {HCOMM_CCU_RES_TYPE_VARIABLE, "variables"}, {HCOMM_CCU_RES_TYPE_ADDRESS, "addresses"},
        {HCOMM_CCU_RES_TYPE_EVENT, "events"},       {HCOMM_CCU_RES_TYPE_CCU_BUF, "buffers"},
        {HCOMM_CCU_RES_TYPE_LOOP, "loop engines"},  {HCOMM_CCU_RES_TYPE_CCU_THREAD, "CCU threads"},
    };
    ResourceCounts used;
    for (const Kernel &kernel : kernels) {
        if (kernel.round == instance.openRound && kernel.die == die) {
            used[HCOMM_CCU_RES_TYPE_VARIABLE] += kernel.program.variables;
            used[HCOMM_CCU_RES_TYPE_ADDRESS] += kernel.program.addresses;
            used[HCOMM_CCU_RES_TYPE_EVENT] += kernel.program.events;
            used[HCOMM_CCU_RES_TYPE_CCU_BUF] += kernel.program.buffers;
            used[HCOMM_CCU_RES_TYPE_LOOP] += kernel.program.loops;
            used[HCOMM_CCU_RES_TYPE_CCU_THREAD]++;
        }
    }
    for (const auto &[type, reserved] : instance.reserved.at(die)) {
        if (used[type] > reserved) {
            Misuse(
                Format("the kernels of this round need %lu %s on die %u, but the instance was created with %lu; "
                       "the registration is presumed to fail",
                       used[type], NAMES.at(type), die, reserved));
        }
    }
}

// A tag belongs to the one kernel of the round that waits for it.
void NeedOneWaiterForEachTag(uint32_t round) {
    std::set<std::string> awaited;
    std::map<std::string, StackId> recorded;
    for (const Kernel &kernel : kernels) {
        if (kernel.round != round) {
            continue;
        }
        recorded.insert(kernel.program.recordedTags.begin(), kernel.program.recordedTags.end());
        for (const auto &[tag, stack] : kernel.program.awaitedTags) {
            if (!awaited.insert(tag).second) {
                Misuse(Format("two kernels of one round wait for the event '%s', and only one may", tag.c_str()),
                       stack);
            }
        }
    }
    for (const auto &[tag, stack] : recorded) {
        if (awaited.count(tag) == 0) {
            Misuse(Format("the event '%s' is recorded, but no kernel of the same round waits for it", tag.c_str()),
                   stack);
        }
    }
}

const Kernel &FindKernel(const char *call, CcuKernelHandle handle) {
    NeedHandle(call, "kernel", handle, handle - FIRST_KERNEL < kernels.size());
    return kernels[handle - FIRST_KERNEL];
}

}  // namespace

CcuResult HcommCcuKernelRegisterStart(CcuInsHandle instance) {
    NeedRound(__func__, instance, false).openRound = rounds++;
    return CCU_SUCCESS;
}

CcuResult HcommCcuKernelRegister(CcuInsHandle handle, uint32_t askedDie, const char *name, const void *function,
                                 const void **args, uint32_t n, CcuKernelHandle *kernel) {
    const Instance &instance = NeedRound(__func__, handle, true);
    NeedPointer(__func__, "function", function);
    if (n > 1) {
        Misuse(Format("HcommCcuKernelRegister gets %u arguments, and takes 0 or 1", n));
    }
    const auto body = reinterpret_cast<CcuResult (*)(CcuKernelArg)>(const_cast<void *>(function));
    const Program program = RecordProgram(kernels.size(), body, n == 0 ? nullptr : const_cast<void *>(args[0]));
    if (program.result != CCU_SUCCESS) {
        return program.result;
    }
    const uint32_t die = DieOf(program, instance, askedDie);
    *kernel = FIRST_KERNEL + kernels.size();
    kernels.push_back({program, handle, *instance.openRound, die});
    const bool isSized = !instance.reserved.empty();
    if (isSized) {
        NeedRoom(instance, die);
    }
    Record registered("Registered");
    registered.Text("name", name != nullptr ? name : "").Add("die", die);
    registered.Add("instance", instance.id).Add("is_sized", isSized).Add("round", *instance.openRound);
    registered.Add("variables", program.variables).Add("addresses", program.addresses);
    registered.Add("events", program.events).Add("buffers", program.buffers).Add("loops", program.loops).Send();
    return CCU_SUCCESS;
}

CcuResult HcommCcuKernelRegisterEnd(CcuInsHandle handle) {
    Instance &instance = NeedRound(__func__, handle, true);
    NeedOneWaiterForEachTag(*instance.openRound);
    instance.openRound.reset();
    return CCU_SUCCESS;
}

CcuResult HcommCcuKernelLaunch(ThreadHandle thread, CcuKernelHandle kernel, const void *args, uint32_t n) {
    const Kernel &launched = FindKernel(__func__, kernel);
    const std::set<uint32_t> &ids = launched.program.argumentIds;
    if (FindInstance(__func__, launched.instance).openRound == launched.round) {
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
    *n = FindKernel(__func__, kernel).program.argumentIds.size();
    return CCU_SUCCESS;
}

CcuResult HcommCcuGetMemToken(uint64_t addr, uint64_t bytes, uint64_t *token) {
    if (IsRecordingProgram()) {
        Misuse("HcommCcuGetMemToken is called inside a kernel; call it on the host, and pass the token at the launch");
    }
    if (addr == 0 || bytes == 0) {
        return Refuse(CCU_E_PARA, "HcommCcuGetMemToken gets a null address or 0 bytes");
    }
    if (token == nullptr) {
        return Refuse(CCU_E_PTR, "HcommCcuGetMemToken gets a null pointer for the token");
    }
    if (!IsOnDevice(reinterpret_cast<const void *>(addr))) {
        return Refuse(CCU_E_RUNTIME, "HcommCcuGetMemToken gets an address that lies in no input, output or ccl");
    }
    Record("TokenRequest").Add("address", addr).Add("size", bytes).Send();
    *token = TOKEN_MARK | uint64_t{myRank} << TOKEN_RANK_SHIFT;
    return CCU_SUCCESS;
}
