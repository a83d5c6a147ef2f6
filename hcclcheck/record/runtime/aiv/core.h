// One core in one launch: its own memory (UB), its pipes, and how it is seen to poll.
//
// Nothing is known of a poll's condition. A core that comes back to the same read in the same state is spinning.
#pragma once

#include <utility>

#include "../vector_memory.h"
#include "coroutine.h"
#include "pipes.h"
#include "ranges.h"

namespace hcclcheck::aiv {

constexpr uint64_t UNSET_PATTERN = 0xA5A5A5A5A5A5A5A5;

inline uint64_t LowBytes(uint64_t bits, uint64_t bytes) { return bytes >= 8 ? bits : bits & ~(~0ULL << 8 * bytes); }

// The bytes of a constant, from this address on.
inline uint64_t BitsAt(const Value &constant, uint64_t address) {
    const unsigned turn = (address + constant.shift) % 8 * 8;
    return turn == 0 ? constant.source : constant.source >> turn | constant.source << (64 - turn);
}

// Trials can show that such bytes matter, but not that they do not: the kernel may compare them with any value.
inline void DoubtUnset(const Witness &reader) {
    faults.Add({DOUBT, "has a kernel that reads bytes which nothing has set, and may depend on their value", {reader}});
}

// A kernel asks for the value of some bytes of device memory.
struct Question {
    Tick load;  // 0 for a scalar read, which goes past UB
    uint64_t address;
    uint32_t bytes;
};

class Core {
public:
    // The frame of the call that the kernel is making, and the lowest byte of it.
    const void *frame = nullptr;
    const char *stackBottom = nullptr;

    explicit Core(uint32_t run) : run_(run), launch_(plan.launches[history.runs[run].launch]) {}
    virtual ~Core() = default;

    static inline Core *current = nullptr;

    // Returns whether the kernel has ended.
    bool Resume() {
        static int32_t announced = NONE;
        const Run &run = history.runs[run_];
        // So a crash is blamed on the right rank and call.
        if (std::exchange(announced, run.launch) != run.launch) {
            Record("Call", 0).Add("number", run.launch).Send();
        }
        block_idx = run.core;
        block_num = launch_.cores;
        current = this;
        coroutine_.Resume();
        current = nullptr;
        return coroutine_.HasEnded();
    }

    void Load(uint64_t ub, uint64_t gm, uint64_t bytes, Padding padding) {
        if (bytes == 0) {
            return;
        }
        const uint64_t start = ub + padding.left, end = ub + Aligned(padding.left + bytes + padding.right);
        const StackId site = Site();
        NeedAligned(ub);
        Check(MTE2, ub, end, true, site);
        poll_.isOpen &= gm == poll_.loadAddress;
        NoteCopy(MTE2, gm, bytes);
        const Tick load = Log(MTE2, gm, bytes, site);
        pipes_.Issue(MTE2, load);
        const Use use = {MTE2, load, site};
        if (end - ub != bytes) {
            ub_.Set(ub, end, {padding.isSet ? Value{Value::CONSTANT, padding.pattern} : Value{}, use});
        }
        ub_.Set(start, start + bytes, {{Value::LOADED, load, gm - start}, use});
        lastLoadAddress_ = gm;
    }

    void Store(uint64_t gm, uint64_t ub, uint64_t bytes) {
        if (bytes == 0) {
            return;
        }
        const StackId site = Site();
        NeedAligned(ub);
        Check(MTE3, ub, ub + bytes, false, site);
        NoteProgress();
        NoteCopy(MTE3, gm, bytes);
        Note(atomic_.op, atomic_.type);
        const Tick store = Log(MTE3, gm, bytes, site);
        pipes_.Issue(MTE3, store);
        stores_.push_back(store);
        parts_.clear();
        ub_.ForEach(ub, ub + bytes, [&](uint64_t start, uint64_t end, Held &held) {
            held.readers[MTE3] = {MTE3, store, site};
            parts_.push_back({start - ub + gm, end - start, held.value.Moved(ub, gm)});
            NoteValue(parts_.back().value, parts_.back().address);
        });
        Stored(store, parts_);
    }

    void SetAtomic(Reduction reduction) { atomic_ = reduction; }

