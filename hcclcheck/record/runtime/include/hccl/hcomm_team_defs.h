// Operators include this header from either folder.
#include "../hcomm/hcomm_team_defs.h"
