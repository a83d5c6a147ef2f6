// Engine contexts: memory that lasts from call to call, on the host or on the device.
#include <map>
#include <vector>

#include "resources.h"
#include "sides.h"
#include "vector_host.h"

using namespace hcclcheck;

namespace {

struct Context {
    char *start;
    uint64_t bytes;
    std::vector<char> hostMemory;
};

// Unlike threads, contexts tell AICPU from AICPU_TS.
using Key = std::pair<std::string, CommEngine>;
std::map<Key, Context> contexts;

Key KeyOf(const char *call, HcclComm comm, const char *tag, CommEngine engine) {
    NeedComm(call, comm);
    return {tag == nullptr ? "" : tag, engine};
}

bool IsTooLong(const Key &key) { return key.first.size() > HCCL_RES_TAG_MAX_LEN; }

HcclResult RejectLongTag(const char *call) {
    return Reject(HCCL_E_PARA, Format("%s gets a tag of more than %u characters", call, HCCL_RES_TAG_MAX_LEN));
}

}  // namespace

bool hcclcheck::IsInContext(const void *address) {
    return std::any_of(contexts.begin(), contexts.end(), [address](const auto &entry) {
        const Context &context = entry.second;
        return reinterpret_cast<uint64_t>(address) - reinterpret_cast<uint64_t>(context.start) < context.bytes;
    });
}

HcclResult HcclEngineCtxCreate(HcclComm comm, const char *tag, CommEngine engine, uint64_t bytes, void **ctx) {
    const Key key = KeyOf(__func__, comm, tag, engine);
    if (IsTooLong(key)) {
        return RejectLongTag(__func__);
    }
    if (bytes == 0) {
        return Reject(HCCL_E_PARA, "HcclEngineCtxCreate gets a size of 0");
    }
    if (contexts.count(key) != 0) {
        return Refuse(HCCL_E_PARA,
                      Format("HcclEngineCtxCreate gets the tag '%s', which has a context already", key.first.c_str()));
    }
    Context &context = contexts[key];
    context.bytes = bytes;
    if (engine == COMM_ENGINE_AIV) {
        context.start = NewVectorContext(bytes);
    } else if (engine == COMM_ENGINE_AICPU || engine == COMM_ENGINE_AICPU_TS) {
        context.start = NewDeviceMemory(bytes);
    } else {
        context.hostMemory.resize(bytes);
        context.start = context.hostMemory.data();
    }
    *ctx = context.start;
    return HCCL_SUCCESS;
}

HcclResult HcclEngineCtxGet(HcclComm comm, const char *tag, CommEngine engine, void **ctx, uint64_t *bytes) {
    const Key key = KeyOf(__func__, comm, tag, engine);
    if (IsTooLong(key)) {
        return RejectLongTag(__func__);
    }
    const auto entry = contexts.find(key);
    if (entry == contexts.end()) {
        return HCCL_E_NOT_FOUND;
    }
    *ctx = entry->second.start;
    *bytes = entry->second.bytes;
    return HCCL_SUCCESS;
}

HcclResult HcclEngineCtxCopy(HcclComm comm, CommEngine engine, const char *tag, const void *src, uint64_t bytes,
                             uint64_t offset) {
    const Key key = KeyOf(__func__, comm, tag, engine);
    const auto entry = contexts.find(key);
    if (entry == contexts.end()) {
        Misuse(Format("HcclEngineCtxCopy gets the tag '%s', which has no context for this engine", key.first.c_str()));
    }
    if (bytes == 0) {
        return Reject(HCCL_E_PARA, "HcclEngineCtxCopy gets 0 bytes");
    }
    const Context &context = entry->second;
    if (offset > context.bytes || bytes > context.bytes - offset) {
        Misuse(
            Format("HcclEngineCtxCopy puts %lu bytes at offset %lu of a context of %lu", bytes, offset, context.bytes));
    }
    CopyFromHost(__func__, context.start + offset, src, bytes);
    return HCCL_SUCCESS;
}

HcclResult HcclEngineCtxDestroy(HcclComm comm, const char *tag, CommEngine engine) {
    const Key key = KeyOf(__func__, comm, tag, engine);
    const auto entry = contexts.find(key);
    if (entry == contexts.end()) {
        return Refuse(HCCL_E_PARA,
                      Format("HcclEngineCtxDestroy gets the tag '%s', which has no context", key.first.c_str()));
    }
    FillFromHost(__func__, entry->second.start, UNSET_BYTE, entry->second.bytes);
    contexts.erase(entry);
    return HCCL_SUCCESS;
}
