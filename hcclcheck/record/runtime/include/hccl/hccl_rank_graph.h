#include "../stand_in/api.h"
