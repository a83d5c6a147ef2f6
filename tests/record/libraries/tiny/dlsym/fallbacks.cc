// Weak functions for the calls that an older toolkit lacks.
#include <dlfcn.h>

static bool Has(const char *name) {
    void *toolkit = dlopen("libhcomm.so", RTLD_NOW);
    return toolkit != nullptr && dlsym(toolkit, name) != nullptr;
}

extern "C" {
__attribute__((weak)) int HcommBatchModeStart(const char *) { return -1; }
__attribute__((weak)) int HcommTeleport() { return -1; }
bool HcommIsSupportHcommBatchModeStart() { return Has("HcommBatchModeStart"); }
bool HcommIsSupportHcommTeleport() { return Has("HcommTeleport") || Has("HcclAicpuKernelLaunch"); }
}
