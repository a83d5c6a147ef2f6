// The communicator, its buffer and its settings.
#include <map>
#include <set>

#include "job.h"
#include "resources.h"
#include "sides.h"

using namespace hcclcheck;

namespace {

constexpr uint64_t COMM = 0x70000000;

HcclOpExpansionMode ExpansionMode() {
    static const std::map<std::string, HcclOpExpansionMode> MODES = {{"AI_CPU", HCCL_OP_EXPANSION_MODE_AI_CPU},
                                                                     {"AICPU", HCCL_OP_EXPANSION_MODE_AI_CPU},
                                                                     {"AIV", HCCL_OP_EXPANSION_MODE_AIV},
                                                                     {"HOST", HCCL_OP_EXPANSION_MODE_HOST},
                                                                     {"HOST_TS", HCCL_OP_EXPANSION_MODE_HOST_TS},
                                                                     {"CCU_MS", HCCL_OP_EXPANSION_MODE_CCU_MS},
                                                                     {"CCU_SCHED", HCCL_OP_EXPANSION_MODE_CCU_SCHED}};
    const char *name = job.machine.engine.empty() ? getenv("HCCL_OP_EXPANSION_MODE") : job.machine.engine.c_str();
    const auto mode = MODES.find(name == nullptr || *name == '\0' ? "AI_CPU" : name);
    if (mode == MODES.end()) {
        Unsupported(Format("asks for the expansion mode, but HCCL_OP_EXPANSION_MODE=%s is not known", name));
    }
    return mode->second;
}

}  // namespace

namespace hcclcheck {

HcclComm TheComm() { return reinterpret_cast<HcclComm>(COMM); }

void NeedComm(const char *call, HcclComm given) {
    // An operator that goes on with other calls has handled the error. To destroy a context may be its clean-up.
    if (strcmp(call, "HcclEngineCtxDestroy") != 0) {
        ForgetRefusal();
    }
    if (InKernel()) {
        Unsupported(Format("calls %s in a kernel, where only the host's answer is known", call));
    }
    if (given != TheComm()) {
        Misuse(Format("%s gets a communicator that is not the one of this call", call));
    }
}

void NeedRank(const char *call, uint32_t rank) {
    if (rank >= job.ranks.size()) {
        Misuse(Format("%s gets rank %u, but there are %zu ranks", call, rank, job.ranks.size()));
    }
}

void NeedHandle(const char *call, const char *kind, uint64_t handle, bool isKnown) {
    if (!isKnown) {
        Misuse(Format("%s gets a %s handle that %s; is it set on every path, on a second call too?", call, kind,
                      handle == 0 ? "is 0" : "this rank did not get"));
    }
}

void NeedHandle(const char *call, const char *kind, const void *handle, bool isKnown) {
    NeedHandle(call, kind, reinterpret_cast<uint64_t>(handle), isKnown);
}

void KnownMisuse(const std::string &message) {
    static std::set<StackId> reported;
    if (const StackId stack = Here(); reported.insert(stack).second) {
        Record("KnownMisuse", stack).Text("message", message).Send();
    }
}

HcclResult Reject(HcclResult result, const std::string &why) {
    const std::string message = why + ", so it returns " + ResultName(result);
    KnownMisuse(message);
    return Refuse(result, message);
}

std::string ResultName(HcclResult result) {
    static const char *const NAMES[] = {"PARA",         "PTR",
                                        "MEMORY",       "INTERNAL",
                                        "NOT_SUPPORT",  "NOT_FOUND",
                                        "UNAVAIL",      "SYSCALL",
                                        "TIMEOUT",      "OPEN_FILE_FAILURE",
                                        "TCP_CONNECT",  "ROCE_CONNECT",
                                        "TCP_TRANSFER", "ROCE_TRANSFER",
                                        "RUNTIME",      "DRV",
                                        "PROFILING",    "CCE",
                                        "NETWORK",      "AGAIN",
                                        "REMOTE",       "SUSPENDING",
                                        "OPRETRY_FAIL", "OOM"};
    const auto number = static_cast<uint32_t>(result);
    if (number == 0) {
        return "HCCL_SUCCESS";
    }
    return number <= std::size(NAMES) ? Format("HCCL_E_%s", NAMES[number - 1]) : Format("error %u", number);
}

}  // namespace hcclcheck

const char *HcclGetErrorString(HcclResult code) {
    static std::map<HcclResult, std::string> names;
    return names.try_emplace(code, ResultName(code)).first->second.c_str();
}

HcclResult HcclGetRankId(HcclComm given, uint32_t *rank) {
    NeedComm(__func__, given);
    *rank = myRank;
    return HCCL_SUCCESS;
}

HcclResult HcclGetRankSize(HcclComm given, uint32_t *ranks) {
    NeedComm(__func__, given);
    *ranks = job.ranks.size();
    return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm given, char *name) {
    NeedComm(__func__, given);
    strcpy(name, "hcclcheck");
    return HCCL_SUCCESS;
}

HcclResult HcclCommGetStatus(const char *, HcclCommStatus *status) {
    *status = HCCL_COMM_STATUS_READY;
    return HCCL_SUCCESS;
}

HcclResult HcclDfxRegOpInfoByCommId(char *, void *) { return HCCL_SUCCESS; }

HcclResult HcclGetHcclBuffer(HcclComm given, void **addr, uint64_t *bytes) {
    NeedComm(__func__, given);
    *addr = reinterpret_cast<void *>(job.ranks[myRank].ccl);
    *bytes = job.cclBytes;
    return HCCL_SUCCESS;
}

HcclResult HcclConfigGetInfo(HcclComm given, HcclConfigType type, uint32_t bytes, void *value) {
    if (InKernel()) {
        return Reject(HCCL_E_NOT_SUPPORT, "HcclConfigGetInfo is called in a kernel");
    }
    NeedComm(__func__, given);
    if (type == HCCL_CONFIG_TYPE_OP_EXPANSION_MODE && bytes == sizeof(HcclOpExpansionMode)) {
        *static_cast<HcclOpExpansionMode *>(value) = ExpansionMode();
    } else if (type == HCCL_CONFIG_TYPE_HCCL_ALGO && bytes >= HCCL_COMM_ALGO_MAX_LENGTH) {
        *static_cast<char *>(value) = '\0';
    } else {
        return Reject(HCCL_E_PARA, Format("HcclConfigGetInfo gets %u bytes for the type %d", bytes, type));
    }
    return HCCL_SUCCESS;
}
