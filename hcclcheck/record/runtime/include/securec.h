// The bounds-checked string functions. `room` is the size of the destination.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif

using errno_t = int;

extern "C" {
errno_t memcpy_s(void *dst, size_t room, const void *src, size_t bytes);
errno_t memmove_s(void *dst, size_t room, const void *src, size_t bytes);
errno_t memset_s(void *dst, size_t room, int value, size_t bytes);
errno_t strcpy_s(char *dst, size_t room, const char *src);
errno_t strncpy_s(char *dst, size_t room, const char *src, size_t limit);
errno_t strcat_s(char *dst, size_t room, const char *src);
int sprintf_s(char *dst, size_t room, const char *format, ...);
int snprintf_s(char *dst, size_t room, size_t limit, const char *format, ...);
int vsnprintf_s(char *dst, size_t room, size_t limit, const char *format, va_list values);
}
