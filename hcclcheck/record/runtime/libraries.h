// Where the operator's libraries lie in this process.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hcclcheck {

struct LoadedLibrary {
    uint64_t start, bytes;
    size_t number;  // its place in the job's list
};

// Looks for libraries that have been loaded since the last call.
void FindLibraries();
// Null if the address lies in none of those that were found.
const LoadedLibrary *LibraryAt(uint64_t address);

}  // namespace hcclcheck
