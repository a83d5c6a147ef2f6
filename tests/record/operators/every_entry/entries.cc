// Every standard entry, with no folders: each rank writes its blocks into its peers' CCL buffers.
#include <hccl/hccl_comm.h>
#include <hccl/hccl_rank_graph.h>
#include <hccl/hccl_res_expt.h>
#include <hccl/hcomm_primitives.h>

#include <map>

constexpr uint32_t MOST_RANKS = 32;

// What the kernel does with one rank. The channel is 0 for its own rank, and for one that it has nothing to do with.
struct Part {
    ChannelHandle channel;
    char *ccl, *sent, *received;
    uint64_t sentCount, receivedCount;
};

struct Plan {
    ThreadHandle thread, host;
    uint32_t rank, ranks;
    uint64_t slotBytes, elementBytes;
    HcommDataType type;
    HcommReduceOp op;
    Part parts[MOST_RANKS];
};

static void Handshake(const Plan &plan, uint32_t notify) {
    for (const auto signal : {HcommChannelNotifyRecordOnThread, HcommChannelNotifyWaitOnThreadWithDefaultTimeout}) {
        for (const Part &part : plan.parts) {
            if (part.channel != 0) {
                signal(plan.thread, part.channel, notify);
            }
        }
    }
}

// It waits for no notify of the host: the launch alone starts it.
extern "C" unsigned int Kernel(const Plan &plan) {
    HcommBatchModeStart(nullptr);
    Handshake(plan, 0);
    for (const Part &part : plan.parts) {
        char *slot = part.ccl + plan.rank * plan.slotBytes;
        if (part.channel != 0) {
            HcommWriteOnThread(plan.thread, part.channel, slot, part.sent, part.sentCount * plan.elementBytes);
        } else if (part.sent != nullptr) {
            HcommLocalCopyOnThread(plan.thread, slot, part.sent, part.sentCount * plan.elementBytes);
        }
    }
    Handshake(plan, 1);
    for (uint32_t peer = 0; peer < plan.ranks; peer++) {
        const Part &part = plan.parts[peer];
        const char *slot = plan.parts[plan.rank].ccl + peer * plan.slotBytes;
        if (plan.op == HCOMM_REDUCE_RESERVED || peer == 0) {
            HcommLocalCopyOnThread(plan.thread, part.received, slot, part.receivedCount * plan.elementBytes);
        } else {
            HcommLocalReduceOnThread(plan.thread, part.received, slot, part.receivedCount, plan.type, plan.op);
        }
    }
    HcommThreadNotifyRecordOnThread(plan.thread, plan.host, 0);
    return HcommBatchModeEnd(nullptr);
}

struct Block {
    const void *start;
    uint64_t offset, count;
};
using Blocks = std::map<uint32_t, Block>;

struct Exchange {
    HcclComm comm;
    aclrtStream stream;
    HcclDataType type;
    uint32_t rank = 0, ranks = 0;
    Blocks sent = {}, received = {};

    Exchange(HcclComm comm, aclrtStream stream, HcclDataType type) : comm(comm), stream(stream), type(type) {
        HcclGetRankId(comm, &rank);
        HcclGetRankSize(comm, &ranks);
    }
    uint64_t Bytes(uint64_t count) {
        return count * (type == HCCL_DATA_TYPE_INT8 ? 1 : type == HCCL_DATA_TYPE_FP16 ? 2 : 4);
    }
    char *At(Block block) { return static_cast<char *>(const_cast<void *>(block.start)) + Bytes(block.offset); }

    void Connect(uint32_t peer, Part &part) {
        CommLink *links = nullptr;
        for (uint32_t layer = 0, n = 0; n == 0; layer++) {
            HcclRankGraphGetLinks(comm, layer, rank, peer, &links, &n);
        }
        HcclChannelDesc desc;
        HcclChannelDescInit(&desc, 1);
        desc.remoteRank = peer;
        desc.channelProtocol = links->linkAttr.linkProtocol;
        desc.localEndpoint = links->srcEndpointDesc;
        desc.remoteEndpoint = links->dstEndpointDesc;
        desc.notifyNum = 2;
        HcclChannelAcquire(comm, COMM_ENGINE_AICPU, &desc, 1, &part.channel);
        uint64_t bytes;
        HcclChannelGetHcclBuffer(comm, part.channel, reinterpret_cast<void **>(&part.ccl), &bytes);
    }

    void Launch(Plan &plan) {
        aclrtBinHandle binary;
        aclrtFuncHandle kernel;
        aclrtArgsHandle args;
        aclrtParamHandle param;
        aclrtBinaryLoadFromFile("", nullptr, &binary);
        aclrtBinaryGetFunction(binary, "Kernel", &kernel);
        aclrtKernelArgsInit(kernel, &args);
        aclrtKernelArgsAppend(args, &plan, sizeof(plan), &param);
        aclrtLaunchKernelWithConfig(kernel, 1, stream, nullptr, args, nullptr);
    }

    HcclResult Run(HcclReduceOp op = HCCL_REDUCE_RESERVED) {
        if (ranks > MOST_RANKS) {
            return HCCL_E_NOT_SUPPORT;
        }
        Plan plan = {0, 0, rank, ranks, 0, Bytes(1), HcommDataType(type), HcommReduceOp(op), {}};
        ThreadHandle host;
        HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 1, &host);
        HcclThreadExportToCommEngine(comm, 1, &host, COMM_ENGINE_AICPU, &plan.host);
        HcclThreadAcquire(comm, COMM_ENGINE_AICPU, 1, 0, &plan.thread);
        uint64_t bytes;
        HcclGetHcclBuffer(comm, reinterpret_cast<void **>(&plan.parts[rank].ccl), &bytes);
        plan.slotBytes = bytes / ranks / 16 * 16;
        for (uint32_t peer = 0; peer < ranks; peer++) {
            Part &part = plan.parts[peer];
            if (peer != rank && sent.count(peer) + received.count(peer) > 0) {
                Connect(peer, part);
            }
            part.sent = At(sent[peer]);
            part.sentCount = sent[peer].count;
            part.received = At(received[peer]);
            part.receivedCount = received[peer].count;
        }
        Launch(plan);
        return HcclResult(HcommThreadNotifyWaitOnThreadWithDefaultTimeout(host, 0));
    }
};

