// The calls of the toolkit's log.
#pragma once

#include <stdint.h>

#include "base/log_types.h"

extern "C" {
void DlogRecord(int32_t module, int32_t level, const char *format, ...);
int32_t dlog_getlevel(int32_t module, int32_t *logsEvents);
}
