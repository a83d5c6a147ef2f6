// The closed path that a library takes on older chips and toolkits. None of these calls is recorded.
#pragma once

#include "../acl/acl.h"
#include "hccl_types.h"

extern "C" {
HcclResult HcclAllReduceInner(void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op, HcclComm comm,
                              aclrtStream stream);
HcclResult HcclReduceScatterInner(void *send, void *recv, uint64_t recvCount, HcclDataType type, HcclReduceOp op,
                                  HcclComm comm, aclrtStream stream);
HcclResult HcclReduceInner(void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root,
                           HcclComm comm, aclrtStream stream);
HcclResult HcclAllGatherInner(void *send, void *recv, uint64_t sendCount, HcclDataType type, HcclComm comm,
                              aclrtStream stream);
HcclResult HcclScatterInner(void *send, void *recv, uint64_t recvCount, HcclDataType type, uint32_t root, HcclComm comm,
                            aclrtStream stream);
HcclResult HcclBroadcastInner(void *buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                              aclrtStream stream);

HcclResult HcclSendInner(void *buffer, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclRecvInner(void *buffer, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclBatchSendRecvInner(HcclSendRecvItem *items, uint32_t n, HcclComm comm, aclrtStream stream);

HcclResult HcclAlltoAllInner(const void *send, uint64_t sendCount, HcclDataType sendType, const void *recv,
                             uint64_t recvCount, HcclDataType recvType, HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAllVInner(const void *send, const void *sendCounts, const void *sendDispls, HcclDataType sendType,
                              const void *recv, const void *recvCounts, const void *recvDispls, HcclDataType recvType,
                              HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAllVCInner(const void *send, const void *countMatrix, HcclDataType sendType, const void *recv,
                               HcclDataType recvType, HcclComm comm, aclrtStream stream);
HcclResult HcclAllGatherVInner(void *send, uint64_t sendCount, void *recv, const void *recvCounts,
                               const void *recvDispls, HcclDataType type, HcclComm comm, aclrtStream stream);
HcclResult HcclReduceScatterVInner(void *send, const void *sendCounts, const void *sendDispls, void *recv,
                                   uint64_t recvCount, HcclDataType type, HcclReduceOp op, HcclComm comm,
                                   aclrtStream stream);
}
