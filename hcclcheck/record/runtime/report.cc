#include "report.h"

#include <execinfo.h>
#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "job.h"
#include "libraries.h"
#include "output.h"

// The linker sets these round the recorder's code.
extern "C" char __executable_start[], etext[];

namespace hcclcheck {
namespace {

constexpr int MOST_FRAMES = 64;
constexpr uint64_t MOST_STACK_BYTES = 8 << 20;
constexpr size_t BUFFERED_BYTES = 1 << 16;
// Far from the descriptors that an operator may open or close.
constexpr int FIRST_DESCRIPTOR = 200;
constexpr size_t USUAL_LINE_BYTES = 224;
constexpr time_t FLOOD_SECONDS = 1;
// A flood with fewer different records than this may be going round in circles.
constexpr size_t MOST_REMEMBERED = 1 << 14;

// The records past the limit.
struct Flood {
    StackId stack = 0;
    std::unordered_set<size_t> hashes;
    uint64_t lastNew = 0;  // how many had been sent when the last one came that was unlike all before
};

// What a frame pointer points at, on x86_64 and on aarch64.
struct Frame {
    const Frame *caller;
    char *returnAddress;
};

const Frame *lastFrame = nullptr;
int descriptor = -1;
uint64_t sent = 0;
StackId lastStack = 0;
StackId refusalStack = 0;
// Never destroyed, since an operator that calls exit() is reported after static objects are gone.
std::string &pending = *new std::string;
std::string &refusal = *new std::string;
// By the bytes of their return addresses.
auto &stacks = *new std::unordered_map<std::string_view, StackId>;
Flood *flood = nullptr;

// Each frame in one of the operator's libraries, as the code that run/frames.py takes apart.
std::vector<uint64_t> OperatorFrames(void *const *returnAddresses, int count) {
    FindLibraries();
    std::vector<uint64_t> frames;
    frames.reserve(count);
    for (int at = 0; at < count; at++) {
        // Less 1, which is inside the call and not after it.
        const uint64_t address = reinterpret_cast<uint64_t>(returnAddresses[at]) - 1;
        if (const LoadedLibrary *library = LibraryAt(address)) {
            frames.push_back((address - library->start) * job.libraries.size() + library->number);
        }
    }
    return frames;
}

// As backtrace, and many times quicker. Returns 0 if the stack passes through code that may keep no frame pointer.
int FollowFramePointers(const Frame *frame, void **addresses) {
    if (reinterpret_cast<uint64_t>(lastFrame) - reinterpret_cast<uint64_t>(frame) > MOST_STACK_BYTES) {
        return 0;
    }
    int count = 0;
    for (; frame != lastFrame && count < MOST_FRAMES; frame = frame->caller) {
        char *address = frame->returnAddress;
        const bool isRecorders = __executable_start <= address && address < etext;
        const bool isKnown = isRecorders || LibraryAt(reinterpret_cast<uint64_t>(address)) != nullptr;
        if (!isKnown || frame->caller <= frame || frame->caller > lastFrame) {
            return 0;
        }
        addresses[count++] = address;
    }
    return count;
}

StackId Intern(void *const *addresses, int count) {
    const std::string_view bytes(reinterpret_cast<const char *>(addresses), count * sizeof(void *));
    if (const auto known = stacks.find(bytes); known != stacks.end()) {
        return known->second;
    }
    const StackId id = stacks.size() + 1;
    char *kept = new char[bytes.size()];
    stacks.emplace(std::string_view(kept, bytes.copy(kept, bytes.size())), id);
    Record("stack", 0).Add("id", id).List("frames", OperatorFrames(addresses, count)).Send();
    return id;
}

void AppendNumber(std::string &text, uint64_t value) {
    char digits[20];
    text.append(digits, std::to_chars(digits, std::end(digits), value).ptr - digits);
}

void StartFlood() {
    const StackId stack = Here();
    flood = new Flood{stack, {}, sent};
    itimerval cpuTime = {};
    cpuTime.it_value.tv_sec = FLOOD_SECONDS;
    setitimer(ITIMER_PROF, &cpuTime, nullptr);
}

[[noreturn]] void Fault(const char *kind, const std::string &message, StackId stack) {
    // What the operator does past the limit has no stack, and its tasks are lost.
    EndIfFlooded(true);
    Record(kind, stack).Text("message", message).Send();
    Finish(FAULT_EXIT);
}

}  // namespace

void OpenRecords(void *frameOfMain) {
    lastFrame = static_cast<const Frame *>(frameOfMain);
    descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    // Its first call loads a library, which must not happen in a signal handler.
    void *address;
    backtrace(&address, 1);
    pending.reserve(2 * BUFFERED_BYTES);
}

StackId Here() {
    if (flood != nullptr) {
        return flood->stack;
    }
    void *addresses[MOST_FRAMES];
    const int count = FollowFramePointers(static_cast<const Frame *>(__builtin_frame_address(0)), addresses);
    return lastStack = Intern(addresses, count > 0 ? count : backtrace(addresses, MOST_FRAMES));
}

StackId InterruptedAt(const void *pc) {
    EndIfFlooded(true);
    void *addresses[MOST_FRAMES];
    const int count = backtrace(addresses, MOST_FRAMES);
    void **interrupted = std::find(addresses, addresses + count, pc);
    if (interrupted != addresses + count) {
        // That one is no return address.
        *interrupted = static_cast<char *>(*interrupted) + 1;
    }
    return Intern(addresses, count);
}

StackId LastStack() { return lastStack; }

void DivertRecords(int file) { descriptor = file; }

std::string Format(const char *format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    return text;
}

Record::Record(const char *kind, StackId stack) : kind_(kind) {
    line_.reserve(USUAL_LINE_BYTES);
    line_.append("{\"kind\":\"").append(kind) += '"';
    if (stack != 0) {
        Add("stack", stack);
    }
}

Record &Record::Key(const char *key) {
    line_.append(",\"").append(key).append("\":");
    return *this;
}

Record &Record::Add(const char *key, uint64_t value) {
    AppendNumber(Key(key).line_, value);
    return *this;
}

Record &Record::List(const char *key, const std::vector<uint64_t> &values) {
    Key(key).line_ += '[';
    for (size_t at = 0; at < values.size(); at++) {
        if (at > 0) {
            line_ += ',';
        }
        AppendNumber(line_, values[at]);
    }
    line_ += ']';
    return *this;
}

Record &Record::Text(const char *key, const std::string &value) {
    Key(key).line_ += '"';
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
    sent++;
    if (flood != nullptr) {
        if (strcmp(kind_, "Return") == 0) {
            EndIfFlooded(true);
        }
        if (flood->hashes.size() == MOST_REMEMBERED || flood->hashes.insert(std::hash<std::string>()(line_)).second) {
            flood->lastNew = sent;
        }
        return;
    }
    if (strcmp(kind_, "Call") == 0) {
        NoteStartOfCall();
    }
    pending.append(line_).append("}\n");
    if (pending.size() > BUFFERED_BYTES) {
        Flush();
    }
    if (sent == job.limits.records) {
        StartFlood();
    }
}

void EndIfFlooded(bool callHasEnded) {
    if (flood == nullptr) {
        return;
    }
    // Nothing is allocated here, since the timer may have interrupted an allocation.
    Flush();
    const bool repeats = sent - flood->lastNew > flood->lastNew - job.limits.records;
    char line[USUAL_LINE_BYTES];
    const char *format = R"({"kind":"Flood","stack":%u,"limit":%lu,"records":%lu,"ends":%d,"repeats":%d})";
    pending.append(line,
                   snprintf(line, sizeof(line), format, flood->stack, job.limits.records, sent, callHasEnded, repeats));
    pending += '\n';
    Flush();
    _exit(FAULT_EXIT);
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
    EndIfFlooded(true);
    Flush();
    fflush(nullptr);
    _exit(exitCode);
}

}  // namespace hcclcheck
