// The bounds-checked functions of securec.
#include "include/stand_in/api.h"

namespace {

// `length` is without the closing zero. On failure the destination is left empty.
errno_t CopyText(char *dst, size_t room, const char *src, size_t length) {
    if (length >= room) {
        dst[0] = '\0';
        return ERANGE;
    }
    memmove(dst, src, length);
    dst[length] = '\0';
    return EOK;
}

}  // namespace

errno_t memmove_s(void *dst, size_t room, const void *src, size_t bytes) {
    if (dst == nullptr || src == nullptr) {
        return EINVAL;
    }
    if (room == 0 || bytes > room) {
        return ERANGE;
    }
    memmove(dst, src, bytes);
    return EOK;
}

errno_t memcpy_s(void *dst, size_t room, const void *src, size_t bytes) { return memmove_s(dst, room, src, bytes); }

errno_t memset_s(void *dst, size_t room, int value, size_t bytes) {
    if (dst == nullptr) {
        return EINVAL;
    }
    memset(dst, value, std::min(room, bytes));
    return room == 0 || bytes > room ? ERANGE : EOK;
}

errno_t strncpy_s(char *dst, size_t room, const char *src, size_t limit) {
    if (dst == nullptr || src == nullptr || room == 0) {
        return EINVAL;
    }
    return CopyText(dst, room, src, strnlen(src, std::min(limit, room)));
}

errno_t strcpy_s(char *dst, size_t room, const char *src) { return strncpy_s(dst, room, src, room); }

errno_t strcat_s(char *dst, size_t room, const char *src) {
    const size_t used = dst == nullptr ? 0 : strnlen(dst, room);
    return strcpy_s(dst + used, room - used, src);
}

int vsnprintf_s(char *dst, size_t room, size_t limit, const char *format, va_list values) {
    if (dst == nullptr || format == nullptr || room == 0) {
        return -1;
    }
    const size_t most = std::min(limit, room - 1);
    const int length = vsnprintf(dst, most + 1, format, values);
    return static_cast<size_t>(length) > most ? -1 : length;
}

int snprintf_s(char *dst, size_t room, size_t limit, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(dst, room, limit, format, values);
    va_end(values);
    return length;
}

int sprintf_s(char *dst, size_t room, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(dst, room, room, format, values);
    va_end(values);
    return length;
}
