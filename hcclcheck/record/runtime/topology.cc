// The queries about the machine's layers, links and endpoints.
#include <cstring>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "job.h"
#include "machine.h"
#include "sides.h"

using namespace hcclcheck;

namespace {

// An EID spells its port. Its last two bytes stay 0, as some operators guess the die from them.
enum EidByte { MARK, RANK_HIGH, RANK_LOW, LAYER, DIE, PORT_NUMBER };
constexpr uint8_t OUR_MARK = 0xCC;
constexpr uint32_t NOT_FILLED_IN = 0xFFFFFFFF;
// The attribute counts otherwise than EndpointLocType.
constexpr uint32_t LOCATION_OF_DEVICE = 1;
constexpr size_t MOST_LINKS = 18;

using Numbers = std::vector<uint32_t>;

// Operators probe for layers, so asking for one that is not there is no misuse.
bool HasLayer(const char *call, HcclComm comm, uint32_t layer) {
    NeedComm(call, comm);
    return layer < LayerCount();
}

Numbers UpTo(size_t count) {
    Numbers numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

// Where a layer has one network, any id names it.
CommTopo NetworkById(uint32_t layer, uint32_t id) {
    const std::vector<CommTopo> networks = NetworksOf(layer);
    return networks[std::min<size_t>(id, networks.size() - 1)];
}

EndpointDesc Endpoint(Port port) {
    EndpointDesc endpoint;
    memset(&endpoint, 0, sizeof(endpoint));
    endpoint.protocol = ProtocolOf(port);
    endpoint.commAddr.type = Is950() ? COMM_ADDR_TYPE_IP_V6 : COMM_ADDR_TYPE_EID;
    uint8_t *eid = endpoint.commAddr.eid;
    eid[MARK] = OUR_MARK;
    eid[RANK_HIGH] = port.rank >> 8;
    eid[RANK_LOW] = port.rank;
    eid[LAYER] = port.layer;
    eid[DIE] = port.die;
    eid[PORT_NUMBER] = port.number;
    const Rank &rank = job.ranks[port.rank];
    endpoint.loc.locType = ENDPOINT_LOC_TYPE_DEVICE;
    endpoint.loc.device = {rank.device, port.rank, rank.server, rank.pod};
    if (Is950()) {
        endpoint.loc.device = {rank.device, NOT_FILLED_IN, NOT_FILLED_IN, NOT_FILLED_IN};
    }
    return endpoint;
}

// A vector core needs the peer's memory to be mapped. That is UB_MEM, a second protocol on each link of UB_CTP.
bool MayUseCores() { return !job.vectorLibrary.empty() && (job.machine.engine.empty() || job.machine.engine == "AIV"); }

std::vector<EndpointDesc> MyEndpoints(uint32_t layer, uint32_t id) {
    const CommTopo network = NetworkById(layer, id);
    std::set<std::pair<uint32_t, uint32_t>> ports;
    for (const uint32_t peer : Group(layer, myRank)) {
        for (const auto &[port, remote] : LinksBetween(layer, myRank, peer)) {
            if (NetworkOf(port) == network) {
                // The port that stands for all comes first.
                ports.emplace(port.die, ALL_CLOS_PORTS - port.number);
            }
        }
    }
    std::vector<EndpointDesc> endpoints;
    for (const auto &[die, fromLast] : ports) {
        endpoints.push_back(Endpoint({myRank, layer, die, ALL_CLOS_PORTS - fromLast}));
    }
    for (EndpointDesc endpoint : MayUseCores() ? endpoints : std::vector<EndpointDesc>()) {
        if (endpoint.protocol == COMM_PROTOCOL_UB_CTP) {
            endpoint.protocol = COMM_PROTOCOL_UB_MEM;
            endpoints.push_back(endpoint);
        }
    }
    return endpoints;
}

CommTopo TypeOfLayer(uint32_t layer) { return layer == 0 && Is950() ? COMM_TOPO_CUSTOM : NetworkById(layer, 0); }

// Each query has one array, which the next query of that kind refills. It never moves, so each run is the same.
template <typename Item>
HcclResult Give(const char *call, const std::vector<Item> &items, Item **array, uint32_t *n) {
    static std::map<std::string, std::vector<Item>> arrays;
    std::vector<Item> &given = arrays[call];
    // Past the end lies no valid item. A zero there would pass for layer 0 or rank 0.
    Item junk;
    std::memset(static_cast<void *>(&junk), UNSET_BYTE, sizeof(junk));
    given.resize(std::max({given.size(), items.size(), job.ranks.size(), MOST_LINKS}), junk);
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
    if (eid[MARK] != OUR_MARK || eid[LAYER] > 2) {
        return std::nullopt;
    }
    return Port{static_cast<uint32_t>(eid[RANK_HIGH] << 8 | eid[RANK_LOW]), eid[LAYER], eid[DIE], eid[PORT_NUMBER]};
}

}  // namespace hcclcheck

HcommResult EndpointDescInit(EndpointDesc *endpoints, uint32_t n) {
    if (endpoints == nullptr) {
        return RefuseNull(__func__);
    }
    memset(endpoints, 0xFF, n * sizeof(*endpoints));
    return 0;
}

HcclResult CommLinkInit(CommLink *links, uint32_t n) { return InitAll(__func__, links, n, 0xFF); }

HcclResult HcclRankGraphGetLayers(HcclComm comm, uint32_t **layers, uint32_t *n) {
    NeedComm(__func__, comm);
    return Give(__func__, UpTo(LayerCount()), layers, n);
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
        return Refuse(
            HCCL_E_PARA,
            Format("HcclRankGraphGetLinks asks for links from rank %u to itself, so it returns HCCL_E_PARA", src));
    }
    std::vector<CommLink> answer;
    for (const auto &[from, to] : LinksBetween(layer, src, dst)) {
        CommLink &link = answer.emplace_back();
        FillWithHeader(link, 0);
        link.srcEndpointDesc = Endpoint(from);
        link.dstEndpointDesc = Endpoint(to);
        link.linkAttr.linkProtocol = ProtocolOf(from);
        link.linkAttr.hop = layer + 1;
    }
    for (CommLink link : MayUseCores() ? answer : std::vector<CommLink>()) {
        if (link.linkAttr.linkProtocol == COMM_PROTOCOL_UB_CTP) {
            link.srcEndpointDesc.protocol = link.dstEndpointDesc.protocol = COMM_PROTOCOL_UB_MEM;
            link.linkAttr.linkProtocol = COMM_PROTOCOL_UB_MEM;
            answer.push_back(link);
        }
    }
    return Give(__func__, answer, links, n);
}

