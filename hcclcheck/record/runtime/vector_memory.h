// The addresses of AIV contexts, and of a core's own memory. They fill a TiB that run/memory.py spares.
#pragma once

#include <cstdint>

namespace hcclcheck {

constexpr uint64_t VECTOR_START = 0x4EULL << 40, VECTOR_BYTES = 1ULL << 40;
constexpr uint64_t CONTEXT_BYTES_PER_RANK = 1023ULL << 20;
constexpr uint64_t UB_REACH = 1ULL << 29, UB_START = VECTOR_START + VECTOR_BYTES - UB_REACH;

// With a kernel's name, the function that build/vector.py adds to call it.
constexpr const char *KERNEL_PREFIX = "hcclcheck_kernel_";

}  // namespace hcclcheck
