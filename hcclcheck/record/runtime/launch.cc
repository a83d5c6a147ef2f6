// Binaries, their kernels, and the launch of an AICPU kernel.
#include <dlfcn.h>

#include <deque>
#include <set>
#include <vector>

#include "job.h"
#include "kernels.h"
#include "rank.h"
#include "resources.h"
#include "sides.h"
#include "vector_host.h"

using namespace hcclcheck;

namespace {

void *library = nullptr;
std::set<aclrtFuncHandle> functions;
std::deque<std::vector<char>> argumentLists;

void NeedFunction(const char *call, aclrtFuncHandle function) {
    NeedHandle(call, "function", function, functions.count(function) != 0 || IsVectorKernel(function));
}

std::vector<char> &FindArguments(const char *call, aclrtArgsHandle handle) {
    const auto match =
        std::find_if(argumentLists.rbegin(), argumentLists.rend(), [&](auto &list) { return &list == handle; });
    NeedHandle(call, "kernel arguments", handle, match != argumentLists.rend());
    return *match;
}

}  // namespace

aclError aclrtBinaryLoadFromFile(const char *path, aclrtBinaryLoadOptions *, aclrtBinHandle *binary) {
    // AICPU kernels are loaded by the name of their .json file, and AIV kernels by that of an object.
    const char *suffix = path == nullptr ? nullptr : strrchr(path, '.');
    const bool isObject = suffix != nullptr && strcmp(suffix, ".o") == 0;
    if (isObject || (job.deviceLibrary.empty() && !job.vectorLibrary.empty())) {
        *binary = LoadVectorBinary(__func__);
        return ACL_SUCCESS;
    }
    if (job.deviceLibrary.empty()) {
        Record("NoDeviceLibrary").Send();
        Finish(FAULT_EXIT);
    }
    *binary = library = LoadLibrary(job.deviceLibrary.c_str());
    return ACL_SUCCESS;
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char *name, aclrtFuncHandle *function) {
    NeedHandle(__func__, "binary", binary, binary != nullptr && (binary == library || IsVectorBinary(binary)));
    NeedPointer(__func__, "name", name);
    if (IsVectorBinary(binary)) {
        *function = FindVectorKernel(name);
        return ACL_SUCCESS;
    }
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
    if (IsVectorKernel(function)) {
        LaunchVectorKernel(__func__, function, blocks, stream, FindArguments(__func__, args));
        return ACL_SUCCESS;
    }
    const Thread &thread = ThreadOfStream(__func__, stream);
    if (blocks != 1) {
        Unsupported(Format("launches a kernel on %u blocks, and only 1 is recorded", blocks));
    }
    RunKernel(reinterpret_cast<Kernel>(function), FindArguments(__func__, args), thread);
    return ACL_SUCCESS;
}

int32_t HcommThreadJoin(ThreadHandle handle, uint32_t) {
    if (HasBatchedTasks()) {
        Unsupported("calls HcommThreadJoin in batch mode, whose tasks are not submitted yet");
    }
    const Thread &thread = FindThread(__func__, handle);
    Record("Synchronize").Add("thread", thread.id).Send();
    if (!InKernel()) {
        NoteHostWait(thread);
    }
    return 0;
}

HcclResult HcclOpDescInit(HcclOpDesc *desc) { return InitAll(__func__, desc, 1, 0xFF); }

HcclResult HcclKernelLaunchCfgInit(HcclKernelLaunchCfg *config) { return InitAll(__func__, config, 1, 0xFF); }
