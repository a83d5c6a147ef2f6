// Short names of the integer types. u64 and s64 are not uint64_t and int64_t.
#pragma once

#include <string>

#include "hccl_types.h"

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;
