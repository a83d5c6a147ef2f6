// The communicator, and its buffer, contexts, threads and channels.
#pragma once

#include "types.h"

extern "C" {
HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank);
HcclResult HcclGetRankSize(HcclComm comm, uint32_t *ranks);
HcclResult HcclGetCommName(HcclComm comm, char *name);
HcclResult HcclCommGetStatus(const char *name, HcclCommStatus *status);
HcclResult HcclDfxRegOpInfoByCommId(char *name, void *info);
HcclResult HcclGetHcclBuffer(HcclComm comm, void **addr, uint64_t *bytes);
const char *HcclGetErrorString(HcclResult code);

HcclResult HcclEngineCtxCreate(HcclComm comm, const char *tag, CommEngine engine, uint64_t bytes, void **ctx);
HcclResult HcclEngineCtxGet(HcclComm comm, const char *tag, CommEngine engine, void **ctx, uint64_t *bytes);
HcclResult HcclEngineCtxCopy(HcclComm comm, CommEngine engine, const char *tag, const void *src, uint64_t bytes,
                             uint64_t offset);
HcclResult HcclEngineCtxDestroy(HcclComm comm, const char *tag, CommEngine engine);

HcommResult ThreadConfigInit(ThreadConfig *configs, uint32_t n);
HcclResult HcclThreadAcquireWithStream(HcclComm comm, CommEngine engine, aclrtStream stream, uint32_t notifies,
                                       ThreadHandle *thread);
HcclResult HcclThreadAcquire(HcclComm comm, CommEngine engine, uint32_t n, uint32_t notifiesEach,
                             ThreadHandle *threads);
HcclResult HcclThreadAcquireWithConfig(HcclComm comm, CommEngine engine, uint32_t n, ThreadType type,
                                       const ThreadConfig *configs, ThreadHandle *threads);
HcclResult HcclThreadExportToCommEngine(HcclComm comm, uint32_t n, const ThreadHandle *threads, CommEngine engine,
                                        ThreadHandle *exported);

HcclResult HcclCommMemReg(HcclComm comm, const char *tag, const CommMem *memory, HcclMemHandle *handle);
HcclResult HcclChannelDescInit(HcclChannelDesc *descs, uint32_t n);
HcclResult HcclChannelAcquire(HcclComm comm, CommEngine engine, const HcclChannelDesc *descs, uint32_t n,
                              ChannelHandle *channels);
HcclResult HcclChannelGetHcclBuffer(HcclComm comm, ChannelHandle channel, void **addr, uint64_t *bytes);
HcclResult HcclChannelGetRemoteMems(HcclComm comm, ChannelHandle channel, uint32_t *n, CommMem **memories,
                                    char ***tags);

// Not recorded: a case that calls one of these is inconclusive. Most take any arguments, as theirs are not known.
HcclResult HcclGetHcclBufferCleared(HcclComm comm, void **addr, uint64_t *bytes);
HcclResult HcclChannelAcquireWithConfig(...);
HcclResult HcclChannelQuery(...);
HcclResult HcclChannelDestroy(...);
HcclResult HcclThreadResGetInfo(...);
HcclResult HcclDedicatedThreadAcquire(...);
HcclResult HcclAicpuKernelLaunch(...);
HcclResult HcclConfigGetInfo(...);
HcclResult HcclGetHeterogMode(...);
HcclResult HcclDevMemAcquire(...);
HcclResult HcclGetRemoteIpcHcclBuf(...);
HcclResult HcclTaskRegister(...);
HcclResult HcommThreadJoin(...);
}
