// It follows a file of kernels, and adds a function for each that takes the arguments as one block of bytes.
#include "include/vector_calls.h"

#define HCCLCHECK_KERNEL(name, qualified)                                                     \
    extern "C" void hcclcheck_kernel_##name(hcclcheck::aiv::Arguments &hcclcheck_arguments) { \
        hcclcheck::aiv::CallKernel(&qualified, hcclcheck_arguments);                          \
    }
HCCLCHECK_KERNELS
