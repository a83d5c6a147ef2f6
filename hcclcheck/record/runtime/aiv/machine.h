// Runs all cores of all ranks, each until it has to wait. A rank's launches run one after another.
#pragma once

#include <memory>

#include "cells.h"

namespace hcclcheck::aiv {

// A wait, or a single read of a cell.
struct Read {
    Cell *cell;
    Tick first, last;  // the loads of its first and its last turn
    StackId stack;
    uint64_t digest;  // of what the core had done before
    View start;
    Content content;          // the value with which it goes on
    std::vector<Tick> taken;  // the writes that it has waited for

    // The last write that it is sure to see from the start, or 0.
    Tick WriteBefore() const { return start.next == 0 ? 0 : cell->writes[start.next - 1]; }
    bool IsUnset(const Content &value) const { return LowBytes(value.unset, cell->bytes) != 0; }
    bool GoesOnUnset() const { return taken.empty() && IsUnset(content); }
};

// All that a core's way through its kernel depends on.
struct Script {
    std::vector<Read> reads;
    std::map<std::pair<uint64_t, uint32_t>, Read> scalarReads;
    std::set<std::pair<uint64_t, StackId>> heard;  // the digest and the line, wherever HasHeardOf held
    uint64_t digest = 0;                           // at the end
    bool readsUnsetUb = false;
};

// By run.
inline std::deque<Script> scripts;

class RunningCore;

class Machine {
public:
    // Returns whether every kernel has ended. If not, the faults say why.
    bool RunAll();

    void AwaitWrite(RunningCore *core, uint64_t address) { pollers_.emplace(address, core); }
    void NoteWrite(Tick store);
    void ArriveAtSyncAll(RunningCore *core);

private:
    struct Rank {
        int32_t firstLaunch = 0, launches = 0;
        uint32_t host = 0;  // its run
        Tick lastHostWrite = 0;
        std::vector<uint32_t> ends = {};  // the point after each launch that has ended
        std::vector<std::unique_ptr<RunningCore>> cores = {};
        std::vector<RunningCore *> atSyncAll = {};
        std::vector<Arrival> ended = {};
    };

    void WriteFromHost(const HostWrite &write);
    void StartNextLaunch(int32_t rank);
    void End(RunningCore *core);
    void ReportHang();

    std::vector<Rank> ranks_;
    std::deque<RunningCore *> ready_;
    std::multimap<uint64_t, RunningCore *> pollers_;                            // by the address of their cell
    std::multimap<std::pair<int32_t, int32_t>, const HostWrite *> hostWrites_;  // by rank and launches before
};

inline Machine machine;

inline uint32_t NewPoint(Point point) {
    point.tick = history.Now();
    point.clock = history.points[point.previous].clock;
    history.points.push_back(std::move(point));
    return history.points.size() - 1;
}

inline uint32_t NewRun(int32_t rank, int32_t core, int32_t launch) {
    history.runs.push_back({rank, core, launch, {}});
    scripts.emplace_back();
    return history.runs.size() - 1;
}

class RunningCore : public Core {
public:
    uint32_t point;
    // Why the core cannot go on, while it waits for a flag or an event.
    std::function<Fault()> obstacle;
    StackId syncAllAt = 0;

    RunningCore(uint32_t run, uint32_t start) : Core(run), point(start), start_(start) {}

    uint32_t Number() const { return run_; }
    int32_t Call() const { return launch_.call; }

    Arrival Arrive() const {
        const Done done = pipes_.Gate(S);
        scripts[run_].digest = digest_;
        return {run_, point, done[MTE2], done[MTE3], history.Now()};
    }

private:
    static constexpr Tick MOST_ACCESSES = 20'000'000;
    static constexpr uint64_t MOST_COPIED_BYTES = 1 << 21;

    Tick Log(Pipe pipe, uint64_t address, uint32_t bytes, StackId site) override {
        NeedReachable(pipe, address, bytes);
        if (bytes >= MOST_COPIED_BYTES) {
            Misuse(Format("a kernel copies %u bytes at once, and the most is %lu", bytes, MOST_COPIED_BYTES - 1));
        }
        if (history.Now() == MOST_ACCESSES) {
            Unsupported(Format("passes hcclcheck's limit of %u copies for all cores", MOST_ACCESSES), site);
        }
        // The scalar cache can hold what was there when the launch began.
        const Done done = pipe == S ? Done{} : pipes_.Gate(pipe);
        Access access = {address, bytes, site, run_, pipe == S ? start_ : point, done[MTE2], done[MTE3]};
        access.pipe = pipe;
        access.atomic = pipe == MTE3 ? atomic_ : Reduction{};
        return history.Add(access);
    }

