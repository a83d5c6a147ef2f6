// The launch of an AICPU kernel. It runs at once, inside the launch, and only adds tasks to threads.
#include <dlfcn.h>

#include <deque>
#include <set>
#include <vector>

#include "job.h"
#include "rank.h"
#include "resources.h"

using namespace hcclcheck;

namespace {

using Kernel = unsigned int (*)(void *);

void *library = nullptr;
bool inKernel = false;
std::set<aclrtFuncHandle> functions;
std::deque<std::vector<char>> argumentLists;

void NeedFunction(const char *call, aclrtFuncHandle function) {
    if (functions.count(function) == 0) {
        Misuse(BadHandle(call, "function", reinterpret_cast<uint64_t>(function)));
    }
}

std::vector<char> &FindArguments(const char *call, aclrtArgsHandle handle) {
    const auto match =
        std::find_if(argumentLists.rbegin(), argumentLists.rend(), [&](auto &list) { return &list == handle; });
    if (match == argumentLists.rend()) {
        Misuse(BadHandle(call, "kernel arguments", reinterpret_cast<uint64_t>(handle)));
    }
    return *match;
}

}  // namespace

aclError aclrtBinaryLoadFromFile(const char *, aclrtBinaryLoadOptions *, aclrtBinHandle *binary) {
    if (job.deviceLibrary.empty()) {
        Record("NoDeviceLibrary").Send();
        Finish(FAULT_EXIT);
    }
    *binary = library = LoadLibrary(job.deviceLibrary.c_str());
    return ACL_SUCCESS;
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char *name, aclrtFuncHandle *function) {
    if (binary == nullptr || binary != library) {
        Misuse(BadHandle(__func__, "binary", reinterpret_cast<uint64_t>(binary)));
    }
    NeedPointer(__func__, "name", name);
    *function = dlsym(library, name);
    if (*function == nullptr) {
        Misuse(Format("aclrtBinaryGetFunction asks for '%s', but op_kernel_aicpu has no such extern \"C\" function",
                      name));
    }
    functions.insert(*function);
    return ACL_SUCCESS;
}

aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle *args) {
    NeedFunction(__func__, function);
    *args = &argumentLists.emplace_back();
    return ACL_SUCCESS;
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle args, void *data, size_t bytes, aclrtParamHandle *param) {
    std::vector<char> &list = FindArguments(__func__, args);
    list.insert(list.end(), static_cast<char *>(data), static_cast<char *>(data) + bytes);
    *param = args;
    return ACL_SUCCESS;
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle args) {
    FindArguments(__func__, args);
    return ACL_SUCCESS;
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg *, aclrtArgsHandle args, void *) {
    NeedFunction(__func__, function);
    ThreadOfStream(__func__, stream);
    if (blocks != 1) {
        Unsupported(Format("launches a kernel on %u blocks, and only 1 is recorded", blocks));
    }
    std::vector<char> copy = FindArguments(__func__, args);
    ForgetRefusal();
    // A kernel that fails before any call of the API is blamed on this line.
    Here();
    // The loader ends the process without notice if a function is missing.
    Flush();
    inKernel = true;
    if (const unsigned int result = reinterpret_cast<Kernel>(function)(copy.data())) {
        BlameRefusal();
        const std::string name = ResultName(static_cast<HcclResult>(result));
        Crash(Format("has a kernel that returns %s, which the host never sees; this was its last call", name.c_str()),
              LastStack());
    }
    inKernel = false;
    NeedBatchClosed();
    return ACL_SUCCESS;
}

int32_t HcommThreadJoin(ThreadHandle thread, uint32_t) {
    // There it holds up only the kernel, while the record would hold up the host too.
    if (inKernel) {
        Unsupported("calls HcommThreadJoin in a kernel, which is not recorded");
    }
    Record("Synchronize").Add("thread", FindThread("HcommThreadJoin", thread).id).Send();
    return 0;
}
