#include <hccl/hccl_types.h>
#include <hccl/hcomm_primitives.h>

#include "global.h"

extern "C" unsigned int Failing(void *) { return HCCL_E_INTERNAL; }

extern "C" unsigned int Unfinished(void *) { return HcommBatchModeStart("tag"); }

extern "C" unsigned int ReturnsGlobal(void *) { return Global(); }
