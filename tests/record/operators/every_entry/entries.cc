// Every standard entry, with no folders and no kernel: each rank writes its blocks into its peers' CCL buffers.
#include <hccl/hccl_comm.h>
#include <hccl/hcomm_primitives.h>

#include <map>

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

    HcclResult Run(HcclReduceOp op = HCCL_REDUCE_RESERVED) {
        ThreadHandle thread;
        HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 0, &thread);
        char *ccl;
        uint64_t bytes;
        HcclGetHcclBuffer(comm, reinterpret_cast<void **>(&ccl), &bytes);
        const uint64_t slot = bytes / ranks / 16 * 16;
        std::map<uint32_t, ChannelHandle> channels;
        for (uint32_t peer = 0; peer < ranks; peer++) {
            if (peer != rank && sent.count(peer) + received.count(peer) > 0) {
                HcclChannelDesc desc;
                HcclChannelDescInit(&desc, 1);
                desc.remoteRank = peer;
                desc.notifyNum = 2;
                HcclChannelAcquire(comm, COMM_ENGINE_CPU, &desc, 1, &channels[peer]);
            }
        }
        const auto handshake = [&](uint32_t notify) {
            for (const auto &[peer, channel] : channels) {
                HcommChannelNotifyRecordOnThread(thread, channel, notify);
            }
            for (const auto &[peer, channel] : channels) {
                HcommChannelNotifyWaitOnThreadWithDefaultTimeout(thread, channel, notify);
            }
        };
        handshake(0);
        for (const auto &[peer, block] : sent) {
            if (peer == rank) {
                HcommLocalCopyOnThread(thread, ccl + rank * slot, At(block), Bytes(block.count));
                continue;
            }
            char *far;
            HcclChannelGetHcclBuffer(comm, channels[peer], reinterpret_cast<void **>(&far), &bytes);
            HcommWriteOnThread(thread, channels[peer], far + rank * slot, At(block), Bytes(block.count));
        }
        handshake(1);
        for (const auto &[peer, block] : received) {
            if (op == HCCL_REDUCE_RESERVED || peer == 0) {
                HcommLocalCopyOnThread(thread, At(block), ccl + peer * slot, Bytes(block.count));
            } else {
                HcommLocalReduceOnThread(thread, At(block), ccl + peer * slot, block.count, HcommDataType(type),
                                         HcommReduceOp(op));
            }
        }
        return HCCL_SUCCESS;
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