    void Fill(Pipe pipe, uint64_t ub, uint64_t bytes, uint64_t pattern) {
        if (bytes == 0) {
            return;
        }
        const StackId site = Site();
        if (pipe == V) {
            NeedAligned(ub);
        }
        Check(pipe, ub, ub + bytes, true, site);
        ub_.Set(ub, ub + bytes, {{Value::CONSTANT, pattern, -ub}, Issue(pipe, site)});
    }

    // Without a reduction, it copies `left`.
    void Combine(uint64_t to, uint64_t left, uint64_t right, uint64_t bytes, Reduction reduction) {
        if (bytes == 0) {
            return;
        }
        const StackId site = Site();
        NeedAligned(to | left | right);
        Check(V, left, left + bytes, false, site);
        Check(V, right, right + bytes, false, site);
        Check(V, to, to + bytes, true, site);
        const Use use = Issue(V, site);
        const std::vector<Part> lefts = ReadOnV(left, bytes, to, use), rights = ReadOnV(right, bytes, to, use);
        auto one = lefts.begin(), other = rights.begin();
        for (uint64_t start = to, end; start < to + bytes; start = end) {
            end = std::min(one->address + one->bytes, other->address + other->bytes);
            Value value = one->value;
            if (IsAtomic(reduction)) {
                value = {Value::COMPUTED, history.computations.size()};
                history.computations.push_back({one->value, other->value, reduction, site});
            }
            ub_.Set(start, end, {value, use});
            one += end == one->address + one->bytes;
            other += end == other->address + other->bytes;
        }
    }

    uint64_t GetLocal(uint64_t ub, uint32_t bytes) {
        CountRead();
        Check(S, ub, ub + bytes, false, Site());
        uint64_t bits = 0;
        ub_.ForEach(ub, ub + bytes, [&](uint64_t start, uint64_t end, const Held &held) {
            bits |= LowBytes(BitsOf(held.value, start, end - start), end - start) << 8 * (start - ub);
        });
        return bits;
    }

    // The scalar pipe has a cache, so a core sees one value for the whole launch.
    uint64_t GetGlobal(uint64_t gm, uint32_t bytes) {
        CountRead();
        return ReadScalar({0, gm, bytes});
    }

    void Barrier(Pipe pipe) {
        if (pipe == S) {
            Misuse("PipeBarrier gets PIPE_S, which is a hardware error");
        }
        Note(pipe);
        pipes_.Barrier(pipe);
    }

    void SetEvent(Pipe from, Pipe to, int id) {
        Event &event = EventOf(from, to, id);
        if (event.signal) {
            Report({"api-misuse",
                    NameOfRun(run_) + " sets " + EventName(from, to, id) + " again before its WaitFlag",
                    {{run_, Site(), "sets the event"}, {run_, event.setAt, "has set it"}},
                    "an event is one bit, so the two are presumed to count as one"});
        }
        Note(from, to);
        event.signal = pipes_.Signal(from);
        event.setAt = Site();
    }

    void WaitEvent(Pipe from, Pipe to, int id) {
        Event &event = EventOf(from, to, id);
        if (!event.signal) {
            Hang({"deadlock",
                  NameOfRun(run_) + " waits for " + EventName(from, to, id) + ", which is not set",
                  {{run_, Site(), "waits for the event"}},
                  "each WaitFlag needs a SetFlag before it, with the same pipes and the same id"});
        }
        Note(to, from);
        pipes_.Await(to, *std::exchange(event.signal, std::nullopt));
    }

    int FreeEvent(Pipe from, Pipe to, bool reserves) {
        for (int id = 0; id < EVENT_IDS; id++) {
            if (Event &event = EventOf(from, to, id); !event.isReserved) {
                event.isReserved = reserves;
                return id;
            }
        }
        Misuse(Format("all %d event ids from %s to %s are taken", EVENT_IDS, NameOf(from), NameOf(to)));
    }

    void ReleaseEvent(Pipe from, Pipe to, int id) { EventOf(from, to, id).isReserved = false; }

    void MeetAllCores() {
        Barrier(ALL_PIPES);
        NoteProgress();
        Note(launch_.cores);
        Meet();
    }

    Buffer NewBuffer(uint64_t bytes) {
        const Buffer buffer = {nextBuffer_, static_cast<uint32_t>(Aligned(bytes))};
        nextBuffer_ += buffer.bytes;
        return buffer;
    }

