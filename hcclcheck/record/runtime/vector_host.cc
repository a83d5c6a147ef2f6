#include "vector_host.h"

#include <dlfcn.h>

#include <map>

#include "include/rt_external.h"
#include "include/stand_in/acl_for_vector_cores.h"
#include "job.h"
#include "rank.h"
#include "vector_memory.h"

using namespace hcclcheck;

namespace {

// So an overrun of one context does not land in the next.
constexpr uint64_t CONTEXT_GAP_BYTES = 16 << 20;
constexpr uint32_t CORES_OF_A_CHIP = 64;
constexpr uint64_t TIMEOUT_INTERVAL_MICROSECONDS = 1 << 20;

void *library = nullptr;
std::map<aclrtFuncHandle, std::string> kernels;
std::map<uint64_t, uint64_t> contexts;  // the bytes, by the address
uint64_t usedBytes = CONTEXT_GAP_BYTES;

}  // namespace

namespace hcclcheck {

std::string Hex(const void *start, uint64_t bytes) {
    std::string text;
    for (const auto *byte = static_cast<const uint8_t *>(start); text.size() < 2 * bytes; byte++) {
        text.append({"0123456789abcdef"[*byte >> 4], "0123456789abcdef"[*byte & 15]});
    }
    return text;
}

void RecordHostWrite(const char *call, const void *dst, uint64_t bytes, const std::string &pattern) {
    const auto address = reinterpret_cast<uint64_t>(dst);
    const auto after = contexts.upper_bound(address);
    uint64_t start = job.ranks[myRank].ccl, room = job.cclBytes;
    if (IsInVectorContext(dst)) {
        if (after == contexts.begin() || address - contexts.begin()->first >= usedBytes) {
            Unsupported(Format("calls %s on the context of another rank", call));
        }
        std::tie(start, room) = *std::prev(after);
    }
    if (address - start > room || bytes > room - (address - start)) {
        Misuse(Format("%s puts %lu bytes at offset %lu of a buffer of %lu", call, bytes, address - start, room));
    }
    if (bytes > 0) {
        Record("HostWrite").Add("address", address).Add("size", bytes).Text("pattern", pattern).Send();
    }
}

char *NewVectorContext(uint64_t bytes) {
    if (bytes > CONTEXT_BYTES_PER_RANK || usedBytes + bytes + CONTEXT_GAP_BYTES > CONTEXT_BYTES_PER_RANK) {
        Unsupported(Format("passes hcclcheck's limit of %lu MiB of AIV contexts", CONTEXT_BYTES_PER_RANK >> 20));
    }
    const uint64_t address = VECTOR_START + myRank * CONTEXT_BYTES_PER_RANK + usedBytes;
    const uint64_t reach = (bytes + CONTEXT_GAP_BYTES) / 4096 * 4096;
    usedBytes += reach;
    contexts[address] = bytes;
    Record("VectorContext").Add("address", address).Add("size", bytes).Add("reach", reach).Send();
    return reinterpret_cast<char *>(address);
}

bool IsInVectorContext(const void *address) {
    return reinterpret_cast<uint64_t>(address) - VECTOR_START < VECTOR_BYTES;
}

bool IsForVectorCores(const void *address) {
    const bool isInCcl = reinterpret_cast<uint64_t>(address) - job.ranks[myRank].ccl < job.cclBytes;
    return IsInVectorContext(address) || (isInCcl && !job.vectorLibrary.empty());
}

aclrtBinHandle LoadVectorBinary(const char *call) {
    if (job.vectorLibrary.empty()) {
        Unsupported(Format("calls %s for an AIV kernel, but none was built", call));
    }
    return library = LoadLibrary(job.vectorLibrary.c_str());
}

bool IsVectorBinary(aclrtBinHandle binary) { return binary != nullptr && binary == library; }

aclrtFuncHandle FindVectorKernel(const char *name) {
    aclrtFuncHandle function = dlsym(library, (KERNEL_PREFIX + std::string(name)).c_str());
    if (function == nullptr) {
        Misuse(Format("aclrtBinaryGetFunction asks for '%s', but no __global__ function has that name", name));
    }
    kernels[function] = name;
    return function;
}

bool IsVectorKernel(aclrtFuncHandle function) { return kernels.count(function) != 0; }

void LaunchVectorKernel(const char *call, aclrtFuncHandle function, uint32_t cores, aclrtStream stream,
                        const std::vector<char> &arguments) {
    const Thread &thread = ThreadOfStream(call, stream);
    if (cores == 0) {
        Misuse(Format("%s launches a kernel on 0 cores", call));
    }
    if (cores > std::max(CORES_OF_A_CHIP, job.vectorCores)) {
        Unsupported(Format("launches a kernel on %u cores, more than can run at once", cores));
    }
    Record record("VectorLaunch");
    record.Add("thread", thread.id).Text("kernel", kernels.at(function)).Add("cores", cores);
    record.Text("arguments", Hex(arguments.data(), arguments.size())).Send();
}

void RunVectorCores() {
    LoadVectorBinary(__func__);
    reinterpret_cast<void (*)(void *)>(dlsym(library, "hcclcheck_run_cores"))(library);
}

}  // namespace hcclcheck

// A kernel is found by its name alone, so the bytes of a binary do not matter.
aclrtBinary aclrtCreateBinary(const void *, size_t) { return &kernels; }

aclError aclrtDestroyBinary(aclrtBinary) { return ACL_SUCCESS; }

aclError aclrtBinaryLoad(aclrtBinary binary, aclrtBinHandle *loaded) {
    NeedHandle(__func__, "binary", binary, binary == &kernels);
    *loaded = LoadVectorBinary(__func__);
    return ACL_SUCCESS;
}

aclError aclrtBinaryLoadFromData(const void *, size_t, const aclrtBinaryLoadOptions *, aclrtBinHandle *loaded) {
    *loaded = LoadVectorBinary(__func__);
    return ACL_SUCCESS;
}

aclError aclrtBinaryUnLoad(aclrtBinHandle) { return ACL_SUCCESS; }

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg *, void *args, size_t bytes, void *, size_t placeholders) {
    NeedHandle(__func__, "function", function, function != nullptr);
    if (!IsVectorKernel(function) || placeholders != 0) {
        Unsupported(Format("calls %s with placeholders, or for another engine than AIV", __func__));
    }
    const char *start = static_cast<const char *>(args);
    LaunchVectorKernel(__func__, function, blocks, stream, {start, start + bytes});
    return ACL_SUCCESS;
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t *cores) {
    // A chip has two vector cores for each cube core.
    *cores = type == ACL_RT_DEV_RES_VECTOR_CORE ? job.vectorCores : (job.vectorCores + 1) / 2;
    return ACL_SUCCESS;
}

aclError aclrtGetOpTimeOutInterval(uint64_t *interval) {
    *interval = TIMEOUT_INTERVAL_MICROSECONDS;
    return ACL_SUCCESS;
}

rtError_t rtGetTaskIdAndStreamID(uint32_t *task, uint32_t *stream) {
    *task = *stream = 0;
    return RT_ERROR_NONE;
}