    void NeedReachable(Pipe pipe, uint64_t address, uint32_t bytes) const {
        const Region *region = plan.Find(address);
        const char *verb = pipe == MTE3 ? "stores to" : "loads from";
        if (region == nullptr) {
            const char *where = address < 1 << 16 ? "a null address" : "an address in no input, output, ccl or context";
            Misuse(Format("core %ld %s %s", block_idx, verb, where));
        }
        if (region->call != NONE && region->call != launch_.call) {
            Misuse(Format("core %ld %s the %s of call %d in call %d; each call can have other buffers", block_idx, verb,
                          region->name.c_str(), region->call + 1, launch_.call + 1));
        }
        if (!plan.IsOffered(launch_, *region, address, bytes)) {
            Misuse(Format("core %ld %s %s, but rank %d has not offered all of that to this rank", block_idx, verb,
                          plan.Name(address, bytes).c_str(), region->rank));
        }
    }

    void Stored(Tick store, const std::vector<Part> &parts) override {
        Access &access = history.accesses[store];
        access.firstPart = history.parts.size();
        history.parts.insert(history.parts.end(), parts.begin(), parts.end());
        access.endPart = history.parts.size();
        machine.NoteWrite(store);
    }

    Read NewRead(const Question &question, Tick load) {
        if (plan.Find(question.address)->kind == Region::CALLERS) {
            GiveUp("reads a value of the input or the output");
        }
        if (plan.HoldsData(question.address)) {
            GiveUp("reads a value of the ccl while other engines move data");
        }
        Cell &cell = cells.At(question.address, question.bytes);
        const View view = cells.Oldest(cell, load);
        return {&cell, load, load, Site(), digest_, view, view.content, {}};
    }

    static uint64_t Answer(const Read &read) {
        if (LowBytes(read.content.opaque, read.cell->bytes) != 0) {
            GiveUp("reads a value that comes from the data or from a computation");
        }
        return LowBytes(read.content.bits, read.cell->bytes);
    }

    uint64_t ReadScalar(const Question &question) override {
        const Tick tick = Log(S, question.address, question.bytes, Site());
        auto &reads = scripts[run_].scalarReads;
        auto read = reads.find({question.address, question.bytes});
        if (read == reads.end()) {
            read = reads.emplace(std::pair(question.address, question.bytes), NewRead(question, tick)).first;
        }
        read->second.last = tick;
        return Answer(read->second);
    }

    uint64_t ReadFirst(const Question &question) override {
        history.accesses[question.load].isAsked = true;
        const Read &read = scripts[run_].reads.emplace_back(NewRead(question, question.load));
        next_ = read.start.next;
        return Answer(read);
    }

    uint64_t ReadAgain(const Question &question, bool spins) override {
        history.accesses[question.load].isAsked = true;
        Read &read = scripts[run_].reads.back();
        read.last = question.load;
        while (spins && !TakeNextWrite(read)) {
            obstacle = [this, &read] { return EndlessWait(read); };
            machine.AwaitWrite(this, question.address);
            coroutine_.Yield();
            obstacle = nullptr;
        }
        return Answer(read);
    }

    uint64_t ReadUnsetUb(const Witness &) override {
        scripts[run_].readsUnsetUb = true;
        return UNSET_PATTERN;
    }

    bool TakeNextWrite(Read &read) {
        const Cell &cell = cells.At(read.cell->address, read.cell->bytes);
        while (next_ < cell.writes.size()) {
            const Tick write = cell.writes[next_++];
            // A call has to end even if no other follows it.
            if (CallOf(write) > launch_.call || history.IsBefore(write, read.first) ||
                (IsAdd(write) && cells.Amount(cell, write) == 0)) {
                continue;
            }
            if (read.taken.empty()) {
                point = NewPoint({Step::WAIT, run_, 0, Site(), cell.address, cell.bytes, point});
            }
            read.taken.push_back(write);
            read.content = cells.After(cell, read.content, write);
            history.Take(write, read.last, point);
            return true;
        }
        return false;
    }

