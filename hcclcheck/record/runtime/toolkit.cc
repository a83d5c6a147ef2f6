// What a whole library asks of the toolkit around its work: look-ups at run time, versions, the log and the profiler.
#include <dlfcn.h>

#include <cstdarg>

#include "include/base/log_types.h"
#include "resources.h"

using namespace hcclcheck;

namespace {

constexpr int32_t TOOLKIT_VERSION = 90200000;
constexpr const char *TOOLKIT_LIBRARIES[] = {"libhcomm.so", "libccl_kernel.so"};

void *RecordersHandle() { return dlopen(nullptr, RTLD_LAZY); }

}  // namespace

extern "C" {

// A library is linked so that its dlopen and dlsym come here.
void *__wrap_dlopen(const char *path, int mode) {
    const auto isNamed = [path](const char *name) { return path != nullptr && strcmp(basename(path), name) == 0; };
    const bool isToolkit = std::any_of(std::begin(TOOLKIT_LIBRARIES), std::end(TOOLKIT_LIBRARIES), isNamed);
    return isToolkit ? RecordersHandle() : dlopen(path, mode);
}

// A library takes another way where a call is absent, so it must not find those that we cannot record.
void *__wrap_dlsym(void *handle, const char *name) {
    // To exchange info, all ranks would have to run twice. Libraries only compare their parameters with it.
    const bool isHidden = IsUnknownCall(name) || strstr(name, "ExchangeInfo") != nullptr;
    return dlsym(handle, isHidden ? "an absent call" : name);
}

void DlogRecord(int32_t, int32_t level, const char *format, ...) {
    if (level == DLOG_ERROR) {
        va_list values;
        va_start(values, format);
        printf("[ERROR] ");
        vprintf(format, values);
        printf("\n");
        va_end(values);
    }
}

int32_t dlog_getlevel(int32_t, int32_t *logsEvents) {
    if (logsEvents != nullptr) {
        *logsEvents = 0;
    }
    return DLOG_ERROR;
}

// None of these reads its arguments, so one signature serves for all.
#define IGNORED(name) \
    int name() { return 0; }
IGNORED(HcclReportAivKernel)
IGNORED(HcommProfilingInit)
IGNORED(HcommProfilingEnd)
IGNORED(HcommProfilingRegThread)
IGNORED(HcommProfilingUnRegThread)
IGNORED(HcommProfilingReportOp)
IGNORED(HcommProfilingReportKernel)
IGNORED(HcommProfilingReportDeviceOp)
IGNORED(HcommProfilingReportDeviceHcclOpInfo)
IGNORED(HcommProfilingReportKernelStartTask)
IGNORED(HcommProfilingReportKernelEndTask)
IGNORED(HcommProfilingReportMainStreamAndFirstTask)
IGNORED(HcommProfilingReportMainStreamAndLastTask)
}

uint64_t HcommGetProfilingSysCycleTime() { return 0; }

HcclResult HcclProfilingReportOp(HcclComm, uint64_t) { return HCCL_SUCCESS; }

HcclResult HcclReportAicpuKernel(HcclComm, uint64_t, char *) { return HCCL_SUCCESS; }

// The caller has registered no symmetric window.
HcclResult HcclCommSymWinGet(HcclComm comm, void *, size_t, HcclCommSymWindow *, size_t *) {
    NeedComm(__func__, comm);
    return HCCL_E_NOT_FOUND;
}

aclError aclsysGetVersionNum(char *, int32_t *version) {
    *version = TOOLKIT_VERSION;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr, int64_t *value) {
    *value = 0;
    return ACL_SUCCESS;
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t *id) {
    *id = FindStream(__func__, stream).id;
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureGetInfo(aclrtStream, aclmdlRICaptureStatus *status, aclmdlRI *model) {
    *status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    *model = nullptr;
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *) { return ACL_SUCCESS; }

aclError aclrtMallocHost(void **addr, size_t bytes) {
    *addr = malloc(bytes);
    return *addr == nullptr ? ACL_ERROR_RT_MEMORY_ALLOCATION : ACL_SUCCESS;
}

aclError aclrtFreeHost(void *addr) {
    free(addr);
    return ACL_SUCCESS;
}
