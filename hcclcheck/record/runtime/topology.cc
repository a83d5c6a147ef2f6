// The simulated machine: a full mesh in each server on layer 0, and a Clos network on layer 1.
#include <map>
#include <vector>

#include "job.h"
#include "resources.h"

using namespace hcclcheck;

namespace {

// An EID spells its port. Its last two bytes stay 0, as some operators guess the die from them.
enum EidByte { MARK, RANK_HIGH, RANK_LOW, LAYER, DIE };
constexpr uint8_t OUR_MARK = 0xCC;
constexpr uint32_t BANDWIDTH_OF_LAYER[] = {1, 4};
constexpr uint32_t NOT_FILLED_IN = 0xFFFFFFFF;
// The attribute counts otherwise than EndpointLocType.
constexpr uint32_t LOCATION_OF_DEVICE = 1;
constexpr size_t MOST_LINKS = 16;

using Numbers = std::vector<uint32_t>;
using Links = std::vector<std::pair<Port, Port>>;

bool ShareServer(uint32_t one, uint32_t other) { return job.ranks[one].server == job.ranks[other].server; }

uint32_t LayerCount() { return ShareServer(0, job.ranks.size() - 1) ? 1 : 2; }

// Operators probe for layers, so asking for one that is not there is no misuse.
bool HasLayer(const char *call, HcclComm comm, uint32_t layer) {
    NeedComm(call, comm);
    return layer < LayerCount();
}

Numbers Group(uint32_t layer, uint32_t member) {
    Numbers ranks;
    for (uint32_t rank = 0; rank < job.ranks.size(); rank++) {
        if (layer == 1 || ShareServer(rank, member)) {
            ranks.push_back(rank);
        }
    }
    return ranks;
}

uint32_t MeshDie(uint32_t rank, uint32_t peer) {
    const uint32_t place = peer - Group(0, peer).front();
    return !job.mixedDies ? 1 : rank < peer ? place % 2 : 1 - place % 2;
}

Links LinksBetween(uint32_t layer, uint32_t src, uint32_t dst) {
    const bool near = ShareServer(src, dst);
    if (src == dst || layer >= LayerCount() || (layer == 0 ? !near : near && !Is950())) {
        return {};
    }
    if (layer == 0) {
        return {{{src, 0, MeshDie(src, dst)}, {dst, 0, MeshDie(dst, src)}}};
    }
    Links links = {{{src, 1, 0}, {dst, 1, 0}}};
    if (job.mixedDies) {
        links.push_back({{src, 1, 1}, {dst, 1, 1}});
    }
    return links;
}

CommProtocol Protocol(uint32_t layer) {
    return Is950() ? COMM_PROTOCOL_UB_CTP : layer == 0 ? COMM_PROTOCOL_HCCS : COMM_PROTOCOL_ROCE;
}

EndpointDesc Endpoint(Port port) {
    EndpointDesc endpoint;
    memset(&endpoint, 0, sizeof(endpoint));
    endpoint.protocol = Protocol(port.layer);
    endpoint.commAddr.type = Is950() ? COMM_ADDR_TYPE_IP_V6 : COMM_ADDR_TYPE_EID;
    uint8_t *eid = endpoint.commAddr.eid;
    eid[MARK] = OUR_MARK;
    eid[RANK_HIGH] = port.rank >> 8;
    eid[RANK_LOW] = port.rank;
    eid[LAYER] = port.layer;
    eid[DIE] = port.die;
    const Rank &rank = job.ranks[port.rank];
    endpoint.loc.locType = ENDPOINT_LOC_TYPE_DEVICE;
    endpoint.loc.device = {rank.device, port.rank, rank.server, rank.pod};
    if (Is950()) {
        endpoint.loc.device = {rank.device, NOT_FILLED_IN, NOT_FILLED_IN, NOT_FILLED_IN};
    }
    return endpoint;
}

std::vector<EndpointDesc> MyEndpoints(uint32_t layer) {
    std::vector<EndpointDesc> endpoints;
    for (const uint32_t die : {0, 1}) {
        bool isUsed = false;
        for (uint32_t peer = 0; peer < job.ranks.size(); peer++) {
            for (const auto &link : LinksBetween(layer, myRank, peer)) {
                isUsed |= link.first.die == die;
            }
        }
        if (isUsed) {
            endpoints.push_back(Endpoint({myRank, layer, die}));
        }
    }
    return endpoints;
}

CommTopo TypeOfInstance(uint32_t layer) { return layer == 0 ? COMM_TOPO_1DMESH : COMM_TOPO_CLOS; }

CommTopo TypeOfLayer(uint32_t layer) { return layer == 0 && Is950() ? COMM_TOPO_CUSTOM : TypeOfInstance(layer); }

// Each query has one array, which the next query of that kind refills. It never moves, so each run is the same.
template <typename Item>
HcclResult Give(const char *call, const std::vector<Item> &items, Item **array, uint32_t *n) {
    static std::map<std::string, std::vector<Item>> arrays;
    std::vector<Item> &given = arrays[call];
    given.resize(std::max({given.size(), items.size(), job.ranks.size(), MOST_LINKS}));
    std::copy(items.begin(), items.end(), given.begin());
    *n = items.size();
    *array = given.data();
    return HCCL_SUCCESS;
}

}  // namespace