    static int32_t CallOf(Tick write) {
        return history.IsHosts(write) ? plan.writes[history.accesses[write].stack].call
                                      : plan.launches[history.RunOf(write).launch].call;
    }

    Fault EndlessWait(const Read &read) const {
        const Cell &cell = *read.cell;
        const std::string flag = cell.Name();
        Fault fault = {"deadlock",
                       NameOfRun(run_) + " waits for ever for the flag at " + flag,
                       {{run_, read.stack, "polls " + flag}},
                       "nothing has written the flag"};
        const Tick write = read.taken.empty() ? read.WriteBefore() : read.taken.back();
        if (write != 0) {
            fault.note =
                Format("the flag stays at %ld, which does not end the wait", Signed(read.content.bits, cell.bytes));
            if (read.IsUnset(read.content)) {
                fault.note = "the last store to the flag put bytes there that the kernel never set";
            }
            fault.witnesses.push_back(WitnessOf(write));
        }
        return fault;
    }

    void Meet() override {
        syncAllAt = Site();
        machine.ArriveAtSyncAll(this);
        coroutine_.Yield();
    }

    void Report(const Fault &fault) override { faults.Add(fault); }

    [[noreturn]] void Hang(const Fault &fault) override {
        obstacle = [fault] { return fault; };
        coroutine_.YieldForEver();
    }

    bool HasHeardOf(Tick tick) override {
        const Done done = pipes_.Gate(S);
        // An access of no bytes stands for this moment of the scalar pipe.
        Access now = {0, 0, 0, run_, point, done[MTE2], done[MTE3]};
        history.accesses.push_back(now);
        const bool isDone = history.IsBefore(tick, history.Now());
        history.accesses.pop_back();
        if (isDone) {
            scripts[run_].heard.emplace(digest_, Site());
        }
        return isDone;
    }

