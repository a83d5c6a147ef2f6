// All that the cores have done in device memory, and which of it is before which in every schedule.
//
// A core learns of others only on its scalar pipe, at a `Point`. Of its own pipes it always knows a prefix, since an
// event or a barrier waits for all earlier work of a pipe. So a clock needs only a few numbers for each core.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>
#include <vector>

#include "include/vector_calls.h"
#include "plan.h"

namespace hcclcheck::aiv {

// The number of an access in the order in which they ran, from 1.
using Tick = uint32_t;
// For each pipe of a core, the last work that is known to be done. S and V count their own work.
using Done = std::array<Tick, ALL_PIPES>;

inline bool IsAtomic(Reduction reduction) { return reduction.op >= 0; }
inline bool operator==(Reduction one, Reduction other) { return one.op == other.op && one.type == other.type; }

// What some bytes hold. The byte at an address is that of the source at `address + shift`.
struct Value {
    enum Kind : uint8_t { UNSET, CONSTANT, LOADED, COMPUTED };

    Kind kind = UNSET;
    uint64_t source = 0;  // a pattern, the tick of a load, or an index of `computations`
    uint64_t shift = 0;

    Value Moved(uint64_t from, uint64_t to) const { return {kind, source, shift + from - to}; }
};

struct Computation {
    Value left, right;
    Reduction reduction;
    StackId stack;
};

// Bytes of a store that have one source.
struct Part {
    uint64_t address, bytes;
    Value value;
};

struct Access {
    uint64_t address;
    uint32_t bytes;
    StackId stack;
    uint32_t run, point;
    Tick loadsDone, storesDone;  // of its own core, when it starts
    uint32_t firstPart = 0, endPart = 0;
    Pipe pipe = S;  // S for a scalar read
    Reduction atomic = {};
    bool isFirst = false;  // the host wrote it before any kernel could
    bool isAsked = false;  // a load of which the kernel has read a value
    bool isTaken = false;  // a store that has let a wait go on

    uint64_t End() const { return address + bytes; }
};

// One core in one launch. Each host has a run too.
struct Run {
    int32_t rank, core, launch;  // the launch is NONE for a host
    std::vector<Tick> accesses;
};

// What a core passes on: all that is before its point, and these prefixes of its own work.
struct Arrival {
    uint32_t run, point;
    Tick loadsDone, storesDone, issued;
    Tick store = 0;  // the flag that carries it, if any
};

class Clock {
public:
    struct Entry {
        Tick loads = 0, stores = 0, issued = 0;

        bool Covers(const Entry &other) const {
            return loads >= other.loads && stores >= other.stores && issued >= other.issued;
        }
        void Raise(const Entry &other) {
            *this = {std::max(loads, other.loads), std::max(stores, other.stores), std::max(issued, other.issued)};
        }
    };

    Entry Of(const Run &run) const { return ranks_[run.rank] == nullptr ? Entry{} : (*ranks_[run.rank])[run.core]; }

    void Join(const Clock &other) {
        for (size_t rank = 0; rank < ranks_.size(); rank++) {
            const Block *mine = ranks_[rank], *theirs = other.ranks_[rank];
            if (Covers(mine, theirs)) {
                continue;
            }
            if (Covers(theirs, mine)) {
                ranks_[rank] = theirs;
                continue;
            }
            Block &both = Edit(rank);
            for (size_t core = 0; core < both.size(); core++) {
                both[core].Raise((*theirs)[core]);
            }
        }
    }

    // The entries of a rank's cores, as a copy that no other clock shares yet.
    std::vector<Entry> &Edit(size_t rank) {
        static std::deque<Block> blocks;
        Block &copy =
            ranks_[rank] == nullptr ? blocks.emplace_back(plan.mostCores + 1) : blocks.emplace_back(*ranks_[rank]);
        ranks_[rank] = &copy;
        return copy;
    }

private:
    using Block = std::vector<Entry>;

