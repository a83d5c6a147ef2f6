// The same as kernel_operator.h.
#pragma once

#include "kernel_operator.h"
