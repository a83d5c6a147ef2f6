// Channels, and the memory and exchange info that ranks offer each other on them.
#include <deque>
#include <map>
#include <vector>

#include "job.h"
#include "machine.h"

using namespace hcclcheck;

namespace {

constexpr ChannelHandle FIRST_CHANNEL = 0x73000000;
// Toolkit 9.1.0 had more than today's. The machine's limits decide how many a kernel may use.
constexpr uint32_t CCU_NOTIFIES = 8, TODAYS_CCU_NOTIFIES = 4;
constexpr uint32_t MOST_EXCHANGE_BYTES = 2048;

struct OpenChannel : Channel {
    std::string key;  // the same at both ends
    uint32_t acquisitions = 0;
};

struct Registered : Memory {
    StackId stack;
};

// The arrays that one query returns. They have to outlast it.
struct Answer {
    std::vector<CommMem> memories;
    std::vector<char *> tags;
};

std::deque<OpenChannel> channels;
std::deque<Registered> registered;
std::deque<Answer> answers;
uint32_t acquireCalls = 0;
// The bytes that the next acquisition sends.
std::vector<uint64_t> exchangeInfo;
// By peer, each channel as it was at the acquisitions whose exchange info has not been taken.
std::map<uint32_t, std::vector<OpenChannel>> unreadExchanges;

OpenChannel &Find(const char *call, ChannelHandle handle) {
    NeedHandle(call, "channel", handle, handle - FIRST_CHANNEL < channels.size());
    return channels[handle - FIRST_CHANNEL];
}

// What the descriptor lacks, or null.
const char *Lack(const HcclChannelDesc &desc) {
    if (!HasHeader(desc)) {
        return "that missed HcclChannelDescInit";
    }
    if (desc.channelProtocol == COMM_PROTOCOL_RESERVED) {
        return "with no channelProtocol";
    }
    if (Is950() && !(PortOf(desc.localEndpoint) && PortOf(desc.remoteEndpoint))) {
        return "without both endpoints of a link, which Ascend 950 needs";
    }
    return nullptr;
}

std::pair<Port, Port> EndsOf(const HcclChannelDesc &desc) {
    NeedRank("HcclChannelAcquire", desc.remoteRank);
    if (desc.remoteRank == myRank) {
        Misuse("HcclChannelAcquire asks for a channel from a rank to itself");
    }
    const auto local = PortOf(desc.localEndpoint), remote = PortOf(desc.remoteEndpoint);
    if (!local || !remote) {
        return NearestLink(desc.remoteRank);
    }
    if (local->rank != myRank || remote->rank != desc.remoteRank || local->layer != remote->layer) {
        Misuse(
            Format("HcclChannelAcquire asks for a channel to rank %u, with the local endpoint of rank %u on layer "
                   "%u and the remote endpoint of rank %u on layer %u",
                   desc.remoteRank, local->rank, local->layer, remote->rank, remote->layer));
    }
    return {*local, *remote};
}

std::string LinkName(CommEngine engine, Port local, Port remote) {
    const char *name = engine == COMM_ENGINE_CCU   ? "CCU"
                       : engine == COMM_ENGINE_CPU ? "CPU"
                       : engine == COMM_ENGINE_AIV ? "AIV"
                                                   : "AICPU";
    const auto [low, high] = local.rank < remote.rank ? std::pair(local, remote) : std::pair(remote, local);
    std::string link = Format("%s, layer %u", name, local.layer);
    if (job.machine.dies != "by-layer") {
        link += Format(", dies %u-%u", low.die, high.die);
    }
    if (local.layer == 0 && local.number != MESH_PORT) {
        link += local.number == ALL_CLOS_PORTS ? ", Clos" : Format(", Clos ports %u-%u", low.number, high.number);
    }
    return link;
}

OpenChannel &FindOrOpen(const Channel &wanted, const std::string &key) {
    for (OpenChannel &channel : channels) {
        if (channel.peer == wanted.peer && channel.key == key) {
            return channel;
        }
    }
    channels.push_back({wanted, key});
    channels.back().id = channels.size() - 1;
    return channels.back();
}

void Announce(const OpenChannel &channel, const HcclChannelDesc &desc) {
    Record record("ChannelAcquired");
    record.Add("channel", channel.id).Add("peer", channel.peer).Add("notifies", channel.notifies);
    record.Add("acquire_call", acquireCalls).List("exchange_info", exchangeInfo).Text("key", channel.key).Send();
    for (uint32_t at = 0; at < desc.memHandleNum; at++) {
        NeedPointer("HcclChannelAcquire", "memHandles", desc.memHandles);
        const HcclMemHandle handle = desc.memHandles[at];
        const auto memory =
            std::find_if(registered.begin(), registered.end(), [&](auto &known) { return &known == handle; });
        NeedHandle("HcclChannelAcquire", "memory", handle, memory != registered.end());
        Record offer("MemoryOffered", memory->stack);
        offer.Add("channel", channel.id).Add("address", memory->address).Add("size", memory->bytes);
        offer.Text("tag", memory->tag).Send();
    }
}

// Ranks run one after another. If the peer has not got this far yet, this rank stops, and is run again later.
const Offer &PeersOffer(const OpenChannel &channel) {
    const Offer *latest = nullptr;
    for (const Offer &offer : job.ranks[channel.peer].offers) {
        if (offer.peer == myRank && offer.channel == channel.key && offer.acquisition <= channel.acquisitions) {
            latest = &offer;
        }
    }
    if (latest == nullptr || (latest->acquisition < channel.acquisitions && !job.offersAreSettled)) {
        Record("Stall").Send();
        Finish();
    }
    return *latest;
}

}  // namespace

