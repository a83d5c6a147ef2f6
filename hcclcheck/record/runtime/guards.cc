// Turns each way in which an operator can die into a report with its stack.
#include "guards.h"

#include <cxxabi.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <new>

#include "job.h"
#include "report.h"
#include "sides.h"

namespace hcclcheck {
namespace {

constexpr uint64_t NULL_PAGE_BYTES = 1 << 16;
constexpr uint64_t STACK_BYTES = 8 << 20;
constexpr uint64_t STACK_MARGIN_BYTES = 1 << 20;
constexpr unsigned REPORT_SECONDS = 2;

char handlerStack[1 << 18];
uint64_t stackTop = 0;
uint64_t mappedAtStart = 0;
uint64_t writableAtStart = 0;

const void *ProgramCounter(const void *context) {
    const mcontext_t &machine = static_cast<const ucontext_t *>(context)->uc_mcontext;
#if defined(__aarch64__)
    return reinterpret_cast<const void *>(machine.pc);
#else
    return reinterpret_cast<const void *>(machine.gregs[REG_RIP]);
#endif
}

std::string MemoryLimit() { return Format("asks for more than the limit of %lu MiB", job.limits.memoryBytes >> 20); }

std::string BadAccess(const void *address, bool outOfMemory) {
    const auto number = reinterpret_cast<uint64_t>(address);
    if (const char *cause = WrongSideCause(address)) {
        return cause;
    }
    if (IsOnDevice(address)) {
        return "touches device memory from C++; only tasks can read or write input, output and ccl";
    }
    if (number < NULL_PAGE_BYTES) {
        return outOfMemory ? MemoryLimit() + ", and uses the null pointer that it gets"
                           : "uses a null or wild pointer, or one that was never set";
    }
    if (stackTop - number < STACK_BYTES + STACK_MARGIN_BYTES) {
        return "overflows its stack; look for endless recursion or a huge local array";
    }
    return "uses a pointer to no memory (segmentation fault)";
}

std::string Cause(int signal, const void *address, bool outOfMemory) {
    const Limits &limits = job.limits;
    switch (signal) {
        case SIGSEGV:
        case SIGBUS:
            return BadAccess(address, outOfMemory);
        case SIGFPE:
            return "divides by zero";
        case SIGABRT:
            return "aborts";
        case SIGILL:
        case SIGTRAP:
            return "runs an illegal instruction; look for a function that ends with no return";
        case SIGPROF:
            return Format("passes the limit of %lu s of CPU time; look for a loop that never ends", limits.cpuSeconds);
        case SIGXCPU:
            return Format("passes the limit of %lu s; it waits for something that never comes", limits.wallSeconds);
        default:
            return Format("passes the limit of %lu MiB of output", limits.outputBytes >> 20);
    }
}

void OnSignal(int signal, siginfo_t *info, void *context) {
    const bool outOfMemory = errno == ENOMEM;
    // The report allocates, which can hang if the heap is broken. The alarm then ends the process.
    alarm(REPORT_SECONDS);
    if (signal == SIGPROF || signal == SIGXCPU || signal == SIGXFSZ) {
        EndIfFlooded(false);
    }
    Record record("Crash", InterruptedAt(ProgramCounter(context)));
    record.Text("message", Cause(signal, info->si_addr, outOfMemory));
    record.Add("timed_out", signal == SIGPROF || signal == SIGXCPU).Send();
    Finish(FAULT_EXIT);
}

// With no handler for an exception, nothing has been unwound yet, so the stack is that of the throw.
void OnTerminate() {
    const StackId stack = Here();
    const std::type_info *type = abi::__cxa_current_exception_type();
    if (type == nullptr) {
        Crash("calls std::terminate", stack);
    }
    const char *name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    const std::string thrown = Format("throws %s, which nothing catches", name != nullptr ? name : type->name());
    try {
        throw;
    } catch (const std::exception &error) {
        Crash(thrown + ": " + error.what(), stack);
    } catch (...) {
        Crash(thrown, stack);
    }
}

void Limit(int resource, uint64_t most) {
    rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min<uint64_t>(most, limit.rlim_max);
    setrlimit(resource, &limit);
}

}  // namespace

void MeasureMemory() {
    if (FILE *sizes = fopen("/proc/self/statm", "r")) {
        if (fscanf(sizes, "%lu %*u %*u %*u %*u %lu", &mappedAtStart, &writableAtStart) == 2) {
            mappedAtStart *= getpagesize();
            writableAtStart *= getpagesize();
        }
        fclose(sizes);
    }
}

void OutOfMemory() {
    EndIfFlooded(false);
    // The report needs a little memory itself.
    Limit(RLIMIT_AS, RLIM_INFINITY);
    Limit(RLIMIT_DATA, RLIM_INFINITY);
    Crash(MemoryLimit());
}

void SetGuards() {
    stackTop = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
    Limit(RLIMIT_CORE, 0);
    Limit(RLIMIT_STACK, STACK_BYTES);
    Limit(RLIMIT_AS, mappedAtStart + job.limits.memoryBytes);
    // AddressSanitizer takes small blocks from what it has mapped already, so only this limit sees those.
    if (writableAtStart != 0) {
        Limit(RLIMIT_DATA, writableAtStart + job.limits.memoryBytes);
    }

    const stack_t spare = {handlerStack, 0, sizeof(handlerStack)};
    sigaltstack(&spare, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    // The supervisor sends the last two.
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP, SIGPROF, SIGXCPU, SIGXFSZ}) {
        sigaction(signal, &action, nullptr);
    }
    itimerval cpuTime = {};
    cpuTime.it_value.tv_sec = job.limits.cpuSeconds;
    setitimer(ITIMER_PROF, &cpuTime, nullptr);

    std::set_terminate(OnTerminate);
    std::set_new_handler(OutOfMemory);
    atexit([] { Crash("calls exit()"); });
}

}  // namespace hcclcheck
