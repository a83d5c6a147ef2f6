#include "output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <sstream>

namespace hcclcheck {
namespace {

constexpr uint64_t KEPT_BYTES = 4096;
constexpr uint64_t SEARCHED_BYTES = 4 << 20;
constexpr const char *ERROR_MARKS[] = {"error", "[err]", "[e]", "fail", "not support", "unsupported", "invalid"};
constexpr const char *LOWER_LEVELS[] = {"[info]", "[debug]", "[warn"};

int file = -1;
// The rank and the supervisor share it.
uint64_t *startOfCall = nullptr;

std::string Read(uint64_t start, uint64_t most) {
    std::string text(std::min(most, OutputBytes() - std::min(start, OutputBytes())), '\0');
    text.resize(std::max<ssize_t>(0, pread(file, text.data(), text.size(), start)));
    return text;
}

template <size_t COUNT>
bool HasAny(const std::string &line, const char *const (&marks)[COUNT]) {
    for (const char *mark : marks) {
        if (strcasestr(line.c_str(), mark) != nullptr) {
            return true;
        }
    }
    return false;
}

}  // namespace

void ClearOutput() {
    if (startOfCall == nullptr) {
        const int shared = MAP_SHARED | MAP_ANONYMOUS;
        startOfCall = static_cast<uint64_t *>(mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, shared, -1, 0));
    } else {
        close(file);
    }
    file = memfd_create("output", MFD_CLOEXEC);
    if (file < 0 || startOfCall == MAP_FAILED) {
        perror("cannot keep the output of a rank");
        exit(1);
    }
    fcntl(file, F_SETFL, O_APPEND);
    *startOfCall = 0;
}

void RedirectOutput() {
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    setvbuf(stdout, nullptr, _IOLBF, 0);
}

void NoteStartOfCall() { *startOfCall = OutputBytes(); }

uint64_t OutputBytes() {
    struct stat status = {};
    fstat(file, &status);
    return status.st_size;
}

std::string LastOutput() { return Read(OutputBytes() - std::min(OutputBytes(), KEPT_BYTES), KEPT_BYTES); }

std::string FirstErrorLine() {
    std::istringstream lines(Read(*startOfCall, SEARCHED_BYTES));
    for (std::string line; std::getline(lines, line);) {
        if (HasAny(line, ERROR_MARKS) && !HasAny(line, LOWER_LEVELS)) {
            return line.substr(0, KEPT_BYTES);
        }
    }
    return "";
}

}  // namespace hcclcheck
