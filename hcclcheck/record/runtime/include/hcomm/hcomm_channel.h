// The toolkit declares channels without a communicator here. The stand-in lacks those calls.
#pragma once

#include "hcomm_res_defs.h"
