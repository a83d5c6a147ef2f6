// The toolkit declares endpoints, memory and threads without a communicator here. The stand-in lacks those calls.
#pragma once

#include "hcomm_channel.h"
#include "hcomm_res_defs.h"
