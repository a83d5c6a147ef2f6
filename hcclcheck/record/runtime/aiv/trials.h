// Runs one core again, alone, with other values that its reads could have seen.
//
// A core's way depends only on the values that it reads. If it does the same with the others, one run stands for all.
#pragma once

#include "machine.h"

namespace hcclcheck::aiv {

struct Trial {
    uint64_t bits;
    Tick write;               // the one that gives this value, or that is missing from it
    bool isTooEarly = false;  // the wait must not end on it
};

// For each read of a script, the value to give it. Null for that of the real run.
using Choices = std::vector<const Trial *>;

inline Witness WitnessOf(const Read &read) {
    const char *verb = read.first == read.last ? "reads " : "polls ";
    return {history.accesses[read.last].run, read.stack, verb + read.cell->Name()};
}

// `write` is the store that left the bytes unset, or 0 if nothing has written them.
inline Fault UnsetFlag(const Read &read, Tick write) {
    const Witness reader = WitnessOf(read);
    Fault fault = {"flag-race",
                   NameOfRun(reader.run) + " can read the flag at " + read.cell->Name() + " before anything has set it",
                   {reader},
                   "it is presumed to hold any value then; clear flags with aclrtMemset before HcclChannelAcquire"};
    if (write != 0) {
        fault.witnesses.push_back(WitnessOf(write));
        fault.note = "the last store before the read put bytes there that the kernel never set";
    }
    return fault;
}

class TriedCore : public Core {
public:
    TriedCore(uint32_t run, const Choices &choices) : Core(run), script_(scripts[run]), choices_(choices) {}

    void Try() {
        if (Resume() && (next_ != script_.reads.size() || digest_ != script_.digest || IsTooEarly())) {
            ReportOtherWay();
        }
    }

    // Bytes that nothing has set read as 0 this time. That shows whether their value matters.
    void TryWithZeros() {
        readsZeros_ = true;
        Try();
    }

private:
    // For the idle turns of its polls.
    static constexpr Tick SPARE_TURNS = 256;

    Tick Log(Pipe, uint64_t, uint32_t, StackId) override {
        if (++ticks_ > history.runs[run_].accesses.size() + SPARE_TURNS * script_.reads.size()) {
            Leave();
        }
        return ticks_;
    }

    uint64_t ReadScalar(const Question &question) override {
        const auto read = script_.scalarReads.find({question.address, question.bytes});
        if (read == script_.scalarReads.end()) {
            Leave();
        }
        return ValueOf(read->second);
    }

    uint64_t ReadFirst(const Question &question) override {
        if (next_ == script_.reads.size() || IsTooEarly()) {
            Leave();
        }
        const Read &read = script_.reads[next_];
        if (read.digest != digest_ || read.cell->address != question.address || read.cell->bytes != question.bytes) {
            Leave();
        }
        trial_ = choices_[next_++];
        if (trial_ != nullptr || (!read.taken.empty() && changedWrite_ == 0)) {
            changed_ = &read;
            changedWrite_ = trial_ != nullptr ? trial_->write : 0;
        }
        return Answer();
    }

    uint64_t ReadAgain(const Question &, bool spins) override {
        const Read &read = script_.reads[next_ - 1];
        if (spins && trial_ == nullptr) {
            // The real run got past an earlier wait on this cell only because it saw each value in turn.
            read.taken.empty() ? Leave() : ReportMissedValue(read, read.taken.back(), read.content.bits);
            coroutine_.YieldForEver();
        }
        if (spins && !trial_->isTooEarly) {
            ReportMissedValue(read, trial_->write, trial_->bits);
        }
        trial_ = spins ? nullptr : trial_;
        return Answer();
    }

    uint64_t ReadUnsetUb(const Witness &reader) override {
        if (!readsZeros_) {
            return UNSET_PATTERN;
        }
        zeroed_ = {"api-misuse",
                   "the work of " + NameOfRun(run_) + " depends on bytes of UB that nothing has set",
                   {reader},
                   "UB is presumed to hold any value when a kernel starts; set the bytes, or copy into them first"};
        return 0;
    }

    uint64_t Answer() {
        const Read &read = script_.reads[next_ - 1];
        return trial_ != nullptr ? LowBytes(trial_->bits, read.cell->bytes) : ValueOf(read);
    }

    uint64_t ValueOf(const Read &read) {
        uint64_t bits = read.content.bits;
        if (readsZeros_ && read.GoesOnUnset()) {
            zeroed_ = UnsetFlag(read, read.WriteBefore());
            bits &= ~read.content.unset;
        }
        return LowBytes(bits, read.cell->bytes);
    }

    bool IsTooEarly() const { return trial_ != nullptr && trial_->isTooEarly; }

    void ReportMissedValue(const Read &read, Tick write, uint64_t bits) const {
        const Cell &cell = *read.cell;
        const std::string message = Format(
            "%s can wait for ever: %s can change the flag at %s to %ld before it is read", NameOfRun(run_).c_str(),
            NameOfRun(history.accesses[write].run).c_str(), cell.Name().c_str(), Signed(bits, cell.bytes));
        faults.Add(
            {IsAdd(write) ? "flag-race" : "flag-overwritten",
             message,
             {WitnessOf(read), WitnessOf(write)},
             "let the writer wait until the flag has been read, or let the wait accept later values, as with >="});
    }

    void ReportOtherWay() const {
        if (zeroed_) {
            return faults.Add(*zeroed_);
        }
        if (changed_ == nullptr) {
            GiveUp("does something else when it is run again, as with a static variable", script_.reads[0].stack);
        }
        const std::string flag = changed_->cell->Name();
        if (IsTooEarly()) {
            faults.Add({"flag-race",
                        NameOfRun(run_) + " can end its wait for the counter at " + flag + " without one of the adds",
                        {WitnessOf(*changed_), WitnessOf(trial_->write)},
                        "the count does not tell which cores have added to it"});
        } else if (changedWrite_ != 0) {
            faults.Add({DOUBT,
                        "has a kernel whose work depends on when it reads the flag at " + flag,
                        {WitnessOf(*changed_), WitnessOf(changedWrite_)}});
        } else {
            faults.Add({DOUBT,
                        "has a kernel whose work depends on how long it waits for the flag at " + flag,
                        {WitnessOf(*changed_)}});
        }
    }

    [[noreturn]] void Leave() {
        ReportOtherWay();
        coroutine_.YieldForEver();
    }

    // A fault that the real run did not have makes the digests differ.
    void Report(const Fault &fault) override {
        if (!faults.Has(fault)) {
            Note(fault.witnesses[0].stack);
        }
    }

    void Stored(Tick, const std::vector<Part> &) override {}
    void Meet() override {}
    [[noreturn]] void Hang(const Fault &) override { Leave(); }
    bool HasHeardOf(Tick) override { return script_.heard.count({digest_, Site()}) != 0; }

    const Script &script_;
    const Choices &choices_;
    size_t next_ = 0;
    Tick ticks_ = 0;
    const Trial *trial_ = nullptr;
    // The latest read that went otherwise than in the real run.
    const Read *changed_ = nullptr;
    Tick changedWrite_ = 0;
    bool readsZeros_ = false;
    std::optional<Fault> zeroed_;  // of the latest read that got zeros
};

}  // namespace hcclcheck::aiv
