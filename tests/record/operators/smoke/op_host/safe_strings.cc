#include <securec.h>

#include "smoke.h"

static int Print(char *text, size_t room, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(text, room, room - 1, format, values);
    va_end(values);
    return length;
}

// Tasks: none
SCENE(safe_strings) {
    char text[8];
    const auto holds = [&text](const char *expected) { return strcmp(text, expected) == 0; };
    assert(memset_s(text, 8, 0, 8) == EOK && holds(""));
    assert(memcpy_s(text, 8, "abc", 3) == EOK && holds("abc"));
    assert(memmove_s(text + 1, 7, text, 3) == EOK && holds("aabc"));
    assert(strcpy_s(text, 8, "de") == EOK && holds("de"));
    assert(strncpy_s(text, 8, "fgh", 2) == EOK && holds("fg"));
    assert(strcat_s(text, 8, "i") == EOK && holds("fgi"));
    assert(sprintf_s(text, 8, "%d", 12) == 2 && holds("12"));
    assert(snprintf_s(text, 8, 7, "%d", 345) == 3 && holds("345"));
    assert(Print(text, 8, "%d", 6) == 1 && holds("6"));
}
