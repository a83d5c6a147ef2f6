// The supervisor. It reads a job, runs each rank in a process of its own, and watches its time and output.
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <sstream>

#include "guards.h"
#include "job.h"
#include "output.h"
#include "rank.h"
#include "report.h"
#include "watch.h"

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

}  // namespace
}  // namespace hcclcheck

// The one argument is the process id of hcclcheck.
int main(int argc, char **argv) {
    using namespace hcclcheck;
    // If hcclcheck dies, all that the operator has started goes too. That needs a process group of our own.
    setpgid(0, 0);
    signal(SIGTERM, [](int) { kill(0, SIGKILL); });
    signal(SIGCHLD, SIG_DFL);
    // Blocked signals are inherited, and would keep that one away, and those of the guards.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (argc != 2 || getppid() != atoi(argv[1])) {
        std::cerr << "hcclcheck has ended\n";
        return 1;
    }
    if (std::istringstream text(StandardInput()); !ReadJob(text)) {
        std::cerr << "the job is not whole\n";
        return 1;
    }
    OpenRecords(__builtin_frame_address(0));
    OpenWatch();
    MeasureMemory();
    while (myRank < job.ranks.size() && Supervise()) {
        myRank++;
    }
    Finish();
}
