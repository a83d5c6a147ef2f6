// The part of acl_rt.h that only a whole library needs: versions, devices, graph capture and exceptions.
#pragma once

#include "../acl/acl_base.h"

using aclmdlRI = void *;
struct aclrtExceptionInfo;

constexpr aclError ACL_ERROR_RT_INVALID_HANDLE = 107017;
constexpr aclError ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000;
constexpr aclError ACL_ERROR_RT_VECTOR_CORE_TIMEOUT = 507034;
constexpr uint32_t ACL_STREAM_FAST_LAUNCH = 1, ACL_STREAM_FAST_SYNC = 2;
constexpr uint64_t ACL_RT_DEVS_TOPOLOGY_HCCS = 1, ACL_RT_DEVS_TOPOLOGY_SIO = 0x20, ACL_RT_DEVS_TOPOLOGY_HCCS_SW = 0x40;

enum aclmdlRICaptureStatus {
    ACL_MODEL_RI_CAPTURE_STATUS_NONE = 0,
    ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
    ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED,
};

enum aclmdlRICaptureMode {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL = 0,
    ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL,
    ACL_MODEL_RI_CAPTURE_MODE_RELAXED,
};

enum aclrtDevAttr {
    ACL_DEV_ATTR_AICPU_CORE_NUM = 1,
    ACL_DEV_ATTR_AICORE_CORE_NUM,
    ACL_DEV_ATTR_VECTOR_CORE_NUM,
    ACL_DEV_ATTR_PHY_CHIP_ID,
    ACL_DEV_ATTR_SUPER_POD_DEVIDE_ID,
    ACL_DEV_ATTR_SUPER_POD_SERVER_ID,
    ACL_DEV_ATTR_SUPER_POD_ID,
    ACL_DEV_ATTR_CUST_OP_PRIVILEGE,
};

enum aclrtDevResLimitType {
    ACL_RT_DEV_RES_CUBE_CORE = 0,
    ACL_RT_DEV_RES_VECTOR_CORE,
};

extern "C" {
aclError aclsysGetVersionNum(char *package, int32_t *version);
aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t *value);
aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t *value);
aclError aclrtStreamGetId(aclrtStream stream, int32_t *id);
aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status, aclmdlRI *model);
aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *mode);
aclError aclrtMallocHost(void **addr, size_t bytes);
aclError aclrtFreeHost(void *addr);

aclError aclrtSetDevice(int32_t device);
aclError aclrtGetLogicDevIdByPhyDevId(int32_t physical, int32_t *logical);
aclError aclrtGetDevicesTopo(uint32_t device, uint32_t other, uint64_t *links);
aclError aclrtGetOpTimeOutInterval(uint64_t *interval);
aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag);
aclError aclrtBinaryLoadFromData(const void *data, size_t bytes, const aclrtBinaryLoadOptions *options,
                                 aclrtBinHandle *binary);
aclError aclrtBinaryUnLoad(aclrtBinHandle binary);
aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg *config, void *args, size_t bytes, void *placeholders,
                                       size_t n);
uint32_t aclrtGetTaskIdFromExceptionInfo(const aclrtExceptionInfo *info);
uint32_t aclrtGetStreamIdFromExceptionInfo(const aclrtExceptionInfo *info);
uint32_t aclrtGetDeviceIdFromExceptionInfo(const aclrtExceptionInfo *info);
uint32_t aclrtGetErrorCodeFromExceptionInfo(const aclrtExceptionInfo *info);
}
