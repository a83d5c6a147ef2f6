#include "machine.h"

#include "job.h"

namespace hcclcheck {
namespace {

// So many devices share a board of UBX, or a half of a server.
constexpr uint32_t BOARD_DEVICES = 4;
constexpr uint32_t CLOS_PORTS = 4;

bool Is(const char *fabric) { return job.machine.fabric == fabric; }

bool HasBoards() { return Is("ubx") || Is("pcie"); }

bool ShareServer(uint32_t one, uint32_t other) { return job.ranks[one].server == job.ranks[other].server; }

bool ShareBoard(uint32_t one, uint32_t other) {
    return ShareServer(one, other) && job.ranks[one].device / BOARD_DEVICES == job.ranks[other].device / BOARD_DEVICES;
}

bool SharePod(uint32_t one, uint32_t other) { return job.ranks[one].pod == job.ranks[other].pod; }

bool ShareLayer(uint32_t layer, uint32_t one, uint32_t other) {
    return layer == 0 ? ShareServer(one, other) : layer == LayerCount() - 1 || SharePod(one, other);
}

uint32_t MeshDie(uint32_t rank, uint32_t peer) {
    if (job.machine.dies == "mixed") {
        const uint32_t place = peer - Group(0, peer).front();
        return rank < peer ? place % 2 : 1 - place % 2;
    }
    return job.machine.dies == "halves" && !ShareBoard(rank, peer) ? 0 : 1;
}

void AddClosLinks(Links &links, uint32_t layer, uint32_t src, uint32_t dst) {
    const auto add = [&](uint32_t die, uint32_t from, uint32_t to) {
        links.push_back({{src, layer, die, from}, {dst, layer, die, to}});
    };
    // Within a server they are on the die of the mesh, so that one kernel can reach all peers there.
    const uint32_t die = layer == 0 ? 1 : 0;
    add(die, ALL_CLOS_PORTS, ALL_CLOS_PORTS);
    if (layer > 0 && job.machine.dies != "by-layer") {
        add(1, ALL_CLOS_PORTS, ALL_CLOS_PORTS);
    }
    if (layer == 0 && Is("ubx")) {
        for (uint32_t from = 1; from <= CLOS_PORTS; from++) {
            for (uint32_t to = 1; to <= CLOS_PORTS; to++) {
                add(die, from, to);
            }
        }
    }
}

}  // namespace

uint32_t LayerCount() {
    const uint32_t last = job.ranks.size() - 1;
    if ((Is("pods") || Is("uboe")) && !SharePod(0, last)) {
        return 3;
    }
    return ShareServer(0, last) && !Is("uplink") ? 1 : 2;
}

Ranks Group(uint32_t layer, uint32_t member) {
    Ranks ranks;
    for (uint32_t rank = 0; rank < job.ranks.size(); rank++) {
        if (ShareLayer(layer, rank, member)) {
            ranks.push_back(rank);
        }
    }
    return ranks;
}

std::vector<CommTopo> NetworksOf(uint32_t layer) {
    if (layer > 0 || Is("clos")) {
        return {COMM_TOPO_CLOS};
    }
    return HasBoards() ? std::vector{COMM_TOPO_1DMESH, COMM_TOPO_CLOS} : std::vector{COMM_TOPO_1DMESH};
}

Ranks RanksOfNetwork(uint32_t layer, CommTopo network, uint32_t member) {
    Ranks ranks = Group(layer, member);
    if (network == COMM_TOPO_1DMESH && HasBoards()) {
        const auto isApart = [member](uint32_t rank) { return !ShareBoard(rank, member); };
        ranks.erase(std::remove_if(ranks.begin(), ranks.end(), isApart), ranks.end());
    }
    return ranks;
}

CommTopo NetworkOf(Port port) { return port.number == MESH_PORT ? COMM_TOPO_1DMESH : COMM_TOPO_CLOS; }

Links LinksBetween(uint32_t layer, uint32_t src, uint32_t dst) {
    Links links;
    if (src == dst || layer >= LayerCount() || !ShareLayer(layer, src, dst)) {
        return links;
    }
    if (layer > 0 && !Is950() && ShareServer(src, dst)) {
        return links;
    }
    for (const CommTopo network : NetworksOf(layer)) {
        if (network == COMM_TOPO_CLOS) {
            AddClosLinks(links, layer, src, dst);
        } else if (!HasBoards() || ShareBoard(src, dst)) {
            links.push_back({{src, 0, MeshDie(src, dst), MESH_PORT}, {dst, 0, MeshDie(dst, src), MESH_PORT}});
        }
    }
    return links;
}

CommProtocol ProtocolOf(Port port) {
    if (port.layer == 0 && port.number != MESH_PORT && Is("pcie")) {
        return COMM_PROTOCOL_PCIE;
    }
    if (port.layer == 2 && Is("uboe")) {
        return COMM_PROTOCOL_UBOE;
    }
    return Is950() ? COMM_PROTOCOL_UB_CTP : port.layer == 0 ? COMM_PROTOCOL_HCCS : COMM_PROTOCOL_ROCE;
}

// No figure is known for a machine with UBOE. HCCL's own tests give all its links the same.
uint32_t BandwidthOf(Port port) { return port.number == ALL_CLOS_PORTS && !Is("uboe") ? CLOS_PORTS : 1; }

std::pair<Port, Port> NearestLink(uint32_t peer) {
    uint32_t layer = 0;
    while (!ShareLayer(layer, myRank, peer)) {
        layer++;
    }
    return LinksBetween(layer, myRank, peer).front();
}

}  // namespace hcclcheck
