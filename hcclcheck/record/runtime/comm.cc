// The communicator, its buffer and its engine contexts.
#include <map>
#include <vector>

#include "job.h"
#include "resources.h"

using namespace hcclcheck;

namespace {

char comm;
std::map<std::pair<std::string, CommEngine>, std::vector<char>> contexts;

// Unlike threads, contexts tell AICPU from AICPU_TS.
auto ContextKey(const char *call, HcclComm given, const char *tag, CommEngine engine) {
    NeedComm(call, given);
    NeedPointer(call, "tag", tag);
    return std::pair(std::string(tag), engine);
}

}  // namespace

namespace hcclcheck {

HcclComm TheComm() { return &comm; }

void NeedComm(const char *call, HcclComm given) {
    // An operator that goes on with other calls has handled the error. To destroy a context may be its clean-up.
    if (strcmp(call, "HcclEngineCtxDestroy") != 0) {
        ForgetRefusal();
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

std::string BadHandle(const char *call, const char *kind, uint64_t handle) {
    return Format("%s gets a %s handle that %s; is it set on every path, on a second call too?", call, kind,
                  handle == 0 ? "is 0" : "this rank did not get");
}

bool IsInContext(const void *address) {
    return std::any_of(contexts.begin(), contexts.end(), [address](const auto &entry) {
        const std::vector<char> &bytes = entry.second;
        return reinterpret_cast<uint64_t>(address) - reinterpret_cast<uint64_t>(bytes.data()) < bytes.size();
    });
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

HcclResult HcclEngineCtxCreate(HcclComm given, const char *tag, CommEngine engine, uint64_t bytes, void **ctx) {
    const auto key = ContextKey(__func__, given, tag, engine);
    if (bytes == 0) {
        Misuse("HcclEngineCtxCreate gets a size of 0");
    }
    const auto [entry, isNew] = contexts.try_emplace(key, bytes);
    if (!isNew) {
        NoteRefusal(Format("HcclEngineCtxCreate gets the tag '%s', which has a context already", tag));
        return HCCL_E_PARA;
    }
    *ctx = entry->second.data();
    return HCCL_SUCCESS;
}

HcclResult HcclEngineCtxGet(HcclComm given, const char *tag, CommEngine engine, void **ctx, uint64_t *bytes) {
    const auto entry = contexts.find(ContextKey(__func__, given, tag, engine));
    if (entry == contexts.end()) {
        return HCCL_E_NOT_FOUND;
    }
    *ctx = entry->second.data();
    *bytes = entry->second.size();
    return HCCL_SUCCESS;
}

HcclResult HcclEngineCtxCopy(HcclComm given, CommEngine engine, const char *tag, const void *src, uint64_t bytes,
                             uint64_t offset) {
    const auto entry = contexts.find(ContextKey(__func__, given, tag, engine));
    if (entry == contexts.end()) {
        Misuse(Format("HcclEngineCtxCopy gets the tag '%s', which has no context for this engine", tag));
    }
    const uint64_t size = entry->second.size();
    if (offset > size || bytes > size - offset) {
        Misuse(Format("HcclEngineCtxCopy puts %lu bytes at offset %lu of a context of %lu", bytes, offset, size));
    }
    memcpy(entry->second.data() + offset, src, bytes);
    return HCCL_SUCCESS;
}

HcclResult HcclEngineCtxDestroy(HcclComm given, const char *tag, CommEngine engine) {
    if (contexts.erase(ContextKey(__func__, given, tag, engine)) == 0) {
        NoteRefusal(Format("HcclEngineCtxDestroy gets the tag '%s', which has no context", tag));
        return HCCL_E_PARA;
    }
    return HCCL_SUCCESS;
}
