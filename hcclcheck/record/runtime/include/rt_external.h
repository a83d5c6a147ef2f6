// The run time below ACL. None of its calls is recorded.
#pragma once

#include "acl/acl_rt.h"

using char_t = char;
using rtError_t = int32_t;
using rtStream_t = void *;
using rtModel_t = void *;
using rtTaskFailCallback = void (*)(aclrtExceptionInfo *);

constexpr rtError_t RT_ERROR_NONE = 0;

extern "C" {
rtError_t rtGetSocVersion(char_t *name, uint32_t room);
rtError_t rtGetTaskIdAndStreamID(uint32_t *task, uint32_t *stream);
rtError_t rtStreamAddToModel(rtStream_t stream, rtModel_t model);
}
