// When AICPU kernels run. Here one runs inside its launch; on a device it runs when its stream gets to it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "resources.h"

namespace hcclcheck {

using Kernel = unsigned int (*)(void *);

void RunKernel(Kernel kernel, const std::vector<char> &arguments, const Thread &stream);
// The host has waited for this stream or thread, and so for the kernels on it.
void NoteHostWait(const Thread &thread);
// `write` changes these bytes of device memory at once. A misuse if a kernel that may not have run yet needs them.
void WriteToDevice(const char *call, char *start, uint64_t bytes, const std::function<void()> &write);
// Whether this is a forked process that only tries out a kernel.
bool InTrial();

}  // namespace hcclcheck
