#include "time.h"

int Width() { return 4; }
