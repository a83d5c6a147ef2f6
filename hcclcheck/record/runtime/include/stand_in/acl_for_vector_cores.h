// What the host of an operator with AIV kernels takes for granted. The build includes it for such an operator.
#pragma once

#include "../acl/acl_rt.h"
#include "../hccl/hccl_comm.h"

using aclrtBinary = void *;

struct aclrtPlaceHolderInfo {
    uint32_t addrOffset, dataOffset;
};

extern "C" {
aclrtBinary aclrtCreateBinary(const void *data, size_t bytes);
aclError aclrtBinaryLoad(aclrtBinary binary, aclrtBinHandle *loaded);
aclError aclrtDestroyBinary(aclrtBinary binary);
}
