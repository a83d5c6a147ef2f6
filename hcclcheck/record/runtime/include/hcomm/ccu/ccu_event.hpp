#include "../../stand_in/kernel_api.hpp"
