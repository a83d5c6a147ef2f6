// The simulated machine: which ranks are linked on each layer, and how. record/settings.py names its shapes.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "resources.h"

namespace hcclcheck {

// Port::number. A rank reaches a Clos network through all its ports at once, or on UBX through a single one.
constexpr uint32_t MESH_PORT = 0, ALL_CLOS_PORTS = 127;

using Ranks = std::vector<uint32_t>;
using Links = std::vector<std::pair<Port, Port>>;

uint32_t LayerCount();
// The ranks that a layer joins with this one.
Ranks Group(uint32_t layer, uint32_t member);
// The networks that each rank is part of on a layer: a mesh, a Clos network, or both.
std::vector<CommTopo> NetworksOf(uint32_t layer);
Ranks RanksOfNetwork(uint32_t layer, CommTopo network, uint32_t member);
CommTopo NetworkOf(Port port);
Links LinksBetween(uint32_t layer, uint32_t src, uint32_t dst);
CommProtocol ProtocolOf(Port port);
uint32_t BandwidthOf(Port port);

}  // namespace hcclcheck
