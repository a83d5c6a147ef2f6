// What a kernel tells the library's diagnostics. Neither call is recorded.
#pragma once

#include "hccl_types.h"

using HcommGetOpInfoCallback = void (*)(const void *info, char *text, size_t room);

extern "C" {
HcclResult HcommRegOpInfo(const char *name, void *info, size_t bytes);
HcclResult HcommRegOpTaskException(const char *name, HcommGetOpInfoCallback callback);
}