const Channel &hcclcheck::FindChannel(const char *call, ChannelHandle handle) { return Find(call, handle); }

HcclResult HcclCommMemReg(HcclComm comm, const char *tag, const CommMem *memory, HcclMemHandle *handle) {
    NeedComm(__func__, comm);
    NeedPointer(__func__, "tag", tag);
    if (std::any_of(registered.begin(), registered.end(), [tag](const Memory &known) { return known.tag == tag; })) {
        return Refuse(HCCL_E_PARA, Format("HcclCommMemReg gets the tag '%s' a second time", tag));
    }
    registered.push_back({{tag, reinterpret_cast<uint64_t>(memory->addr), memory->size}, Here()});
    *handle = &registered.back();
    return HCCL_SUCCESS;
}

HcclResult HcclChannelDescInit(HcclChannelDesc *descs, uint32_t n) {
    if (descs == nullptr) {
        return RefuseNull(__func__);
    }
    for (HcclChannelDesc *desc = descs; desc < descs + n; desc++) {
        FillWithHeader(*desc, 0xFF);
        desc->notifyNum = 0;
        desc->memHandles = nullptr;
        desc->memHandleNum = 0;
    }
    return HCCL_SUCCESS;
}

HcclResult HcclChannelAcquire(HcclComm comm, CommEngine given, const HcclChannelDesc *descs, uint32_t n,
                              ChannelHandle *handles) {
    NeedComm(__func__, comm);
    if (n == 0) {
        return Reject(HCCL_E_PARA, "HcclChannelAcquire asks for 0 channels");
    }
    for (uint32_t at = 0; at < n; at++) {
        if (const char *lack = Lack(descs[at])) {
            return Reject(HCCL_E_PARA, Format("HcclChannelAcquire gets a descriptor %s", lack));
        }
    }
    const CommEngine engine = BaseEngine(__func__, given);
    std::map<std::pair<uint32_t, std::string>, uint32_t> repeats;
    for (uint32_t at = 0; at < n; at++) {
        const HcclChannelDesc &desc = descs[at];
        const auto [local, remote] = EndsOf(desc);
        std::string key = LinkName(engine, local, remote);
        if (const uint32_t repeat = repeats[{remote.rank, key}]++) {
            key += Format(", number %u", repeat + 1);
        }
        const uint32_t notifies = engine == COMM_ENGINE_CCU ? CCU_NOTIFIES : desc.notifyNum;
        OpenChannel &channel = FindOrOpen({0, engine, remote.rank, local.die, notifies}, key);
        channel.acquisitions++;
        Announce(channel, desc);
        unreadExchanges[channel.peer].push_back(channel);
        handles[at] = FIRST_CHANNEL + channel.id;
    }
    acquireCalls++;
    exchangeInfo.clear();
    return HCCL_SUCCESS;
}

