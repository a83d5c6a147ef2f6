// What the process tells hcclcheck: records, one JSON object a line, and the faults that end the recording.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hcclcheck {

// The number of an interned call stack. 0 is the empty one.
using StackId = uint32_t;

// The exit code of a rank after whose records no other rank needs to run.
constexpr int FAULT_EXIT = 86;
// That of a rank, and then of the supervisor, if the disk has no room for the records.
constexpr int NO_ROOM_EXIT = 87;

// From now on records go to what is standard output at this moment. Call stacks end at the frame of main.
void OpenRecords(void *frameOfMain);

// The operator's call stack at this moment.
StackId Here();
// In a signal handler. `pc` is the interrupted instruction.
StackId InterruptedAt(const void *pc);
// The latest result of Here(): the last call of the API that left a trace.
StackId LastStack();

// As printf, into a string.
std::string Format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Used as `Record("Synchronize").Add("thread", 1).Send()`. The kind and the keys are a Python class and its fields.
class Record {
public:
    explicit Record(const char *kind, StackId stack = Here());
    Record &Add(const char *key, uint64_t value);
    Record &List(const char *key, const std::vector<uint64_t> &values);
    Record &Text(const char *key, const std::string &value);
    void Send();

private:
    Record &Key(const char *key);

    const char *kind_;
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

// For an error that an operator may expect and handle. It is a misuse only if the entry or a kernel fails next.
void NoteRefusal(const std::string &message);
void ForgetRefusal();
void BlameRefusal();

// Notes the refusal, and returns its code.
template <typename Result>
Result Refuse(Result result, const std::string &message) {
    NoteRefusal(message);
    return result;
}

// Past the limit, records are only counted, to learn whether the call ends. If that is so, this ends the process.
void EndIfFlooded(bool callHasEnded);

// For a forked process whose records are not for hcclcheck.
void DivertRecords(int file);
void Flush();
[[noreturn]] void Finish(int exitCode = 0);

}  // namespace hcclcheck
