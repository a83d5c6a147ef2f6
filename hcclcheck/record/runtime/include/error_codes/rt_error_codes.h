// The errors of the run time.
#pragma once

#include "../acl/acl_rt.h"
