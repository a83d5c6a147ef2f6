// The standard entries, which an operator defines. Counts and displacements are in elements.
#pragma once

#include "../acl/acl.h"
#include "hccl_comm.h"
#include "hccl_types.h"

extern "C" {
HcclResult HcclAllReduce(void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclReduceScatter(void *send, void *recv, uint64_t recvCount, HcclDataType type, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream);
HcclResult HcclReduce(void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root,
                      HcclComm comm, aclrtStream stream);
HcclResult HcclAllGather(void *send, void *recv, uint64_t sendCount, HcclDataType type, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclScatter(void *send, void *recv, uint64_t recvCount, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream);
HcclResult HcclBroadcast(void *buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream);

HcclResult HcclSend(void *buffer, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm, aclrtStream stream);
HcclResult HcclRecv(void *buffer, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm, aclrtStream stream);
HcclResult HcclBatchSendRecv(HcclSendRecvItem *items, uint32_t n, HcclComm comm, aclrtStream stream);

HcclResult HcclAlltoAll(const void *send, uint64_t sendCount, HcclDataType sendType, const void *recv,
                        uint64_t recvCount, HcclDataType recvType, HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAllV(const void *send, const void *sendCounts, const void *sendDispls, HcclDataType sendType,
                         const void *recv, const void *recvCounts, const void *recvDispls, HcclDataType recvType,
                         HcclComm comm, aclrtStream stream);
HcclResult HcclAlltoAllVC(const void *send, const void *countMatrix, HcclDataType sendType, const void *recv,
                          HcclDataType recvType, HcclComm comm, aclrtStream stream);
HcclResult HcclAllGatherV(void *send, uint64_t sendCount, void *recv, const void *recvCounts, const void *recvDispls,
                          HcclDataType type, HcclComm comm, aclrtStream stream);
HcclResult HcclReduceScatterV(void *send, const void *sendCounts, const void *sendDispls, void *recv,
                              uint64_t recvCount, HcclDataType type, HcclReduceOp op, HcclComm comm,
                              aclrtStream stream);
}
