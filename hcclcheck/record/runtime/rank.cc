#include "rank.h"

#include <dlfcn.h>

#include <array>
#include <tuple>

#include "algorithms.h"
#include "guards.h"
#include "job.h"
#include "report.h"
#include "resources.h"
#include "vector_host.h"

namespace hcclcheck {
namespace {

// Every parameter of an entry is an integer or a pointer. On x86_64 and aarch64 each then takes one word, and words
// that are left over do no harm. So one type serves for all entries.
using Word = uint64_t;
using Entry = HcclResult (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
constexpr size_t MOST_WORDS = 10;
constexpr size_t CLEARED_STACK_BYTES = 1 << 18;

// Else a handle that the operator forgets to set would still hold its value from the last call.
void ClearStack() {
    char stack[CLEARED_STACK_BYTES];
    explicit_bzero(stack, sizeof(stack));
}

HcclResult Invoke(Entry entry, const Invocation &invocation, aclrtStream stream) {
    std::array<Word, MOST_WORDS> words = {};
    size_t used = 0;
    for (const Argument &argument : invocation.arguments) {
        words.at(used++) = argument.isArray ? reinterpret_cast<Word>(argument.words.data()) : argument.words.at(0);
    }
    words.at(used++) = reinterpret_cast<Word>(TheComm());
    words.at(used++) = reinterpret_cast<Word>(stream);
    ClearStack();
    return std::apply(entry, words);
}

}  // namespace

void *LoadLibrary(const char *path) {
    // Lazily, since operators refer to functions that only another launch route defines.
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) {
        Record("Unloadable", 0).Text("message", dlerror()).Send();
        Finish(FAULT_EXIT);
    }
    return library;
}

void RunRank() {
    SetGuards();
    if (!job.vectorPlan.empty()) {
        RunVectorCores();
        Record("Done", 0).Send();
        Finish();
    }
    // Stream 0 is the first thread even of a rank that makes no call.
    const std::vector<Invocation> &invocations = job.ranks[myRank].invocations;
    UseCallersStream(invocations.empty() ? 0 : invocations[0].stream, 0);
    void *library = LoadLibrary(job.hostLibrary.c_str());
    for (const Invocation &invocation : invocations) {
        const auto entry = reinterpret_cast<Entry>(dlsym(library, invocation.symbol.c_str()));
        const aclrtStream stream = UseCallersStream(invocation.stream, invocation.call);
        if (job.probing != Probing::off) {
            Probe(invocation, [&] { return Invoke(entry, invocation, stream); });
            continue;
        }
        Record("Call", 0).Add("number", invocation.call).Send();
        // The loader ends the process without notice if a function is missing.
        Flush();
        ForgetRefusal();
        const HcclResult result = Invoke(entry, invocation, stream);
        if (result != HCCL_SUCCESS) {
            BlameRefusal();
            Record("EntryFailed", LastStack()).Text("result", ResultName(result)).Send();
            Finish();
        }
        NeedBatchClosed();
        Record("Return", 0).Send();
    }
    Record("Done", 0).Send();
    Finish();
}

}  // namespace hcclcheck
