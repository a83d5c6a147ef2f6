// The experimental calls for resources. Every AICPU operator needs the export of threads.
#pragma once

#include "hccl_res.h"

using Callback = int32_t(uint64_t, int32_t);

extern "C" {
HcclResult HcclThreadExportToCommEngine(HcclComm comm, uint32_t n, const ThreadHandle *threads, CommEngine engine,
                                        ThreadHandle *exported);

HcclResult HcclCommAddExchangeInfo(HcclComm comm, const void *data, uint32_t bytes);
HcclResult HcclCommGetExchangeInfo(HcclComm comm, uint32_t peer, uint32_t bytes, void *data, uint32_t *actualBytes);
HcclResult HcclCommResetExchangeInfo(HcclComm comm);

HcclResult HcclDevMemAcquire(HcclComm comm, const char *tag, uint64_t *bytes, void **addr, bool *isNew);
HcclResult HcclGetRemoteIpcHcclBuf(HcclComm comm, uint64_t peer, void **addr, uint64_t *bytes);

int32_t HcclTaskRegister(HcclComm comm, const char *tag, Callback callback);
int32_t HcclTaskUnRegister(HcclComm comm, const char *tag);
}
