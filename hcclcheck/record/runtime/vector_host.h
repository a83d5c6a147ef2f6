// The host's side of AIV kernels. They run later, in a process for all ranks, so here they are only recorded.
#pragma once

#include <vector>

#include "resources.h"

namespace hcclcheck {

// Nothing is mapped there.
char *NewVectorContext(uint64_t bytes);
// Whether the address lies in an AIV context of any rank.
bool IsInVectorContext(const void *address);
// Whether a write of the host's to this address is for kernels to see.
bool IsForVectorCores(const void *address);
// `pattern` is in hex: all the bytes, or one that is repeated.
void RecordHostWrite(const char *call, const void *dst, uint64_t bytes, const std::string &pattern);
std::string Hex(const void *start, uint64_t bytes);

// One handle stands for all binaries of AIV kernels.
aclrtBinHandle LoadVectorBinary(const char *call);
bool IsVectorBinary(aclrtBinHandle binary);
aclrtFuncHandle FindVectorKernel(const char *name);
bool IsVectorKernel(aclrtFuncHandle function);
void LaunchVectorKernel(const char *call, aclrtFuncHandle function, uint32_t cores, aclrtStream stream,
                        const std::vector<char> &arguments);

// Runs the job's plan, in the place of a rank's calls.
void RunVectorCores();

}  // namespace hcclcheck
