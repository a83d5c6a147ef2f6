#include "algorithms.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "include/stand_in/library_calls.h"
#include "rank.h"
#include "sides.h"

namespace hcclcheck {
namespace {

// A probe shares it with the process that has forked it.
struct Answer {
    char name[256];
    HcclResult result;
};

Answer *answer = nullptr;
// Never destroyed, and there before a library's static objects are made.
auto &registered = *new std::vector<std::pair<int, std::string>>;

std::string EngineOf(const std::string &algorithm) {
    const std::string start = algorithm.substr(0, 3);
    return start == "Ccu" ? "CCU" : start == "Aiv" ? "AIV" : "AICPU";
}

void StartProbing() {
    for (const auto &[type, name] : registered) {
        Record("Offered", 0).Add("command", type).Text("name", name).Send();
    }
    void *shared = mmap(nullptr, sizeof(Answer), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        Unsupported("cannot be probed, as there is no memory");
    }
    answer = static_cast<Answer *>(shared);
    if (!job.deviceLibrary.empty()) {
        LoadLibrary(job.deviceLibrary.c_str());
    }
}

}  // namespace

void NoteRegistered(int type, const char *name) { registered.emplace_back(type, name); }

void NoteChosen(const char *name, bool isRegistered) {
    if (answer != nullptr) {
        snprintf(answer->name, sizeof(answer->name), "%s", name);
        if (job.probing == Probing::untilChosen) {
            _exit(0);
        }
    }
    Record("Chosen", 0).Text("name", name).Send();
    if (!isRegistered) {
        Crash(Format("chooses the algorithm %s, which is not registered%s", name,
                     InKernel() ? " in the kernel's library" : " for this collective"));
    }
}

const char *ForcedAlgorithm() { return job.forcedAlgorithm.c_str(); }

int RefuseOtherEngine(const char *chosen) {
    if (EngineOf(chosen) == EngineOf(job.forcedAlgorithm)) {
        return 0;
    }
    printf("error: %s cannot be forced, as the library makes this call on %s\n", ForcedAlgorithm(),
           EngineOf(chosen).c_str());
    return HCCL_E_NOT_SUPPORT;
}

void MissingCall(const char *name) { NotRecorded(name); }

void Probe(const Invocation &invocation, const std::function<HcclResult()> &call) {
    if (answer == nullptr) {
        StartProbing();
    }
    *answer = {};
    Flush();
    const pid_t child = fork();
    if (child < 0) {
        Unsupported("cannot be probed, as no process can be started");
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        itimerval cpuTime = {};
        cpuTime.it_value.tv_sec = job.limits.cpuSeconds;
        setitimer(ITIMER_PROF, &cpuTime, nullptr);
        DivertRecords(open("/dev/null", O_WRONLY));
        answer->result = call();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    Record record("Probed", 0);
    record.Add("call", invocation.call).Text("name", answer->name).Add("has_fault", status != 0);
    record.Text("result", ResultName(answer->result)).Send();
    if (&invocation == &job.ranks[myRank].invocations.back()) {
        Record("Done", 0).Send();
        Finish(FAULT_EXIT);
    }
}

}  // namespace hcclcheck
