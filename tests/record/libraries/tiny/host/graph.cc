// It needs more of the toolkit than the stand-in has, and no entry uses it.
#include <graph/operator_reg.h>
