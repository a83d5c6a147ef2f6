// dladdr would tell the same, but searches all symbols for each address.
#include "libraries.h"

#include <link.h>

#include "job.h"

namespace hcclcheck {
namespace {

// Never destroyed, since an operator that calls exit() is reported after static objects are gone.
auto &loaded = *new std::vector<LoadedLibrary>;

int AddIfOperators(dl_phdr_info *library, size_t, void *) {
    for (size_t number = 0; number < job.libraries.size(); number++) {
        if (job.libraries[number] != library->dlpi_name || LibraryAt(library->dlpi_addr) != nullptr) {
            continue;
        }
        uint64_t bytes = 0;
        for (int at = 0; at < library->dlpi_phnum; at++) {
            const auto &segment = library->dlpi_phdr[at];
            if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
                bytes = segment.p_vaddr + segment.p_memsz;
            }
        }
        loaded.push_back({library->dlpi_addr, bytes, number});
    }
    return 0;
}

}  // namespace

void FindLibraries() {
    if (loaded.size() < job.libraries.size()) {
        // Other threads of the operator may be reading the list.
        loaded.reserve(job.libraries.size());
        dl_iterate_phdr(AddIfOperators, nullptr);
    }
}

const LoadedLibrary *LibraryAt(uint64_t address) {
    for (const LoadedLibrary &library : loaded) {
        if (address - library.start < library.bytes) {
            return &library;
        }
    }
    return nullptr;
}

}  // namespace hcclcheck
