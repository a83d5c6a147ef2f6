// Operators include this header from either folder.
#include "../hcomm/hcomm_channel.h"
