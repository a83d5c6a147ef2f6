// What the process tells hcclcheck: records, one JSON object a line, and the faults that end the recording.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hcclcheck {

// The number of an interned call stack.
using StackId = uint32_t;

// The operator's call stack at this moment.
StackId Here();

// As printf, into a string.
std::string Format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Used as `Record("post").Add("thread", 1).Text("notify", name).Send()`.
class Record {
public:
    explicit Record(const char *kind, StackId stack = Here());
    Record &Add(const char *key, uint64_t value);
    Record &List(const char *key, const std::vector<uint64_t> &values);
    Record &Text(const char *key, const std::string &value);
    void Send();

private:
    std::string line_;
};

// Each of these ends the process, so the operator cannot swallow the fault.
[[noreturn]] void Misuse(const std::string &message, StackId stack = Here());
[[noreturn]] void Crash(const std::string &message, StackId stack = Here());
// The case is inconclusive. `what` goes after "the operator ", as in "calls HcommReadNbi, which is not recorded".
[[noreturn]] void Unsupported(const std::string &what, StackId stack = Here());
[[noreturn]] void NotRecorded(const char *call);

// A misuse if the pointer is null.
void NeedPointer(const char *call, const char *parameter, const void *pointer);

// Where the operator last called something that sent a record.
StackId LastStack();
void Flush();
[[noreturn]] void Finish();

// For a signal handler: it allocates nothing. `pc` is the interrupted instruction.
[[noreturn]] void ReportSignal(int signal, const void *address, const void *pc, bool outOfMemory);

}  // namespace hcclcheck
