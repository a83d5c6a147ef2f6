// Layers, links and endpoints. The arrays that these calls return belong to the library.
#pragma once

#include "types.h"

extern "C" {
HcommResult EndpointDescInit(EndpointDesc *endpoints, uint32_t n);
HcclResult CommLinkInit(CommLink *links, uint32_t n);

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
