// The toolkit declares a kernel's profiling calls here. The stand-in lacks them.
#pragma once

#include "hccl_types.h"
