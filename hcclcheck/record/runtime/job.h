// What hcclcheck asks of this run: the machine, the operator's libraries, and the calls of each rank.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

namespace hcclcheck {

struct Limits {
    uint64_t cpuSeconds, wallSeconds, memoryBytes, outputBytes, records;
};

// An argument of an entry: a number, or the address of an array of numbers.
struct Argument {
    bool isArray;
    std::vector<uint64_t> words;
};

// The communicator and the stream follow the arguments.
struct Invocation {
    uint32_t call;
    uint32_t stream;  // which of the caller's
    std::string symbol;
    std::vector<Argument> arguments;
};

struct Memory {
    std::string tag;
    uint64_t address, bytes;
};

// What a rank is known to have offered by the time that it had acquired a channel so often.
struct Offer {
    std::string channel;
    uint32_t peer, acquisition;
    std::vector<Memory> memories;
    std::vector<uint64_t> exchangeInfo;  // the bytes that it sent with that acquisition
};

struct Rank {
    uint32_t pod, server, device;
    uint64_t ccl;
    std::vector<Invocation> invocations;
    std::vector<Offer> offers;
};

// In the words of record/settings.py.
struct Machine {
    std::string dies, fabric, engine;
};

enum class Probing { off, untilChosen, wholeCall };

struct Job {
    // The paths of all the operator's libraries. A frame names its library by its place here.
    std::vector<std::string> libraries;
    std::string hostLibrary, deviceLibrary, soc;
    Machine machine;
    // No further offers will become known, so a query takes the latest.
    bool offersAreSettled;
    // The buffers of all ranks lie between these. Nothing is mapped there.
    uint64_t deviceStart, deviceEnd;
    uint64_t cclBytes;
    Limits limits;
    std::vector<Rank> ranks;
    std::string forcedAlgorithm;
    Probing probing;
    std::string vectorLibrary;
    uint32_t vectorCores;
    // If set, the one rank of the job runs these AIV kernels of all ranks. aiv/plan.h reads it.
    std::string vectorPlan;
};

// Both are set before the operator is loaded.
extern Job job;
extern uint32_t myRank;

// False if the text is not a whole job.
bool ReadJob(std::istream &text);
bool IsOnDevice(const void *address);

}  // namespace hcclcheck
