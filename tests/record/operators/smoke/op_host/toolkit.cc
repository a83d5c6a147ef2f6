#include <hccl/hccl_diag.h>

#include "smoke.h"

extern "C" {
void DlogRecord(int module, int level, const char *format, ...);
int dlog_getlevel(int module, int *logsEvents);
int HcclReportAivKernel(), HcommProfilingInit(), HcommProfilingEnd(), HcommProfilingRegThread(),
    HcommProfilingUnRegThread(), HcommProfilingReportOp(), HcommProfilingReportKernel(), HcommProfilingReportDeviceOp(),
    HcommProfilingReportDeviceHcclOpInfo(), HcommProfilingReportKernelStartTask(), HcommProfilingReportKernelEndTask(),
    HcommProfilingReportMainStreamAndFirstTask(), HcommProfilingReportMainStreamAndLastTask();
}

// Tasks: none
SCENE(log_and_profiler) {
    int logsEvents = 1;
    assert(dlog_getlevel(0, &logsEvents) == 3 && logsEvents == 0);
    DlogRecord(0, 3, "%d", 1);
    OK(HcclProfilingReportOp(call.comm, HcommGetProfilingSysCycleTime()));
    OK(HcclReportAicpuKernel(call.comm, 0, nullptr));
    OK(HcclReportAivKernel());
    OK(HcommProfilingInit());
    OK(HcommProfilingEnd());
    OK(HcommProfilingRegThread());
    OK(HcommProfilingUnRegThread());
    OK(HcommProfilingReportOp());
    OK(HcommProfilingReportKernel());
    OK(HcommProfilingReportDeviceOp());
    OK(HcommProfilingReportDeviceHcclOpInfo());
    OK(HcommProfilingReportKernelStartTask());
    OK(HcommProfilingReportKernelEndTask());
    OK(HcommProfilingReportMainStreamAndFirstTask());
    OK(HcommProfilingReportMainStreamAndLastTask());
}

// Tasks: none
SCENE(toolkit) {
    int32_t version, id;
    int64_t value;
    uint32_t cores;
    size_t offset;
    void *window, *model, *memory;
    aclmdlRICaptureStatus status = ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE;
    aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
    assert(aclsysGetVersionNum(nullptr, &version) == 0 && version == 90200000);
    assert(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_SUPER_POD_ID, &value) == 0 && value == 0);
    assert(aclrtGetResInCurrentThread(ACL_RT_DEV_RES_VECTOR_CORE, &cores) == 0 && cores > 0);
    assert(aclrtStreamGetId(call.stream, &id) == 0 && id == 0);
    assert(aclmdlRICaptureGetInfo(call.stream, &status, &model) == 0 && status == ACL_MODEL_RI_CAPTURE_STATUS_NONE);
    OK(aclmdlRICaptureThreadExchangeMode(&mode));
    assert(HcclCommSymWinGet(call.comm, call.ccl, 16, &window, &offset) == HCCL_E_NOT_FOUND);
    OK(aclrtMallocHost(&memory, 8));
    memset(memory, 0, 8);
    OK(aclrtFreeHost(memory));
}