namespace hcclcheck {

bool Is950() { return job.soc == "Ascend950"; }

std::optional<Port> PortOf(const EndpointDesc &endpoint) {
    const uint8_t *eid = endpoint.commAddr.eid;
    if (eid[MARK] != OUR_MARK || eid[LAYER] > 1) {
        return std::nullopt;
    }
    return Port{static_cast<uint32_t>(eid[RANK_HIGH] << 8 | eid[RANK_LOW]), eid[LAYER], eid[DIE]};
}

std::pair<Port, Port> NearestLink(uint32_t peer) {
    return LinksBetween(ShareServer(myRank, peer) ? 0 : 1, myRank, peer).front();
}

}  // namespace hcclcheck

HcommResult EndpointDescInit(EndpointDesc *endpoints, uint32_t n) {
    if (endpoints == nullptr) {
        return RefuseNull(__func__);
    }
    memset(endpoints, 0xFF, n * sizeof(*endpoints));
    return 0;
}

HcclResult CommLinkInit(CommLink *links, uint32_t n) {
    if (links == nullptr) {
        return RefuseNull(__func__);
    }
    std::for_each(links, links + n, [](CommLink &link) { FillWithHeader(link, 0xFF); });
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetLayers(HcclComm comm, uint32_t **layers, uint32_t *n) {
    return Give(__func__, HasLayer(__func__, comm, 1) ? Numbers{0, 1} : Numbers{0}, layers, n);
}

HcclResult HcclRankGraphGetRanksByLayer(HcclComm comm, uint32_t layer, uint32_t **ranks, uint32_t *n) {
    return HasLayer(__func__, comm, layer) ? Give(__func__, Group(layer, myRank), ranks, n) : HCCL_E_PARA;
}

HcclResult HcclRankGraphGetRankSizeByLayer(HcclComm comm, uint32_t layer, uint32_t *n) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    *n = Group(layer, myRank).size();
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetInstSizeListByLayer(HcclComm comm, uint32_t layer, uint32_t **sizes, uint32_t *n) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    Numbers groupSizes;
    for (uint32_t first = 0; first < job.ranks.size(); first += groupSizes.back()) {
        groupSizes.push_back(Group(layer, first).size());
    }
    return Give(__func__, groupSizes, sizes, n);
}