HcclResult HcclChannelGetHcclBuffer(HcclComm comm, ChannelHandle channel, void **addr, uint64_t *bytes) {
    NeedComm(__func__, comm);
    *addr = reinterpret_cast<void *>(job.ranks[Find(__func__, channel).peer].ccl);
    *bytes = job.cclBytes;
    return HCCL_SUCCESS;
}

HcclResult HcclChannelGetRemoteMems(HcclComm comm, ChannelHandle handle, uint32_t *n, CommMem **memories,
                                    char ***tags) {
    NeedComm(__func__, comm);
    const OpenChannel &channel = Find(__func__, handle);
    Answer &answer = answers.emplace_back();
    const auto add = [&answer](const char *tag, uint64_t address, uint64_t bytes) {
        answer.memories.push_back({COMM_MEM_TYPE_DEVICE, reinterpret_cast<void *>(address), bytes});
        answer.tags.push_back(const_cast<char *>(tag));
    };
    add("HcclBuffer", job.ranks[channel.peer].ccl, job.cclBytes);
    for (const Memory &memory : PeersOffer(channel).memories) {
        add(memory.tag.c_str(), memory.address, memory.bytes);
    }
    *n = answer.memories.size();
    *memories = answer.memories.data();
    *tags = answer.tags.data();
    return HCCL_SUCCESS;
}

// No header declares it. The library exports it, and operators declare it themselves.
extern "C" HcommResult HcommChannelGetNotifyNum(ChannelHandle channel, uint32_t *n) {
    if (n == nullptr) {
        return RefuseNull(__func__);
    }
    const Channel &open = Find(__func__, channel);
    *n = open.engine == COMM_ENGINE_CCU ? TODAYS_CCU_NOTIFIES : open.notifies;
    return 0;
}

HcclResult HcclCommAddExchangeInfo(HcclComm comm, const void *data, uint32_t bytes) {
    NeedComm(__func__, comm);
    NeedPointer(__func__, "data", data);
    if (bytes == 0 || bytes > MOST_EXCHANGE_BYTES) {
        return Reject(HCCL_E_PARA, Format("%s gets %u bytes, and takes 1 to %u", __func__, bytes, MOST_EXCHANGE_BYTES));
    }
    const auto *start = static_cast<const uint8_t *>(data);
    exchangeInfo.assign(start, start + bytes);
    return HCCL_SUCCESS;
}

HcclResult HcclCommResetExchangeInfo(HcclComm comm) {
    NeedComm(__func__, comm);
    exchangeInfo.clear();
    return HCCL_SUCCESS;
}

HcclResult HcclCommGetExchangeInfo(HcclComm comm, uint32_t peer, uint32_t bytes, void *data, uint32_t *actualBytes) {
    NeedComm(__func__, comm);
    NeedRank(__func__, peer);
    std::vector<uint64_t> sent;
    std::vector<OpenChannel> &unread = unreadExchanges[peer];
    for (auto channel = unread.rbegin(); channel != unread.rend() && sent.empty(); ++channel) {
        if (const Offer &offer = PeersOffer(*channel); offer.acquisition == channel->acquisitions) {
            sent = offer.exchangeInfo;
        }
    }
    if (!sent.empty() && bytes != sent.size()) {
        return Reject(HCCL_E_PARA,
                      Format("%s asks for %u bytes, but rank %u sent %zu", __func__, bytes, peer, sent.size()));
    }
    std::copy(sent.begin(), sent.end(), static_cast<uint8_t *>(data));
    *actualBytes = sent.size();
    unread.clear();
    return HCCL_SUCCESS;
}
