// A peer's address in a symmetric window.
#pragma once

#include <arpa/inet.h>

#include "../acl/acl_rt.h"
#include "../securec.h"
#include "hccl_types.h"

extern "C" {
HcclResult HcclSymWinGetPeerPointer(HcclCommSymWindow window, size_t offset, uint32_t peer, void **addr);
}