HcclResult HcclRankGraphGetTopoTypeByLayer(HcclComm comm, uint32_t layer, CommTopo *type) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    *type = TypeOfLayer(layer);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetLinks(HcclComm comm, uint32_t layer, uint32_t src, uint32_t dst, CommLink **links,
                                 uint32_t *n) {
    if (!HasLayer(__func__, comm, layer) && Is950()) {
        return HCCL_E_PARA;
    }
    NeedRank(__func__, std::max(src, dst));
    if (src == dst && Is950()) {
        NoteRefusal(
            Format("HcclRankGraphGetLinks asks for links from rank %u to itself, so it returns HCCL_E_PARA", src));
        return HCCL_E_PARA;
    }
    std::vector<CommLink> answer;
    for (const auto &[from, to] : LinksBetween(layer, src, dst)) {
        CommLink &link = answer.emplace_back();
        FillWithHeader(link, 0);
        link.srcEndpointDesc = Endpoint(from);
        link.dstEndpointDesc = Endpoint(to);
        link.linkAttr.linkProtocol = Protocol(layer);
        link.linkAttr.hop = layer + 1;
    }
    return Give(__func__, answer, links, n);
}

HcclResult HcclRankGraphGetEndpointInfo(HcclComm comm, uint32_t rank, const EndpointDesc *endpoint,
                                        EndpointAttr attribute, uint32_t bytes, void *value) {
    NeedComm(__func__, comm);
    NeedRank(__func__, rank);
    const auto port = PortOf(*endpoint);
    if (!port || bytes != sizeof(uint32_t)) {
        NoteRefusal("HcclRankGraphGetEndpointInfo needs an endpoint of a link, and room for a uint32_t");
        return HCCL_E_PARA;
    }
    if (port->rank != rank) {
        NoteRefusal(Format("%s gets rank %u with an endpoint of rank %u, so it returns HCCL_E_NOT_FOUND", __func__,
                           rank, port->rank));
        return HCCL_E_NOT_FOUND;
    }
    auto &answer = *static_cast<uint32_t *>(value);
    switch (attribute) {
        case ENDPOINT_ATTR_DIE_ID:
            answer = port->die;
            return HCCL_SUCCESS;
        case ENDPOINT_ATTR_BW_COEFF:
            answer = BANDWIDTH_OF_LAYER[port->layer];
            return HCCL_SUCCESS;
        case ENDPOINT_ATTR_LOCATION:
            answer = LOCATION_OF_DEVICE;
            return HCCL_SUCCESS;
        default:
            Misuse(Format("HcclRankGraphGetEndpointInfo gets %d, which is no attribute", attribute));
    }
}

HcclResult HcclRankGraphGetTopoInstsByLayer(HcclComm comm, uint32_t layer, uint32_t **ids, uint32_t *n) {
    return HasLayer(__func__, comm, layer) ? Give(__func__, Numbers{0}, ids, n) : HCCL_E_PARA;
}

HcclResult HcclRankGraphGetTopoType(HcclComm comm, uint32_t layer, uint32_t, CommTopo *type) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    *type = TypeOfInstance(layer);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetRanksByTopoInst(HcclComm comm, uint32_t layer, uint32_t, uint32_t **ranks, uint32_t *n) {
    return HasLayer(__func__, comm, layer) ? Give(__func__, Group(layer, myRank), ranks, n) : HCCL_E_PARA;
}

HcclResult HcclRankGraphGetEndpointNum(HcclComm comm, uint32_t layer, uint32_t, uint32_t *n) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    *n = MyEndpoints(layer).size();
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetEndpointDesc(HcclComm comm, uint32_t layer, uint32_t, uint32_t *n, EndpointDesc *endpoints) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    const std::vector<EndpointDesc> mine = MyEndpoints(layer);
    if (*n < mine.size()) {
        NoteRefusal(Format("HcclRankGraphGetEndpointDesc gets room for %u of %zu endpoints", *n, mine.size()));
        return HCCL_E_PARA;
    }
    *n = mine.size();
    std::copy(mine.begin(), mine.end(), endpoints);
    return HCCL_SUCCESS;
}

HcclResult HcclGetHeterogMode(HcclComm comm, HcclHeterogMode *mode) {
    NeedComm(__func__, comm);
    *mode = HCCL_HETEROG_MODE_HOMOGENEOUS;
    return HCCL_SUCCESS;
}
