// The toolkit declares teams and their windows here. The stand-in lacks those calls.
#pragma once

#include "../hcomm/hcomm_res_defs.h"
#include "../hcomm/hcomm_team_defs.h"
#include "hccl_types.h"
