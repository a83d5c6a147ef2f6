// The C API of HCCL's custom operators. Every C header of the toolkit stands for this one.
#pragma once

// Operators rely on what the real headers pull in. Some include ours inside extern "C".
#include <arpa/inet.h>
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern "C++" {
#include <algorithm>
}

#include "acl_calls.h"
#include "ccu_calls.h"
#include "resource_calls.h"
#include "safe_string_calls.h"
#include "task_calls.h"
#include "topology_calls.h"

#ifndef LIKELY
#define LIKELY(x) (__builtin_expect(!!(x), 1))
#define UNLIKELY(x) (__builtin_expect(!!(x), 0))
#endif
