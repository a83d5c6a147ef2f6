// A job is numbers and quoted strings, with each list after its length. run/job.py writes it.
#include "job.h"

#include "lists.h"

namespace hcclcheck {

Job job;
uint32_t myRank = 0;

static std::istream &operator>>(std::istream &text, Argument &argument) {
    return text >> argument.isArray >> argument.words;
}

static std::istream &operator>>(std::istream &text, Invocation &invocation) {
    return text >> invocation.call >> invocation.stream >> invocation.symbol >> invocation.arguments;
}

static std::istream &operator>>(std::istream &text, Memory &memory) {
    return text >> memory.tag >> memory.address >> memory.bytes;
}

static std::istream &operator>>(std::istream &text, Offer &offer) {
    return text >> offer.channel >> offer.peer >> offer.acquisition >> offer.memories >> offer.exchangeInfo;
}

static std::istream &operator>>(std::istream &text, Rank &rank) {
    return text >> rank.pod >> rank.server >> rank.device >> rank.ccl >> rank.invocations >> rank.offers;
}

bool ReadJob(std::istream &text) {
    Limits &limits = job.limits;
    text >> job.libraries >> job.hostLibrary >> job.deviceLibrary >> job.soc;
    text >> job.machine.dies >> job.machine.fabric >> job.machine.engine;
    text >> job.offersAreSettled >> job.deviceStart >> job.deviceEnd >> job.cclBytes;
    text >> limits.cpuSeconds >> limits.wallSeconds >> limits.memoryBytes >> limits.outputBytes >> limits.records;
    int probing = 0;
    text >> job.ranks >> job.forcedAlgorithm >> probing;
    job.probing = static_cast<Probing>(probing);
    text >> job.vectorLibrary >> job.vectorCores >> job.vectorPlan;
    return static_cast<bool>(text);
}

bool IsOnDevice(const void *address) {
    const auto number = reinterpret_cast<uint64_t>(address);
    return job.deviceStart <= number && number < job.deviceEnd;
}

}  // namespace hcclcheck
