// The notes are files that all ranks of all cases share. They are written at once, so a crash loses none.
#include "watch.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "job.h"
#include "libraries.h"
#include "report.h"

namespace hcclcheck {
namespace {

// No call instruction is shorter, so each block of code has a mark of its own.
constexpr uint64_t CODE_BYTES_PER_MARK = 4;

const char *folder = nullptr;
// The names to watch, each between two '='.
const char *watchedNames = nullptr;
// For each library.
char **marks = nullptr;
// Of the rank that runs. It shares the number with the supervisor.
uint64_t *steps = nullptr;
uint64_t mostSteps = 0;
uint64_t mostStepsTaken = 0;

char *Variable(const char *name) {
    const size_t length = strlen(name);
    for (char **entry = environ; entry != nullptr && *entry != nullptr; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') {
            return *entry + length + 1;
        }
    }
    return nullptr;
}

char *MapMarks(size_t library) {
    const int file = open((folder + ("/marks-" + std::to_string(library))).c_str(), O_RDWR);
    void *mapped = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) {
        perror("cannot note the lines that run");
        exit(1);
    }
    close(file);
    return static_cast<char *>(mapped);
}

}  // namespace

void OpenWatch() {
    folder = Variable("HCCLCHECK_WATCH_FOLDER");
    if (folder == nullptr || marks != nullptr) {
        return;
    }
    watchedNames = Variable("HCCLCHECK_WATCH_NAMES");
    marks = new char *[job.libraries.size()];
    for (size_t library = 0; library < job.libraries.size(); library++) {
        marks[library] = MapMarks(library);
    }
}

void CountSteps(uint64_t most) {
    if (steps == nullptr) {
        const int shared = MAP_SHARED | MAP_ANONYMOUS;
        steps = static_cast<uint64_t *>(mmap(nullptr, sizeof(*steps), PROT_READ | PROT_WRITE, shared, -1, 0));
    }
    mostSteps = most;
    *steps = mostStepsTaken = 0;
}

void StartSteps() {
    if (steps != nullptr) {
        mostStepsTaken = MostStepsTaken();
        *steps = 0;
    }
}

uint64_t MostStepsTaken() { return std::max(mostStepsTaken, *steps); }

}  // namespace hcclcheck

using namespace hcclcheck;

// With -fsanitize-coverage=trace-pc, the compiler calls this at the start of each block of code.
extern "C" void __sanitizer_cov_trace_pc() {
    static const LoadedLibrary *library = nullptr;
    if (steps != nullptr && ++*steps > mostSteps) {
        Crash("takes too many steps");
    }
    if (marks == nullptr) {
        return;
    }
    const auto address = reinterpret_cast<uint64_t>(__builtin_return_address(0));
    const LoadedLibrary *here = library;
    if (here == nullptr || address - here->start >= here->bytes) {
        if (LibraryAt(address) == nullptr) {
            FindLibraries();
        }
        if ((library = here = LibraryAt(address)) == nullptr) {
            return;
        }
    }
    char &mark = marks[here->number][(address - here->start) / CODE_BYTES_PER_MARK];
    // A write costs a page fault in each process.
    if (mark == 0) {
        mark = 1;
    }
}

// These two take the place of the C library's.
extern "C" char *getenv(const char *name) noexcept {
    if (watchedNames != nullptr && strstr(watchedNames, ('=' + std::string(name) + '=').c_str()) != nullptr) {
        close(creat((folder + ("/read-" + std::string(name))).c_str(), 0600));
    }
    return Variable(name);
}

extern "C" char *secure_getenv(const char *name) noexcept { return getenv(name); }