    void ForgetBuffers() {
        Barrier(ALL_PIPES);
        nextBuffer_ = UB_START;
    }

    uint32_t NewQueue(Pipe producer, Pipe consumer, uint32_t depth, uint32_t buffers, uint64_t bytes) {
        Queue &queue = queues_.emplace_back(producer, consumer, depth);
        for (uint32_t count = 0; count < buffers; count++) {
            queue.AddBuffer(NewBuffer(bytes));
        }
        return queues_.size();
    }

    Buffer Allocate(uint32_t queue) { return QueueOf(queue).Allocate(pipes_); }
    void Enqueue(uint32_t queue, uint64_t ub) { QueueOf(queue).Enqueue(pipes_, ub); }
    Buffer Dequeue(uint32_t queue) { return QueueOf(queue).Dequeue(pipes_); }
    void Release(uint32_t queue, uint64_t ub) { QueueOf(queue).Release(pipes_, ub); }

protected:
    virtual Tick Log(Pipe pipe, uint64_t address, uint32_t bytes, StackId site) = 0;
    virtual void Stored(Tick store, const std::vector<Part> &parts) = 0;
    virtual uint64_t ReadScalar(const Question &question) = 0;
    // The first read of a poll, or a read that stands alone.
    virtual uint64_t ReadFirst(const Question &question) = 0;
    // The same cell again, with no effect in between. A core that spins can go on only with another value.
    virtual uint64_t ReadAgain(const Question &question, bool spins) = 0;
    // Bytes of UB that nothing has set in this launch.
    virtual uint64_t ReadUnsetUb(const Witness &reader) = 0;
    virtual void Meet() = 0;
    virtual void Report(const Fault &fault) = 0;
    [[noreturn]] virtual void Hang(const Fault &fault) = 0;
    // Whether the core has learnt from other cores that its own load or store is done.
    virtual bool HasHeardOf(Tick tick) = 0;

    StackId Site() const { return coroutine_.Site(frame); }

    template <typename... Words>
    void Note(Words... words) {
        ((digest_ = Mixed(digest_, words)), ...);
    }

    const uint32_t run_;
    const Launch &launch_;
    Coroutine coroutine_{[this] { RunKernel(); }};
    Pipes pipes_;
    Reduction atomic_;
    // Of all that the core has done, but for the idle turns of its polls.
    uint64_t digest_ = 0;

private:
    static constexpr int EVENT_IDS = 8;
    static constexpr uint64_t BLOCK_BYTES = 32;
    static constexpr size_t MOST_STATES = 64;
    static constexpr uint32_t MOST_IDLE_TURNS = 100'000, MOST_IDLE_READS = 2'000'000;

    struct Use {
        Pipe pipe = S;
        Tick tick = 0;
        StackId stack = 0;
    };

    struct Held {
        Value value;
        Use writer;
        std::array<Use, ALL_PIPES> readers = {};
    };

    struct Poll {
        bool isOpen = false;
        Question question = {};
        uint64_t loadAddress = 0;
        uint64_t digest = 0;
        std::vector<uint64_t> states;  // those that the core has been in with the present value
    };

    struct Seen {
        uint64_t bits = 0;
        uint32_t turns = 0;
    };

    static uint64_t Aligned(uint64_t bytes) { return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES; }

    static std::string EventName(Pipe from, Pipe to, int id) {
        return Format("event %d of %s_%s", id, NameOf(from), NameOf(to));
    }

    static void NeedAligned(uint64_t ub) {
        if (ub % BLOCK_BYTES != 0) {
            Misuse("a kernel copies or computes at an address in UB that is no multiple of 32 bytes");
        }
    }

    void RunKernel();

    Use Issue(Pipe pipe, StackId site) {
        const Tick tick = pipes_.Next(pipe);
        pipes_.Issue(pipe, tick);
        return {pipe, tick, site};
    }

    Event &EventOf(Pipe from, Pipe to, int id) {
        if (id < 0 || id >= EVENT_IDS || from >= ALL_PIPES || to >= ALL_PIPES) {
            Misuse(Format("a kernel uses %s; the ids are 0 to 7, between two single pipes",
                          EventName(std::min(from, ALL_PIPES), std::min(to, ALL_PIPES), id).c_str()));
        }
        return events_[{from, to, id}];
    }

