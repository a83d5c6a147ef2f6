#include "probe.h"

// Prints what rank 0 sees: for each layer its networks, and its links to the last rank as die/protocol/port.
SCENE(fabric) {
    uint32_t *list, layers, networks, n;
    HcclRankGraphGetLayers(call.comm, &list, &layers);
    for (uint32_t layer = 0; layer < layers && call.rank == 0; layer++) {
        printf("%s", layer == 0 ? "" : " |");
        HcclRankGraphGetTopoInstsByLayer(call.comm, layer, &list, &networks);
        for (uint32_t id = 0; id < networks; id++) {
            CommTopo type;
            HcclRankGraphGetTopoType(call.comm, layer, id, &type);
            HcclRankGraphGetRanksByTopoInst(call.comm, layer, id, &list, &n);
            printf(" %s%u", type == COMM_TOPO_CLOS ? "clos" : "mesh", n);
        }
        CommLink *links;
        HcclRankGraphGetLinks(call.comm, layer, 0, call.ranks - 1, &links, &n);
        for (uint32_t at = 0, die; at < n && at < 2; at++) {
            const EndpointDesc &near = links[at].srcEndpointDesc;
            HcclRankGraphGetEndpointInfo(call.comm, 0, &near, ENDPOINT_ATTR_DIE_ID, sizeof(die), &die);
            printf(" %u/%d/%u", die, near.protocol, near.commAddr.eid[5]);
        }
        printf(n > 2 ? " of %u" : "", n);
    }
    printf("\n");
    result = HCCL_E_NOT_SUPPORT;
}
