// The handles of teams and their windows.
#pragma once

#include <stdint.h>

using HcommTeamHandle = uint64_t *;
using HcommWindowHandle = uint64_t *;
