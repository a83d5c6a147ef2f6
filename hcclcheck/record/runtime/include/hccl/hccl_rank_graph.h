// Layers, links and endpoints. A returned array belongs to the library, and the next query of its kind refills it.
#pragma once

#include <arpa/inet.h>

#include "../securec.h"
#include "hccl_res.h"

using EndpointAttrBwCoeff = uint32_t;
using EndpointAttrDieId = uint32_t;
using EndpointAttrLocation = uint32_t;

enum EndpointAttr {
    ENDPOINT_ATTR_INVALID = -1,
    ENDPOINT_ATTR_BW_COEFF,
    ENDPOINT_ATTR_DIE_ID,
    ENDPOINT_ATTR_LOCATION,
};

enum CommTopo {
    COMM_TOPO_RESERVED = -1,
    COMM_TOPO_CLOS,
    COMM_TOPO_1DMESH,
    COMM_TOPO_910_93,
    COMM_TOPO_310P,
    COMM_TOPO_A2AXSERVER,
    COMM_TOPO_CUSTOM,
};

enum HcclHeterogMode {
    HCCL_HETEROG_MODE_INVALID = -1,
    HCCL_HETEROG_MODE_HOMOGENEOUS,
    HCCL_HETEROG_MODE_MIX_A2_A3,
};

struct CommLink {
    CommAbiHeader header;
    EndpointDesc srcEndpointDesc, dstEndpointDesc;
    union {
        uint8_t raws[128];
        struct {
            CommProtocol linkProtocol;
            uint8_t hop;
        };
    } linkAttr;
};

extern "C" {
HcclResult CommLinkInit(CommLink *links, uint32_t n);
HcclResult HcclGetHeterogMode(HcclComm comm, HcclHeterogMode *mode);

HcclResult HcclRankGraphGetLayers(HcclComm comm, uint32_t **layers, uint32_t *n);
HcclResult HcclRankGraphGetRanksByLayer(HcclComm comm, uint32_t layer, uint32_t **ranks, uint32_t *n);
HcclResult HcclRankGraphGetRankSizeByLayer(HcclComm comm, uint32_t layer, uint32_t *n);
HcclResult HcclRankGraphGetInstSizeListByLayer(HcclComm comm, uint32_t layer, uint32_t **sizes, uint32_t *n);
HcclResult HcclRankGraphGetTopoTypeByLayer(HcclComm comm, uint32_t layer, CommTopo *type);
HcclResult HcclRankGraphGetLinks(HcclComm comm, uint32_t layer, uint32_t src, uint32_t dst, CommLink **links,
                                 uint32_t *n);
HcclResult HcclRankGraphGetEndpointInfo(HcclComm comm, uint32_t rank, const EndpointDesc *endpoint,
                                        EndpointAttr attribute, uint32_t bytes, void *value);

HcclResult HcclRankGraphGetTopoInstsByLayer(HcclComm comm, uint32_t layer, uint32_t **ids, uint32_t *n);
HcclResult HcclRankGraphGetTopoType(HcclComm comm, uint32_t layer, uint32_t id, CommTopo *type);
HcclResult HcclRankGraphGetRanksByTopoInst(HcclComm comm, uint32_t layer, uint32_t id, uint32_t **ranks, uint32_t *n);
HcclResult HcclRankGraphGetEndpointNum(HcclComm comm, uint32_t layer, uint32_t id, uint32_t *n);
HcclResult HcclRankGraphGetEndpointDesc(HcclComm comm, uint32_t layer, uint32_t id, uint32_t *n,
                                        EndpointDesc *endpoints);
}
