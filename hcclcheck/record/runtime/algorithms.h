// Which algorithm a library chooses for a call.
#pragma once

#include <functional>

#include "job.h"
#include "resources.h"

namespace hcclcheck {

// Makes the call in a forked process, and reports only the algorithm. After the last call, no other rank runs.
void Probe(const Invocation &invocation, const std::function<HcclResult()> &call);

}  // namespace hcclcheck