static uint64_t Item(const void *array, uint64_t index) { return static_cast<const uint64_t *>(array)[index]; }

#define ENTRY(name, ...) extern "C" HcclResult name(__VA_ARGS__, HcclComm comm, aclrtStream stream)
#define FOR_EACH_PEER                \
    Exchange it(comm, stream, type); \
    for (uint32_t peer = 0; peer < it.ranks; peer++)

ENTRY(HcclAllReduce, void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op) {
    FOR_EACH_PEER {
        it.sent[peer] = {send, 0, count};
        it.received[peer] = {recv, 0, count};
    }
    return it.Run(op);
}

ENTRY(HcclReduceScatter, void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op) {
    FOR_EACH_PEER {
        it.sent[peer] = {send, peer * count, count};
        it.received[peer] = {recv, 0, count};
    }
    return it.Run(op);
}

ENTRY(HcclReduce, void *send, void *recv, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root) {
    FOR_EACH_PEER {
        it.sent[root] = {send, 0, count};
        if (it.rank == root) {
            it.received[peer] = {recv, 0, count};
        }
    }
    return it.Run(op);
}

ENTRY(HcclAllGatherCustom, void *send, void *recv, uint64_t count, HcclDataType type) {
    FOR_EACH_PEER {
        it.sent[peer] = {send, 0, count};
        it.received[peer] = {recv, peer * count, count};
    }
    return it.Run();
}

ENTRY(HcclScatter, void *send, void *recv, uint64_t count, HcclDataType type, uint32_t root) {
    FOR_EACH_PEER {
        it.received[root] = {recv, 0, count};
        if (it.rank == root) {
            it.sent[peer] = {send, peer * count, count};
        }
    }
    return it.Run();
}

// With no extern "C", as when the header that declares it is not included.
HcclResult HcclBroadcast(void *buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream) {
    FOR_EACH_PEER {
        it.received[root] = {buffer, 0, count};
        if (it.rank == root) {
            it.sent[peer] = {buffer, 0, count};
        }
    }
    return it.Run();
}

ENTRY(HcclSend, void *buffer, uint64_t count, HcclDataType type, uint32_t peer) {
    Exchange it(comm, stream, type);
    it.sent[peer] = {buffer, 0, count};
    return it.Run();
}

ENTRY(HcclRecv, void *buffer, uint64_t count, HcclDataType type, uint32_t peer) {
    Exchange it(comm, stream, type);
    it.received[peer] = {buffer, 0, count};
    return it.Run();
}

ENTRY(HcclAlltoAll, const void *send, uint64_t sendCount, HcclDataType type, const void *recv, uint64_t recvCount,
      HcclDataType) {
    FOR_EACH_PEER {
        it.sent[peer] = {send, peer * sendCount, sendCount};
        it.received[peer] = {recv, peer * recvCount, recvCount};
    }
    return it.Run();
}

ENTRY(HcclAlltoAllV, const void *send, const void *sendCounts, const void *sendDispls, HcclDataType type,
      const void *recv, const void *recvCounts, const void *recvDispls, HcclDataType) {
    FOR_EACH_PEER {
        it.sent[peer] = {send, Item(sendDispls, peer), Item(sendCounts, peer)};
        it.received[peer] = {recv, Item(recvDispls, peer), Item(recvCounts, peer)};
    }
    return it.Run();
}

ENTRY(HcclAlltoAllVC, const void *send, const void *counts, HcclDataType type, const void *recv, HcclDataType) {
    uint64_t sendAt = 0, recvAt = 0;
    FOR_EACH_PEER {
        it.sent[peer] = {send, sendAt, Item(counts, it.rank * it.ranks + peer)};
        it.received[peer] = {recv, recvAt, Item(counts, peer * it.ranks + it.rank)};
        sendAt += it.sent[peer].count;
        recvAt += it.received[peer].count;
    }
    return it.Run();
}

ENTRY(HcclAllGatherV, void *send, uint64_t count, void *recv, const void *counts, const void *displs,
      HcclDataType type) {
    FOR_EACH_PEER {
        it.sent[peer] = {send, 0, count};
        it.received[peer] = {recv, Item(displs, peer), Item(counts, peer)};
    }
    return it.Run();
}

ENTRY(HcclReduceScatterV, void *send, const void *counts, const void *displs, void *recv, uint64_t count,
      HcclDataType type, HcclReduceOp op) {
    FOR_EACH_PEER {
        it.sent[peer] = {send, Item(displs, peer), Item(counts, peer)};
        it.received[peer] = {recv, 0, count};
    }
    return it.Run(op);
}

ENTRY(HcclBatchSendRecv, HcclSendRecvItem *items, uint32_t n) {
    Exchange it(comm, stream, items->dataType);
    for (const HcclSendRecvItem *item = items; item < items + n; item++) {
        (item->sendRecvType == HCCL_SEND ? it.sent : it.received)[item->remoteRank] = {item->buf, 0, item->count};
    }
    return it.Run();
}

ENTRY(MyExchange, void *send, void *recv, uint64_t count, HcclDataType type) {
    return HcclAllGatherCustom(send, recv, count, type, comm, stream);
}
