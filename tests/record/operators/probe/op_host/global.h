// On a device, host and kernel each have their own.
#pragma once

inline int &Global() {
    static int value = 0;
    return value;
}
