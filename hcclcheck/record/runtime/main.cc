// The supervisor. It reads a job, runs each rank in a process of its own, and watches its time and output.
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

#include "job.h"
#include "rank.h"
#include "report.h"

namespace hcclcheck {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t KEPT_OUTPUT_BYTES = 4096;
constexpr int POLL_MILLISECONDS = 20;
// For a rank to report where it is, once it has been told to stop.
constexpr std::chrono::seconds GRACE(3);

struct Output {
    std::string tail;
    uint64_t bytes = 0;

    // False if there is nothing to read for now.
    bool ReadFrom(int pipe, int milliseconds) {
        pollfd waiting = {pipe, POLLIN, 0};
        char piece[1 << 16];
        const ssize_t size = poll(&waiting, 1, milliseconds) > 0 ? read(pipe, piece, sizeof(piece)) : 0;
        if (size <= 0) {
            return false;
        }
        bytes += size;
        tail.append(piece, size);
        tail.erase(0, tail.size() - std::min(tail.size(), KEPT_OUTPUT_BYTES));
        return true;
    }
};

// Returns the status of the process.
int Watch(pid_t child, int pipe, Output &output) {
    auto deadline = Clock::now() + std::chrono::seconds(job.limits.wallSeconds);
    bool told = false;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (!output.ReadFrom(pipe, POLL_MILLISECONDS)) {
            // A closed pipe does not block.
            usleep(100);
        }
        const bool isLate = Clock::now() > deadline;
        if (told && isLate) {
            kill(child, SIGKILL);
        } else if (!told && (isLate || output.bytes > job.limits.outputBytes)) {
            kill(child, isLate ? SIGXCPU : SIGXFSZ);
            told = true;
            deadline = Clock::now() + GRACE;
        }
    }
    while (output.bytes <= job.limits.outputBytes && output.ReadFrom(pipe, 0)) {
    }
    return status;
}

// False if the rank met a fault.
bool Supervise() {
    Record("rank", 0).Add("rank", myRank).Send();
    Flush();
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        perror("cannot start a rank");
        exit(1);
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGTERM, SIG_DFL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        close(ends[0]);
        close(ends[1]);
        setvbuf(stdout, nullptr, _IOLBF, 0);
        RunRank();
    }
    close(ends[1]);
    Output output;
    const int status = Watch(child, ends[0], output);
    close(ends[0]);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_ROOM_EXIT) {
        exit(NO_ROOM_EXIT);
    }
    Record("exit", 0).Add("signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0).Text("output", output.tail).Send();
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
    // Blocked signals are inherited, and would keep that one away, and those of the guards.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (argc != 2 || getppid() != atoi(argv[1])) {
        std::cerr << "hcclcheck has ended\n";
        return 1;
    }
    if (!ReadJob(std::cin)) {
        std::cerr << "the job is not whole\n";
        return 1;
    }
    OpenRecords();
    while (myRank < job.ranks.size() && Supervise()) {
        myRank++;
    }
    return 0;
}
