#include <hccl/hccl_rank_graph.h>

#include "smoke.h"

// Tasks: none
SCENE(layers) {
    uint32_t n, *numbers;
    CommTopo type;
    assert(HcclRankGraphGetLayers(call.comm, &numbers, &n) == 0 && n == 1 && numbers[0] == 0);
    // What lies past the end must not pass for a layer.
    assert(numbers[1] > 2);
    assert(HcclRankGraphGetRanksByLayer(call.comm, 0, &numbers, &n) == 0 && n == 2 && numbers[1] == 1);
    assert(HcclRankGraphGetInstSizeListByLayer(call.comm, 0, &numbers, &n) == 0 && n == 1 && numbers[0] == 2);
    assert(HcclRankGraphGetRankSizeByLayer(call.comm, 0, &n) == 0 && n == 2);
    assert(HcclRankGraphGetTopoInstsByLayer(call.comm, 0, &numbers, &n) == 0 && n == 1 && numbers[0] == 0);
    assert(HcclRankGraphGetRanksByTopoInst(call.comm, 0, 0, &numbers, &n) == 0 && n == 2 && numbers[1] == 1);
    assert(HcclRankGraphGetTopoType(call.comm, 0, 0, &type) == 0 && type == COMM_TOPO_1DMESH);
    assert(HcclRankGraphGetTopoTypeByLayer(call.comm, 0, &type) == 0 && type == COMM_TOPO_CUSTOM);
    HcclHeterogMode mode;
    assert(HcclGetHeterogMode(call.comm, &mode) == 0 && mode == HCCL_HETEROG_MODE_HOMOGENEOUS);
}

// Tasks: none
SCENE(links) {
    uint32_t n, die;
    CommLink blank, *links;
    EndpointDesc endpoint;
    assert(CommLinkInit(&blank, 1) == 0 && blank.header.size == sizeof(blank));
    assert(EndpointDescInit(&endpoint, 1) == 0 && endpoint.commAddr.eid[0] == 0xFF);
    assert(HcclRankGraphGetLinks(call.comm, 0, call.rank, call.rank ^ 1, &links, &n) == 0 && n == 1);
    assert(HcclRankGraphGetEndpointNum(call.comm, 0, 0, &n) == 0 && n == 1);
    OK(HcclRankGraphGetEndpointDesc(call.comm, 0, 0, &n, &endpoint));
    OK(memcmp(endpoint.commAddr.eid, links[0].srcEndpointDesc.commAddr.eid, COMM_ADDR_EID_LEN));
    OK(HcclRankGraphGetEndpointInfo(call.comm, call.rank, &endpoint, ENDPOINT_ATTR_DIE_ID, sizeof(die), &die));
    assert(die == 1);
    assert(HcclRankGraphGetEndpointInfo(call.comm, call.rank ^ 1, &endpoint, ENDPOINT_ATTR_DIE_ID, 4, &die) ==
           HCCL_E_NOT_FOUND);
    assert(endpoint.loc.device.devPhyId == call.rank && endpoint.loc.device.serverIdx == UINT32_MAX);
    CommLink *back;
    assert(HcclRankGraphGetLinks(call.comm, 1, 0, 1, &back, &n) == HCCL_E_PARA);
    assert(HcclRankGraphGetLinks(call.comm, 0, 1, 1, &back, &n) == HCCL_E_PARA);
    OK(HcclRankGraphGetLinks(call.comm, 0, call.rank ^ 1, call.rank, &back, &n));
    assert(links->dstEndpointDesc.loc.device.devPhyId == call.rank);
}
