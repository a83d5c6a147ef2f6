// The toolkit declares the calls of fused compute and communication here. The stand-in lacks them.
#pragma once

#include "hccl_res.h"
#include "hccl_types.h"