    const uint32_t start_;
    size_t next_ = 0;  // the first write of the polled cell that the core has not seen
};

inline bool Machine::RunAll() {
    history.points.emplace_back();
    ranks_.resize(plan.ranks);
    for (int32_t launch = plan.launches.size() - 1; launch >= 0; launch--) {
        Rank &rank = ranks_[plan.launches[launch].rank];
        rank.firstLaunch = launch;
        rank.launches++;
    }
    for (uint32_t rank = 0; rank < plan.ranks; rank++) {
        ranks_[rank].host = NewRun(rank, plan.mostCores, NONE);
    }
    for (const HostWrite &write : plan.writes) {
        if (write.isFirst) {
            WriteFromHost(write);
        } else {
            hostWrites_.emplace(std::pair(write.rank, write.launchesBefore), &write);
        }
    }
    for (uint32_t rank = 0; rank < plan.ranks; rank++) {
        StartNextLaunch(rank);
    }
    while (!ready_.empty()) {
        RunningCore *core = ready_.front();
        ready_.pop_front();
        if (core->Resume()) {
            End(core);
        }
    }
    if (std::all_of(ranks_.begin(), ranks_.end(), [](const Rank &rank) { return rank.cores.empty(); })) {
        return true;
    }
    ReportHang();
    return false;
}

inline void Machine::NoteWrite(Tick store) {
    const Access &access = history.accesses[store];
    if (plan.HoldsData(access.address)) {
        return;
    }
    cells.Add(store);
    // A cell has at most 8 bytes.
    const auto first = pollers_.lower_bound(access.address - 7), last = pollers_.lower_bound(access.End());
    std::for_each(first, last, [this](const auto &poller) { ready_.push_back(poller.second); });
    pollers_.erase(first, last);
}

inline void Machine::ArriveAtSyncAll(RunningCore *core) {
    Rank &rank = ranks_[history.runs[core->Number()].rank];
    rank.atSyncAll.push_back(core);
    if (rank.atSyncAll.size() < rank.cores.size()) {
        return;
    }
    const RunningCore &first = *rank.cores[0];
    const uint32_t point = NewPoint({Step::SYNC_ALL, first.Number(), 0, first.syncAllAt});
    std::vector<Arrival> arrivals;
    for (const auto &member : rank.cores) {
        arrivals.push_back(member->Arrive());
        member->point = point;
        ready_.push_back(member.get());
    }
    history.Learn(point, arrivals);
    rank.atSyncAll.clear();
}

// The host does not wait for its launches, so the write is after only those that it has synchronised with.
inline void Machine::WriteFromHost(const HostWrite &write) {
    Rank &rank = ranks_[write.rank];
    const uint32_t point = write.isFirst || write.launchesAwaited == 0 ? 0 : rank.ends[write.launchesAwaited - 1];
    Access access = {write.address, 0, write.stack, rank.host, point, 0, rank.lastHostWrite};
    access.pipe = MTE3;
    access.isFirst = write.isFirst;
    access.firstPart = history.parts.size();
    for (const Stretch &stretch : write.stretches) {
        history.parts.push_back({access.End(), stretch.bytes, {Value::CONSTANT, stretch.pattern, -access.End()}});
        access.bytes += stretch.bytes;
    }
    access.endPart = history.parts.size();
    NoteWrite(rank.lastHostWrite = history.Add(access));
}

inline void Machine::StartNextLaunch(int32_t number) {
    Rank &rank = ranks_[number];
    const int32_t ended = rank.ends.size();
    for (auto [write, last] = hostWrites_.equal_range({number, ended}); write != last; ++write) {
        WriteFromHost(*write->second);
    }
    if (ended == rank.launches) {
        return;
    }
    const int32_t launch = rank.firstLaunch + ended;
    const uint32_t firstRun = history.runs.size();
    const uint32_t start = NewPoint({Step::START, firstRun, 0, 0, 0, 0, ended == 0 ? 0 : rank.ends.back()});
    history.points[start].clock.Edit(number)[plan.mostCores].stores = rank.lastHostWrite;
    for (uint32_t core = 0; core < plan.launches[launch].cores; core++) {
        rank.cores.push_back(std::make_unique<RunningCore>(NewRun(number, core, launch), start));
        ready_.push_back(rank.cores.back().get());
    }
}

inline void Machine::End(RunningCore *core) {
    const Run &run = history.runs[core->Number()];
    Rank &rank = ranks_[run.rank];
    rank.ended.push_back(core->Arrive());
    if (rank.ended.size() < rank.cores.size()) {
        return;
    }
    rank.ends.push_back(NewPoint({Step::END, core->Number()}));
    history.Learn(rank.ends.back(), std::exchange(rank.ended, {}));
    rank.cores.clear();
    StartNextLaunch(run.rank);
}

// One fault, for the earliest call that hangs. The likeliest cause leads, and each other line that waits follows.
inline void Machine::ReportHang() {
    constexpr size_t MOST_WITNESSES = 5;
    enum Weight { CAUSE, POLL, SYNC_ALL };
    std::multimap<std::tuple<int32_t, Weight, int32_t, size_t>, Fault> hangs;
    for (const Rank &rank : ranks_) {
        for (const auto &core : rank.cores) {
            if (core->obstacle) {
                const Fault fault = core->obstacle();
                const size_t reads = scripts[core->Number()].reads.size();
                hangs.emplace(std::tuple(core->Call(), POLL, rank.ends.size(), reads), fault);
            }
        }
        if (rank.atSyncAll.empty()) {
            continue;
        }
        const RunningCore &core = *rank.atSyncAll[0];
        Fault fault = {"deadlock",
                       NameOfRun(core.Number()) + " waits for ever in SyncAll",
                       {{core.Number(), core.syncAllAt, "waits in SyncAll"}}};
        if (!rank.ended.empty()) {
            fault.message += Format(", as core %d has left the kernel", history.runs[rank.ended[0].run].core);
            fault.note = "every core of a launch has to call SyncAll equally often, even one that has no data";
        }
        hangs.emplace(std::tuple(core.Call(), rank.ended.empty() ? SYNC_ALL : CAUSE, rank.ends.size(), 0), fault);
    }
    const int32_t call = std::get<0>(hangs.begin()->first);
    Fault first = hangs.begin()->second;
    std::set<StackId> shown = {first.witnesses[0].stack};
    for (const auto &[key, hang] : hangs) {
        if (std::get<0>(key) == call && first.witnesses.size() < MOST_WITNESSES &&
            shown.insert(hang.witnesses[0].stack).second) {
            first.witnesses.push_back(hang.witnesses[0]);
        }
    }
    faults.Add(first);
}

}  // namespace hcclcheck::aiv
