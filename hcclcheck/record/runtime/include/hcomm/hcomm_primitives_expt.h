// The experimental calls for threads.
#pragma once

#include <arpa/inet.h>

#include "../acl/acl_rt.h"
#include "../securec.h"
#include "hcomm_primitives.h"

extern "C" {
// Blocks the caller until the thread's queued tasks are done.
int32_t HcommThreadJoin(ThreadHandle thread, uint32_t seconds);
}