    Queue &QueueOf(uint32_t number) {
        if (number - 1 >= queues_.size()) {
            Misuse("a kernel uses a queue that missed InitBuffer");
        }
        Note(number);
        return queues_[number - 1];
    }

    void NoteProgress() {
        poll_.isOpen = false;
        idleReads_ = 0;
    }

    // A barrier that only an idle turn of a poll passes must not go unseen, so the stores under way count too.
    void NoteCopy(Pipe pipe, uint64_t gm, uint64_t bytes) {
        const Tick done = pipes_.Gate(pipe)[MTE3];
        const bool areAllDone = stores_.empty() || stores_.back() <= done;
        const size_t underWay = areAllDone ? 0 : stores_.end() - std::upper_bound(stores_.begin(), stores_.end(), done);
        Note(pipe, gm, bytes, underWay);
    }

    void NoteValue(const Value &value, uint64_t address) {
        Note(value.kind, address);
        if (value.kind == Value::CONSTANT) {
            Note(BitsAt(value, address));
        } else if (value.kind == Value::LOADED) {
            Note(value.shift);
        } else if (value.kind == Value::COMPUTED) {
            const Computation &computation = history.computations[value.source];
            Note(computation.stack);
            NoteValue(computation.left, address + value.shift);
            NoteValue(computation.right, address + value.shift);
        }
    }

    std::vector<Part> ReadOnV(uint64_t from, uint64_t bytes, uint64_t to, const Use &use) {
        std::vector<Part> parts;
        ub_.ForEach(from, from + bytes, [&](uint64_t start, uint64_t end, Held &held) {
            held.readers[V] = use;
            parts.push_back({start - from + to, end - start, held.value.Moved(from, to)});
        });
        return parts;
    }

    // Looks for work of the other pipes, or of this one, that may still be using the bytes.
    void Check(Pipe pipe, uint64_t start, uint64_t end, bool writes, StackId site) {
        if (start < UB_START || start > end || start - UB_START > UB_REACH) {
            Misuse("a kernel uses a LocalTensor that no buffer or queue has given, or an index far outside it");
        }
        if (end - UB_START > plan.ubBytes) {
            Report({"out-of-bounds",
                    Format("%s uses UB up to byte %lu, but a core has %lu", NameOfRun(run_).c_str(), end - UB_START,
                           plan.ubBytes),
                    {{run_, site, UbAction({pipe}, start, end, writes)}}});
        }
        ub_.ForEach(start, end, [&](uint64_t from, uint64_t to, const Held &held) {
            const auto need = [&](const Use &earlier, bool wrote) {
                if (earlier.tick > pipes_.Gate(pipe)[earlier.pipe]) {
                    Clash({pipe, 0, site}, writes, earlier, wrote, from, to);
                }
            };
            // What the scalar pipe writes is ahead of a later write, but a reader on another pipe needs an event.
            if (held.writer.pipe != S || (pipe != S && !writes)) {
                need(held.writer, true);
            }
            if (writes) {
                need(held.readers[MTE3], false);
                need(held.readers[V], false);
            }
        });
    }

    void Clash(const Use &later, bool writes, const Use &earlier, bool wrote, uint64_t start, uint64_t end) {
        if ((earlier.pipe == MTE2 || earlier.pipe == MTE3) && HasHeardOf(earlier.tick)) {
            return;
        }
        const bool isAutomatic = earlier.pipe == S || later.pipe == S || (earlier.pipe == V && later.pipe == V);
        if (!(isAutomatic && plan.autoSync)) {
            const char *from = NameOf(earlier.pipe), *to = NameOf(later.pipe);
            const std::string fix = earlier.pipe == later.pipe
                                        ? Format("put PipeBarrier<PIPE_%s> between them", to)
                                        : Format("put SetFlag and WaitFlag of %s_%s between them", from, to);
            Report({"race",
                    Format("on %s, %s can %s UB before %s has %s it", NameOfRun(run_).c_str(), to,
                           writes ? "write" : "read", earlier.pipe == later.pipe ? "its earlier work" : from,
                           wrote ? "written" : "read"),
                    {{run_, later.stack, UbAction(later, start, end, writes)},
                     {run_, earlier.stack, UbAction(earlier, start, end, wrote)}},
                    isAutomatic ? fix + "; if you compile with --cce-auto-sync, give --auto-sync" : fix});
        }
        // From here on the order is taken as given, so that one missing event is one fault.
        Done done = {};
        done[earlier.pipe] = earlier.tick;
        if (earlier.pipe != S) {
            Raise(done, pipes_.Signal(earlier.pipe));
        }
        pipes_.Await(later.pipe, done);
    }

