// The supervisor. It reads a job, runs each rank in a process of its own, and watches its time and output.
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>

#include "guards.h"
#include "job.h"
#include "output.h"
#include "rank.h"
#include "report.h"
#include "switch.h"
#include "watch.h"

unsigned hcclcheck_edit = 0;

namespace hcclcheck {
namespace {

using Clock = std::chrono::steady_clock;

constexpr timespec POLL = {0, 20'000'000};
// For a rank to report where it is, once it has been told to stop.
constexpr std::chrono::seconds GRACE(3);

// std::cin would read it a character at a time.
std::string StandardInput() {
    std::string text;
    char piece[4096];
    while (const size_t size = fread(piece, 1, sizeof(piece), stdin)) {
        text.append(piece, size);
    }
    return text;
}

void MaskChildSignal(int how, sigset_t &signals) {
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(how, &signals, nullptr);
}

// Returns the status of the process.
int Await(pid_t child) {
    sigset_t ended;
    MaskChildSignal(SIG_BLOCK, ended);
    auto deadline = Clock::now() + std::chrono::seconds(job.limits.wallSeconds);
    bool told = false;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        sigtimedwait(&ended, nullptr, &POLL);
        const bool isLate = Clock::now() > deadline;
        if (told && isLate) {
            kill(child, SIGKILL);
        } else if (!told && (isLate || OutputBytes() > job.limits.outputBytes)) {
            kill(child, isLate ? SIGXCPU : SIGXFSZ);
            told = true;
            deadline = Clock::now() + GRACE;
        }
    }
    MaskChildSignal(SIG_UNBLOCK, ended);
    return status;
}

// False if the rank met a fault.
bool Supervise() {
    Record("rank", 0).Add("rank", myRank).Send();
    Flush();
    ClearOutput();
    StartSteps();
    const pid_t child = fork();
    if (child < 0) {
        perror("cannot start a rank");
        exit(1);
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGTERM, SIG_DFL);
        RedirectOutput();
        RunRank();
    }
    const int status = Await(child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_ROOM_EXIT) {
        exit(NO_ROOM_EXIT);
    }
    Record record("exit", 0);
    record.Add("signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    record.Text("output", LastOutput()).Text("first_error", FirstErrorLine()).Send();
    Flush();
    return status == 0;
}

void NeedJob(std::istream &&text) {
    if (!ReadJob(text)) {
        std::cerr << "the job is not whole\n";
        exit(1);
    }
}

void SuperviseAll() {
    myRank = 0;
    while (myRank < job.ranks.size() && Supervise()) {
        myRank++;
    }
}

// Each request is a line with the edit, the most steps and the length of the job, and then the job.
void Stay() {
    // An operator that reads its standard input must not get the requests.
    FILE *requests = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r");
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    uint64_t mostSteps = 0;
    bool isFirst = true;
    for (size_t length = 0; fscanf(requests, "%u %lu %zu%*c", &hcclcheck_edit, &mostSteps, &length) == 3;) {
        std::string text(length, ' ');
        text.resize(fread(text.data(), 1, length, requests));
        NeedJob(std::istringstream(text));
        OpenWatch();
        // All jobs have the same libraries, and each rank finds them loaded.
        for (size_t number = 0; isFirst && number < job.libraries.size(); number++) {
            dlopen(job.libraries[number].c_str(), RTLD_LAZY | RTLD_LOCAL);
        }
        isFirst = false;
        CountSteps(mostSteps);
        SuperviseAll();
        Record("end", 0).Add("steps", MostStepsTaken()).Send();
        Flush();
    }
}

// The rank runs in this very process, and prints to our own output.
void RunAlone(const char *rank, const char *jobFile) {
    NeedJob(std::ifstream(jobFile));
    myRank = atoi(rank);
    DivertRecords(open("/dev/null", O_WRONLY | O_CLOEXEC));
    ClearOutput();
    setvbuf(stdout, nullptr, _IONBF, 0);
    const rlimit mostOutput = {job.limits.outputBytes, job.limits.outputBytes};
    setrlimit(RLIMIT_FSIZE, &mostOutput);
    RunRank();
}

// If hcclcheck dies, all that the operator has started goes too. That needs a process group of our own.
void EndWithParent(pid_t parent) {
    setpgid(0, 0);
    signal(SIGTERM, [](int) { kill(0, SIGKILL); });
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) {
        std::cerr << "hcclcheck has ended\n";
        exit(1);
    }
}

}  // namespace
}  // namespace hcclcheck

// The first argument is the process id of hcclcheck. With no other, one job is read from the standard input.
//   stay              takes jobs until the standard input ends
//   print RANK FILE   runs one rank of the job in that file
//   debug RANK FILE   the same, as a child of gdb
int main(int argc, char **argv) {
    using namespace hcclcheck;
    const std::string mode = argc > 2 ? argv[2] : "";
    signal(SIGCHLD, SIG_DFL);
    // Blocked signals are inherited, and would keep that one away, and those of the guards.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (mode != "debug") {
        EndWithParent(argc > 1 ? atoi(argv[1]) : 0);
    }
    OpenRecords(__builtin_frame_address(0));
    MeasureMemory();
    if (argc == 5) {
        RunAlone(argv[3], argv[4]);
    } else if (mode == "stay") {
        Stay();
    } else {
        NeedJob(std::istringstream(StandardInput()));
        OpenWatch();
        SuperviseAll();
    }
    Finish();
}