    static bool Covers(const Block *one, const Block *other) {
        if (one == other || other == nullptr) {
            return true;
        }
        return one != nullptr && std::equal(one->begin(), one->end(), other->begin(), std::mem_fn(&Entry::Covers));
    }

    std::vector<const Block *> ranks_ = std::vector<const Block *>(plan.ranks);
};

// The kinds of task in a core's trace. Those up to WAIT are points. engines/aiv/records.py has the same numbers.
enum class Step : uint8_t { NOTHING, START, END, SYNC_ALL, WAIT, SET, JOIN, LOAD, STORE, ON_V, ZERO };

struct Point {
    Step kind = Step::NOTHING;
    uint32_t run = 0;
    Tick tick = 0;
    StackId stack = 0;
    uint64_t address = 0, bytes = 0;  // the flag of a wait
    uint32_t previous = 0;
    std::vector<Arrival> arrivals = {};
    Clock clock = {};
};

class History {
public:
    std::deque<Access> accesses = std::deque<Access>(1);
    std::deque<Part> parts;
    std::deque<Computation> computations;
    std::deque<Run> runs;
    std::deque<Point> points;

    Tick Add(const Access &access) {
        const Tick tick = accesses.size();
        accesses.push_back(access);
        runs[access.run].accesses.push_back(tick);
        return tick;
    }

    Tick Now() const { return accesses.size() - 1; }
    const Run &RunOf(Tick tick) const { return runs[accesses[tick].run]; }
    bool IsHosts(Tick tick) const { return RunOf(tick).launch == NONE; }

    // The arrivals are all of one rank.
    void Learn(uint32_t point, const std::vector<Arrival> &arrivals) {
        Point &learner = points[point];
        for (const Arrival &arrival : arrivals) {
            learner.clock.Join(points[arrival.point].clock);
            learner.arrivals.push_back(arrival);
        }
        auto &entries = learner.clock.Edit(runs[arrivals[0].run].rank);
        for (const Arrival &arrival : arrivals) {
            entries[runs[arrival.run].core].Raise({arrival.loadsDone, arrival.storesDone, arrival.issued});
        }
    }

    // The load has seen the store, and the core goes on from `point`.
    void Take(Tick store, Tick load, uint32_t point) {
        Access &flag = accesses[store];
        flag.isTaken = true;
        takers_[store].push_back(load);
        Learn(point, {{flag.run, flag.point, flag.loadsDone, flag.storesDone, store, store}});
    }

    bool IsBefore(Tick first, Tick second) const {
        const Access &earlier = accesses[first], &later = accesses[second];
        if (earlier.isFirst) {
            return true;
        }
        const Run &run = runs[earlier.run];
        Clock::Entry known = points[later.point].clock.Of(run);
        if (earlier.run == later.run) {
            known.Raise({later.loadsDone, later.storesDone, second - 1});
        }
        if (first <= (earlier.pipe == MTE2 ? known.loads : earlier.pipe == MTE3 ? known.stores : known.issued)) {
            return true;
        }
        // A store can be seen while earlier ones of its pipe are still on their way.
        if (!earlier.isTaken) {
            return false;
        }
        const std::vector<Tick> &loads = takers_.at(first);
        return std::any_of(loads.begin(), loads.end(),
                           [&](Tick load) { return load == second || IsBefore(load, second); });
    }

    // Calls `visit(load)` for each load that the value comes from.
    template <typename Visit>
    void ForEachLoad(const Value &value, Visit visit) const {
        if (value.kind == Value::LOADED) {
            visit(static_cast<Tick>(value.source));
        } else if (value.kind == Value::COMPUTED) {
            ForEachLoad(computations[value.source].left, visit);
            ForEachLoad(computations[value.source].right, visit);
        }
    }

private:
    std::unordered_map<Tick, std::vector<Tick>> takers_;
};

inline History history;

}  // namespace hcclcheck::aiv