    static std::string UbAction(const Use &use, uint64_t start, uint64_t end, bool writes) {
        return Format("%s UB[0x%lx,0x%lx) on %s", writes ? "writes" : "reads", start - UB_START, end - UB_START,
                      NameOf(use.pipe));
    }

    void CountRead() {
        if (++idleReads_ > MOST_IDLE_READS) {
            GiveUp("polls with no new copy from device memory in each turn");
        }
    }

    uint64_t BitsOf(const Value &value, uint64_t ub, uint32_t bytes) {
        switch (value.kind) {
            case Value::UNSET: {
                const Witness reader = {run_, Site(), UbAction({S}, ub, ub + bytes, false)};
                DoubtUnset(reader);
                return ReadUnsetUb(reader);
            }
            case Value::CONSTANT:
                return BitsAt(value, ub);
            case Value::COMPUTED:
                GiveUp("reads a value that the vector pipe has computed");
            default:
                const Question question = {static_cast<Tick>(value.source), ub + value.shift, bytes};
                const auto [answer, isNew] = answers_.try_emplace({question.load, question.address, bytes});
                return isNew ? answer->second = Ask(question) : answer->second;
        }
    }

    uint64_t Ask(const Question &question) {
        const Question last = std::exchange(poll_.question, question);
        uint64_t bits;
        if (poll_.isOpen && question.load > last.load && question.address == last.address &&
            question.bytes == last.bytes) {
            digest_ = poll_.digest;
            bits = ReadAgain(question, Spins());
        } else {
            poll_ = {true, question, lastLoadAddress_, digest_, {}};
            bits = ReadFirst(question);
        }
        Seen &seen = seen_[question.address];
        seen = {bits, seen.bits == bits ? seen.turns + 1 : 0};
        if (seen.turns > MOST_IDLE_TURNS) {
            GiveUp("polls in a loop that also counts its turns, reads other flags, or stores");
        }
        return bits;
    }

    bool Spins() {
        std::vector<uint64_t> &states = poll_.states;
        if (states.size() == MOST_STATES) {
            return false;
        }
        const uint64_t state = coroutine_.State(stackBottom);
        if (std::find(states.begin(), states.end(), state) == states.end()) {
            states.push_back(state);
            return false;
        }
        states.clear();
        return true;
    }

    Ranges<Held> ub_;
    uint64_t nextBuffer_ = UB_START;
    std::vector<Queue> queues_;
    std::pmr::map<std::tuple<Pipe, Pipe, int>, Event> events_{&pool};
    std::vector<Tick> stores_;
    std::vector<Part> parts_;
    Poll poll_;
    uint64_t lastLoadAddress_ = 0;
    uint32_t idleReads_ = 0;
    std::pmr::map<std::tuple<Tick, uint64_t, uint32_t>, uint64_t> answers_{&pool};
    std::pmr::map<uint64_t, Seen> seen_{&pool};
};

using Entry = void (*)(Arguments &);
// By name. It is filled before any core runs.
inline std::map<std::string, Entry> entries;

inline void Core::RunKernel() {
    const std::vector<char> bytes(launch_.arguments.begin(), launch_.arguments.end());
    Arguments arguments = {bytes.data(), bytes.size(), 0};
    entries.at(launch_.kernel)(arguments);
    for (const auto &[key, event] : events_) {
        if (event.signal) {
            Report({"api-misuse",
                    NameOfRun(run_) + " ends while " + std::apply(EventName, key) + " is set",
                    {{run_, event.setAt, "sets the event"}},
                    "it is presumed to stay set, and to let a WaitFlag of the next kernel go on too early"});
        }
    }
    pipes_.Barrier(ALL_PIPES);
}

}  // namespace hcclcheck::aiv