HcclResult HcclRankGraphGetEndpointInfo(HcclComm comm, uint32_t rank, const EndpointDesc *endpoint,
                                        EndpointAttr attribute, uint32_t bytes, void *value) {
    NeedComm(__func__, comm);
    NeedRank(__func__, rank);
    const auto port = PortOf(*endpoint);
    if (!port || bytes != sizeof(uint32_t)) {
        return Refuse(HCCL_E_PARA, "HcclRankGraphGetEndpointInfo needs an endpoint of a link, and room for a uint32_t");
    }
    if (port->rank != rank) {
        return Refuse(HCCL_E_NOT_FOUND,
                      Format("%s gets rank %u with an endpoint of rank %u, so it returns HCCL_E_NOT_FOUND", __func__,
                             rank, port->rank));
    }
    auto &answer = *static_cast<uint32_t *>(value);
    switch (attribute) {
        case ENDPOINT_ATTR_DIE_ID:
            answer = port->die;
            return HCCL_SUCCESS;
        case ENDPOINT_ATTR_BW_COEFF:
            answer = BandwidthOf(*port);
            return HCCL_SUCCESS;
        case ENDPOINT_ATTR_LOCATION:
            answer = LOCATION_OF_DEVICE;
            return HCCL_SUCCESS;
        default:
            Misuse(Format("HcclRankGraphGetEndpointInfo gets %d, which is no attribute", attribute));
    }
}

HcclResult HcclRankGraphGetTopoInstsByLayer(HcclComm comm, uint32_t layer, uint32_t **ids, uint32_t *n) {
    return HasLayer(__func__, comm, layer) ? Give(__func__, UpTo(NetworksOf(layer).size()), ids, n) : HCCL_E_PARA;
}

HcclResult HcclRankGraphGetTopoType(HcclComm comm, uint32_t layer, uint32_t id, CommTopo *type) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    *type = NetworkById(layer, id);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetRanksByTopoInst(HcclComm comm, uint32_t layer, uint32_t id, uint32_t **ranks, uint32_t *n) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    return Give(__func__, RanksOfNetwork(layer, NetworkById(layer, id), myRank), ranks, n);
}

HcclResult HcclRankGraphGetEndpointNum(HcclComm comm, uint32_t layer, uint32_t id, uint32_t *n) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    *n = MyEndpoints(layer, id).size();
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetEndpointDesc(HcclComm comm, uint32_t layer, uint32_t id, uint32_t *n,
                                        EndpointDesc *endpoints) {
    if (!HasLayer(__func__, comm, layer)) {
        return HCCL_E_PARA;
    }
    const std::vector<EndpointDesc> mine = MyEndpoints(layer, id);
    if (*n < mine.size()) {
        return Refuse(HCCL_E_PARA,
                      Format("HcclRankGraphGetEndpointDesc gets room for %u of %zu endpoints", *n, mine.size()));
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
