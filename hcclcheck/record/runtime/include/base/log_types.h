// The toolkit's log: its levels, and the number of HCCL's module.
#pragma once

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define RUN_LOG_MASK 0x01000000

enum { HCCL = 3 };
