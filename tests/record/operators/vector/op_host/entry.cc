// Launches the kernel that SCENE names, on CORES cores of one rank. The numbers in SCRIPT go into its context.
#include <hccl/hccl_res.h>
#include <rt_external.h>

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

constexpr uint64_t CONTEXT_BYTES = 8192, SCRIPT_AT = 4096;

static std::string Variable(const char *name) { return getenv(name) != nullptr ? getenv(name) : ""; }

// It takes each way that there is to a binary.
static aclrtBinHandle LoadBinary() {
    aclrtBinHandle loaded = nullptr;
    std::string bytes;
    std::getline(std::ifstream("scenes.o"), bytes);
    if (!bytes.empty()) {
        aclrtBinaryLoadFromData(bytes.data(), bytes.size(), nullptr, &loaded);
        aclrtBinaryUnLoad(loaded);
        const aclrtBinary binary = aclrtCreateBinary(bytes.data(), bytes.size());
        aclrtBinaryLoad(binary, &loaded);
        aclrtDestroyBinary(binary);
    }
    return loaded;
}

extern "C" HcclResult HcclAllReduce(void *input, void *output, uint64_t count, HcclDataType, HcclReduceOp,
                                    HcclComm comm, aclrtStream stream) {
    static void *context = nullptr;
    static int32_t calls = 0;
    const std::string host = Variable("HOST");
    if (calls++ == 0) {
        HcclEngineCtxCreate(comm, "scenes", COMM_ENGINE_AIV, CONTEXT_BYTES, &context);
        if (host != "no clearing") {
            aclrtMemset(context, CONTEXT_BYTES, 0, CONTEXT_BYTES);
        }
        std::istringstream text(Variable("SCRIPT"));
        std::vector<int32_t> script;
        for (int32_t word; text >> word;) {
            script.push_back(word);
        }
        script.push_back(0);
        HcclEngineCtxCopy(comm, COMM_ENGINE_AIV, "scenes", script.data(), script.size() * 4, SCRIPT_AT);
    } else if (!host.empty()) {
        if (host == "waits and writes") {
            aclrtSynchronizeStream(stream);
        }
        HcclEngineCtxCopy(comm, COMM_ENGINE_AIV, "scenes", &calls, sizeof(calls), SCRIPT_AT);
    }
    struct {
        void *context;
        int32_t call;
        void *input, *output, *ccl;
        uint64_t count;
    } arguments = {context, calls, input, output, nullptr, count};
    uint64_t cclBytes, interval;
    uint32_t task, streamId;
    aclrtFuncHandle kernel;
    HcclGetHcclBuffer(comm, &arguments.ccl, &cclBytes);
    aclrtGetOpTimeOutInterval(&interval);
    aclrtBinaryGetFunction(LoadBinary(), getenv("SCENE"), &kernel);
    const size_t bytes = sizeof(arguments) - (host == "few arguments" ? 8 : 0);
    const std::string between = Variable("BETWEEN_COPIES");
    if (!between.empty()) {
        aclrtMemcpyAsync(arguments.ccl, cclBytes, input, count * 4, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    }
    if (between == "memset") {
        aclrtSynchronizeStream(stream);
        aclrtMemset(arguments.ccl, cclBytes, 0, count * 4);
    } else {
        const int cores = std::stoi(Variable("CORES"));
        aclrtLaunchKernelWithHostArgs(kernel, cores, stream, nullptr, &arguments, bytes, nullptr, 0);
    }
    if (!between.empty()) {
        aclrtMemcpyAsync(output, count * 4, arguments.ccl, count * 4, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    }
    rtGetTaskIdAndStreamID(&task, &streamId);
    return interval > 0 ? HCCL_SUCCESS : HCCL_E_INTERNAL;
}
