// The faults that tasks cannot show. Each is kept once for its lines, and sent at the end.
#pragma once

#include <map>
#include <set>

#include "history.h"

namespace hcclcheck::aiv {

// The code of a fault that only keeps the case from passing. Its message goes after "the operator ".
constexpr const char *DOUBT = "incomplete-trace";

struct Witness {
    uint32_t run;
    StackId stack;
    std::string action;
};

struct Fault {
    std::string code, message;
    std::vector<Witness> witnesses;
    std::string note = "";
};

class Faults {
public:
    void Add(const Fault &fault) {
        const auto [entry, isNew] = places_.try_emplace(KeyOf(fault), kept_.size());
        if (isNew) {
            kept_.push_back({fault, {}});
        }
        kept_[entry->second].ranks.insert(history.runs[fault.witnesses[0].run].rank);
    }

    bool Has(const Fault &fault) const { return places_.count(KeyOf(fault)) != 0; }

    void Send() const {
        for (const auto &[fault, ranks] : kept_) {
            Record record("CoreFault", 0);
            record.Text("code", fault.code).Text("message", fault.message).Text("note", fault.note);
            record.List("ranks", {ranks.begin(), ranks.end()}).Send();
            for (const Witness &witness : fault.witnesses) {
                const Run &run = history.runs[witness.run];
                if (run.launch == NONE) {
                    Record("HostWitness", 0).Add("write", witness.stack).Text("action", witness.action).Send();
                } else {
                    Record line("CoreWitness", witness.stack);
                    line.Add("launch", run.launch).Add("core", run.core).Text("action", witness.action).Send();
                }
            }
        }
    }

private:
    using Key = std::pair<std::string, std::vector<StackId>>;

    struct Kept {
        Fault fault;
        std::set<uint64_t> ranks;
    };

    static Key KeyOf(const Fault &fault) {
        std::vector<StackId> stacks;
        for (const Witness &witness : fault.witnesses) {
            stacks.push_back(witness.stack);
        }
        return {fault.code, stacks};
    }

    std::vector<Kept> kept_;
    std::map<Key, size_t> places_;
};

inline Faults faults;

inline const char *NameOf(Pipe pipe) {
    constexpr const char *NAMES[] = {"S", "MTE2", "MTE3", "V", "ALL"};
    return NAMES[pipe];
}

// As "rank 1 core 3".
inline std::string NameOfRun(uint32_t number) {
    const Run &run = history.runs[number];
    return run.launch == NONE ? Format("the host of rank %d", run.rank) : Format("rank %d core %d", run.rank, run.core);
}

inline Witness WitnessOf(Tick tick) {
    const Access &access = history.accesses[tick];
    const char *verb = access.pipe != MTE3 ? "reads" : IsAtomic(access.atomic) ? "adds to" : "writes";
    const std::string action = std::string(verb) + " " + plan.Name(access.address, access.bytes);
    return {access.run, access.stack, history.IsHosts(tick) ? action : action + " on " + NameOf(access.pipe)};
}

// Ends the process, and makes the case inconclusive. `what` goes after "has a kernel that ".
[[noreturn]] inline void GiveUp(const std::string &what, StackId stack = Here()) {
    Unsupported("has a kernel that " + what + ", which is not modelled", stack);
}

}  // namespace hcclcheck::aiv
