#include "report.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <map>

#include "job.h"

namespace hcclcheck {
namespace {

constexpr int MOST_FRAMES = 64;
constexpr size_t BUFFERED_BYTES = 1 << 16;
// Far from the descriptors that an operator may open or close.
constexpr int FIRST_DESCRIPTOR = 200;

int descriptor = -1;
uint64_t sent = 0;
StackId lastStack = 0;
StackId refusalStack = 0;
// Never destroyed, since an operator that calls exit() is reported after static objects are gone.
std::string &pending = *new std::string;
std::string &refusal = *new std::string;
auto &stacks = *new std::map<std::vector<void *>, StackId>;

// Each frame in one of the operator's libraries, as the code that run/frames.py takes apart.
std::vector<uint64_t> OperatorFrames(const std::vector<void *> &returnAddresses) {
    std::vector<uint64_t> frames;
    for (void *address : returnAddresses) {
        Dl_info library;
        if (dladdr(address, &library) == 0 || library.dli_fname == nullptr) {
            continue;
        }
        for (size_t number = 0; number < job.libraries.size(); number++) {
            if (job.libraries[number].path == library.dli_fname) {
                // Less 1, which is inside the call and not after it.
                const uint64_t offset = static_cast<char *>(address) - static_cast<char *>(library.dli_fbase) - 1;
                frames.push_back(offset * job.libraries.size() + number);
            }
        }
    }
    return frames;
}

std::vector<void *> ReturnAddresses() {
    void *addresses[MOST_FRAMES];
    return std::vector<void *>(addresses, addresses + backtrace(addresses, MOST_FRAMES));
}

StackId Intern(const std::vector<void *> &addresses) {
    const auto [entry, isNew] = stacks.try_emplace(addresses, stacks.size() + 1);
    if (isNew) {
        Record("stack", 0).Add("id", entry->second).List("frames", OperatorFrames(addresses)).Send();
    }
    return entry->second;
}

[[noreturn]] void Fault(const char *kind, const std::string &message, StackId stack) {
    Record(kind, stack).Text("message", message).Send();
    Finish(FAULT_EXIT);
}

}  // namespace

void OpenRecords() {
    descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    // Its first call loads a library, which must not happen in a signal handler.
    ReturnAddresses();
}

StackId Here() { return lastStack = Intern(ReturnAddresses()); }

StackId InterruptedAt(const void *pc) {
    std::vector<void *> addresses = ReturnAddresses();
    const auto interrupted = std::find(addresses.begin(), addresses.end(), pc);
    if (interrupted != addresses.end()) {
        // That one is no return address.
        *interrupted = static_cast<char *>(*interrupted) + 1;
    }
    return Intern(addresses);
}

StackId LastStack() { return lastStack; }

std::string Format(const char *format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    return text;
}

Record::Record(const char *kind, StackId stack) : line_(std::string("{\"kind\":\"") + kind + '"') {
    if (stack != 0) {
        Add("stack", stack);
    }
}

Record &Record::Add(const char *key, uint64_t value) {
    line_.append(",\"").append(key).append("\":").append(std::to_string(value));
    return *this;
}

Record &Record::List(const char *key, const std::vector<uint64_t> &values) {
    line_.append(",\"").append(key).append("\":[");
    for (size_t at = 0; at < values.size(); at++) {
        line_.append(at == 0 ? "" : ",").append(std::to_string(values[at]));
    }
    line_ += ']';
    return *this;
}

Record &Record::Text(const char *key, const std::string &value) {
    line_.append(",\"").append(key).append("\":\"");
    for (const unsigned char byte : value) {
        if (byte < ' ' || byte == '"' || byte == '\\') {
            line_ += Format("\\u%04x", byte);
        } else {
            line_ += static_cast<char>(byte);
        }
    }
    line_ += '"';
    return *this;
}

void Record::Send() {
    pending += line_ + "}\n";
    if (pending.size() > BUFFERED_BYTES) {
        Flush();
    }
    if (++sent == job.limits.records) {
        Crash(Format("passes the limit of %lu tasks and instructions; look for a loop that never ends",
                     job.limits.records));
    }
}

void Misuse(const std::string &message, StackId stack) { Fault("Misuse", message, stack); }

void Crash(const std::string &message, StackId stack) { Fault("Crash", message, stack); }

void Unsupported(const std::string &what, StackId stack) { Fault("NotModelled", what, stack); }

void NotRecorded(const char *call) { Unsupported(Format("calls %s, which is not recorded", call)); }

void NeedPointer(const char *call, const char *parameter, const void *pointer) {
    if (pointer == nullptr) {
        Misuse(Format("%s gets a null pointer as its %s", call, parameter));
    }
}

void NoteRefusal(const std::string &message) {
    refusal = message;
    refusalStack = Here();
}

void ForgetRefusal() { refusal.clear(); }

void BlameRefusal() {
    if (!refusal.empty()) {
        Misuse(refusal, refusalStack);
    }
}

void Flush() {
    for (size_t done = 0; done < pending.size();) {
        const ssize_t written = write(descriptor, pending.data() + done, pending.size() - done);
        if (written < 0 && errno != EINTR) {
            _exit(errno == ENOSPC || errno == EDQUOT ? NO_ROOM_EXIT : FAULT_EXIT);
        }
        done += std::max<ssize_t>(written, 0);
    }
    pending.clear();
}

void Finish(int exitCode) {
    Flush();
    fflush(nullptr);
    _exit(exitCode);
}

}  // namespace hcclcheck
