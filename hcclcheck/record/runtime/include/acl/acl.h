// Of all ACL, operators use only the run time.
#pragma once

#include "acl_rt.h"
