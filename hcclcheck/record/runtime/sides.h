// The host and the device. They share a process here, but neither can reach the other's memory.
#pragma once

#include <cstdint>

namespace hcclcheck {

// Whether the code that runs now is an AICPU kernel's.
bool InKernel();

// The device's memory can be read and written only while one of these exists.
class DeviceAccess {
public:
    DeviceAccess();
    ~DeviceAccess();
};

// The code that runs while one of these exists is a kernel's.
class KernelScope : DeviceAccess {
public:
    KernelScope();
    ~KernelScope();
};

// What device memory holds until it is written. No handle, index or pointer is valid with it.
constexpr char UNSET_BYTE = static_cast<char>(0xA5);

// It is never freed.
char *NewDeviceMemory(uint64_t bytes);
// How many bytes of it lie at and after the address. 0 if the address is in none.
uint64_t DeviceBytesFrom(const void *address);

// Whether the word, which need not be aligned, could be a pointer to the host's memory.
bool HoldsHostAddress(const char *word);
// Makes that pointer fault, as it would on the device.
void SpoilHostAddress(char *word);
bool IsSpoiled(const void *address);

// The words for a fault at this address, if the address is the other side's. Else null.
const char *WrongSideCause(const void *address);

// For the calls that only the host's own engine has, and that are not recorded there.
int OnlyOnHost(const char *call);

}  // namespace hcclcheck
