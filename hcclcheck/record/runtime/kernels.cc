// Which bytes a kernel uses is found by a trial: it runs once more in a forked process, with those bytes changed.
#include "kernels.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <set>

#include "sides.h"

namespace hcclcheck {
namespace {

constexpr int HOST_ACCESS_EXIT = 88;

struct Launch {
    Kernel kernel;
    std::vector<char> arguments;
    uint32_t thread, call;
    bool mayHaveBeenAwaited = false;  // through another stream
};

struct Outcome {
    std::string records;
    int status = 0;

    bool operator==(const Outcome &other) const { return records == other.records && status == other.status; }
};

// Those that the host has not waited for.
std::vector<Launch> pending;
// The words of device memory that held a host's address when they were copied there.
std::set<char *> hostAddresses;
bool inTrial = false;

[[noreturn]] void BeTrial(Launch launch, const std::function<void(Launch &)> &change, int pipe, itimerval cpuTime) {
    inTrial = true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setitimer(ITIMER_PROF, &cpuTime, nullptr);
    DivertRecords(pipe);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    struct sigaction action = {};
    action.sa_sigaction = [](int, siginfo_t *info, void *) {
        _exit(IsSpoiled(info->si_addr) ? HOST_ACCESS_EXIT : FAULT_EXIT);
    };
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
    const KernelScope scope;
    change(launch);
    const bool fails = launch.kernel(launch.arguments.data()) != 0;
    Flush();
    _exit(fails);
}

Outcome Try(const Launch &launch, const std::function<void(Launch &)> &change) {
    Flush();
    itimerval cpuTime;
    getitimer(ITIMER_PROF, &cpuTime);
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        Unsupported("has a kernel that cannot be tried out, as no process can be started");
    }
    if (child == 0) {
        BeTrial(launch, change, ends[1], cpuTime);
    }
    close(ends[1]);
    Outcome outcome;
    char piece[1 << 12];
    for (ssize_t size; (size = read(ends[0], piece, sizeof(piece))) > 0;) {
        outcome.records.append(piece, size);
    }
    close(ends[0]);
    waitpid(child, &outcome.status, 0);
    return outcome;
}

// Operators also pack their data with no alignment, so a word can start at any byte.
std::vector<char *> FindHostAddresses(char *start, uint64_t bytes) {
    std::vector<char *> words;
    for (uint64_t at = 0; at + sizeof(void *) <= bytes; at++) {
        if (HoldsHostAddress(start + at)) {
            words.push_back(start + at);
        }
    }
    return words;
}

std::vector<char *> HostAddressesFor(Launch &launch) {
    std::vector<char *> words = FindHostAddresses(launch.arguments.data(), launch.arguments.size());
    std::copy_if(hostAddresses.begin(), hostAddresses.end(), std::back_inserter(words), HoldsHostAddress);
    return words;
}

void SpoilHostAddresses(Launch &launch) {
    for (char *word : HostAddressesFor(launch)) {
        SpoilHostAddress(word);
    }
}

// Other data can look like an address. So the real run gets spoiled pointers only if a trial faults with them.
bool FollowsHostAddress(Launch &launch) {
    if (HostAddressesFor(launch).empty()) {
        return false;
    }
    const int status = Try(launch, SpoilHostAddresses).status;
    return WIFEXITED(status) && WEXITSTATUS(status) == HOST_ACCESS_EXIT;
}

bool DependsOn(const Launch &launch, const std::function<void()> &write) {
    std::vector<Outcome> outcomes;
    // Both trials start from one line, so that their records name the same stacks.
    for (const bool writes : {false, true}) {
        outcomes.push_back(Try(launch, [&](Launch &) { writes ? write() : void(); }));
    }
    return !(outcomes[0] == outcomes[1]);
}

void CheckOvertaking(const char *call, const std::function<void()> &write) {
    const auto overtaken =
        std::find_if(pending.rbegin(), pending.rend(), [&](const Launch &launch) { return DependsOn(launch, write); });
    if (overtaken == pending.rend()) {
        return;
    }
    if (overtaken->mayHaveBeenAwaited) {
        Unsupported(
            Format("calls %s on a context that an earlier kernel reads, after a wait for another stream than "
                   "that kernel's",
                   call));
    }
    KnownMisuse(
        Format("%s changes a context at once, but a kernel of call %u reads those bytes, and is presumed to "
               "run later; pass them as the kernel's arguments, or call aclrtSynchronizeStream first",
               call, overtaken->call + 1));
    pending.clear();
}

}  // namespace

bool InTrial() { return inTrial; }

void RunKernel(Kernel kernel, const std::vector<char> &arguments, const Thread &stream) {
    ForgetRefusal();
    // A kernel that fails before any call of the API is blamed on this line.
    Record("KernelStart").Add("thread", stream.id).Send();
    Launch launch = {kernel, arguments, stream.id, CurrentCall()};
    pending.push_back(launch);
    const KernelScope scope;
    if (FollowsHostAddress(launch)) {
        SpoilHostAddresses(launch);
    }
    // The loader ends the process without notice if a function is missing.
    Flush();
    if (const unsigned int result = kernel(launch.arguments.data())) {
        BlameRefusal();
        const std::string name = ResultName(static_cast<HcclResult>(result));
        Crash(Format("has a kernel that returns %s, which the host never sees; this was its last call", name.c_str()),
              LastStack());
    }
    NeedBatchClosed();
    Record("KernelEnd", 0).Send();
}

void NoteHostWait(const Thread &thread) {
    const auto isDone = [&thread](const Launch &launch) {
        return launch.thread == thread.id && launch.call <= thread.lastCall.value_or(CurrentCall());
    };
    pending.erase(std::remove_if(pending.begin(), pending.end(), isDone), pending.end());
    for (Launch &launch : pending) {
        launch.mayHaveBeenAwaited |= launch.thread != thread.id;
    }
}

void WriteToDevice(const char *call, char *start, uint64_t bytes, const std::function<void()> &write) {
    const DeviceAccess access;
    const std::vector<char> before(start, start + bytes);
    write();
    if (!pending.empty() && !std::equal(before.begin(), before.end(), start)) {
        std::copy(before.begin(), before.end(), start);
        CheckOvertaking(call, write);
        write();
    }
    const std::vector<char *> words = FindHostAddresses(start, bytes);
    hostAddresses.insert(words.begin(), words.end());
}

}  // namespace hcclcheck
