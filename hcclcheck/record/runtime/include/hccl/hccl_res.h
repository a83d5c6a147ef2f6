// A communicator's CCL buffer, threads and contexts, and the memory that it offers to peers.
#pragma once

#include "../acl/acl_rt.h"
#include "../hcomm/hcomm_res_defs.h"
#include "hccl_channel.h"
#include "hccl_types.h"

constexpr uint32_t HCCL_RES_TAG_MAX_LEN = 255;

enum HcclDedicatedThreadType {
    HCCL_DED_THREAD_TYPE_INVALID = -1,
    HCCL_DED_THREAD_TYPE_AICPU_LAUNCH,
    HCCL_DED_THREAD_TYPE_AICPU_LAUNCH_GE,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_OPBASE,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_ACLGRAPH,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_GE,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_DEVICE,
};

enum ThreadResType {
    THREAD_RES_TYPE_INVALID = -1,
    THREAD_RES_TYPE_STREAM,
};

using ThreadResTypeStream = aclrtStream;

extern "C" {
HcclResult HcclGetHcclBuffer(HcclComm comm, void **addr, uint64_t *bytes);
HcclResult HcclGetHcclBufferCleared(HcclComm comm, void **addr, uint64_t *bytes);
HcclResult HcclCommMemReg(HcclComm comm, const char *tag, const CommMem *memory, HcclMemHandle *handle);

HcclResult HcclThreadAcquire(HcclComm comm, CommEngine engine, uint32_t n, uint32_t notifiesEach,
                             ThreadHandle *threads);
HcclResult HcclThreadAcquireWithConfig(HcclComm comm, CommEngine engine, uint32_t n, ThreadType type,
                                       const ThreadConfig *configs, ThreadHandle *threads);
HcclResult HcclThreadAcquireWithStream(HcclComm comm, CommEngine engine, aclrtStream stream, uint32_t notifies,
                                       ThreadHandle *thread);
HcclResult HcclDedicatedThreadAcquire(HcclComm comm, HcclDedicatedThreadType type, uint32_t notifies,
                                      ThreadHandle *thread);
HcclResult HcclThreadResGetInfo(HcclComm comm, ThreadHandle thread, ThreadResType type, uint32_t bytes, void **value);

HcclResult HcclEngineCtxCreate(HcclComm comm, const char *tag, CommEngine engine, uint64_t bytes, void **ctx);
HcclResult HcclEngineCtxGet(HcclComm comm, const char *tag, CommEngine engine, void **ctx, uint64_t *bytes);
HcclResult HcclEngineCtxCopy(HcclComm comm, CommEngine engine, const char *tag, const void *src, uint64_t bytes,
                             uint64_t offset);
HcclResult HcclEngineCtxDestroy(HcclComm comm, const char *tag, CommEngine engine);
}
