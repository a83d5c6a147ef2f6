// ACL's results and basic handles, and the name of the chip.
#pragma once

#include <stddef.h>
#include <stdint.h>

using aclError = int;
using aclrtStream = void *;
using aclrtEvent = void *;
using aclrtNotify = void *;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;

extern "C" {
const char *aclrtGetSocName();
}
