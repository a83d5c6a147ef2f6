// The calls behind the CCU classes. Ours go to the recorder, and are not the toolkit's.
#pragma once

#include "../../hccl/hccl_types.h"
#include "../../stand_in/kernel_recorder.hpp"
#include "../hcomm_primitives.h"
#include "ccu_types.h"
