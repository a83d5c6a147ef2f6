// Scenes that make every call of the API, on two ranks with 16 bytes each. tests/record/test_calls.py runs them.
// The comment `// Tasks:` above a scene lists the tasks of rank 0, stream by stream.
#pragma once

#include <acl/acl_rt.h>
#include <hccl/hccl_comm.h>
#include <hccl/hccl_res.h>
#include <hccl/hcomm_primitives.h>
#include <hcomm/hcomm_primitives_expt.h>

#include <cassert>
#include <string>

#include "../../probe/op_host/probe.h"

// Each call of the API returns 0 for success.
#define OK(...) assert((__VA_ARGS__) == 0)

// What an AICPU kernel is given.
struct KernelArguments {
    char *input, *ccl, *peersCcl;
    ThreadHandle thread;
    ChannelHandle channel;
};

void LaunchAicpu(Call &call, const char *kernel);
