// The life of one rank's process.
#pragma once

namespace hcclcheck {

// Loads the operator, makes this rank's calls, and ends the process.
[[noreturn]] void RunRank();

// Ends the process if it cannot.
void *LoadLibrary(const char *path);

}  // namespace hcclcheck
