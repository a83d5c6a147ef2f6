// The order among the pipes of one core: barriers, events, and the queues that are built on events.
#pragma once

#include <optional>

#include "faults.h"

namespace hcclcheck::aiv {

inline void Raise(Done &done, const Done &other) {
    for (size_t pipe = 0; pipe < done.size(); pipe++) {
        done[pipe] = std::max(done[pipe], other[pipe]);
    }
}

// A pipe is no ordered stream. Its work waits only for its gate, and for what the scalar pipe has waited for.
class Pipes {
public:
    Done Gate(Pipe pipe) const {
        Done gate = gates_[pipe];
        Raise(gate, gates_[S]);
        return gate;
    }

    // What an event that the pipe sets now stands for.
    Done Signal(Pipe pipe) const {
        Done done = Gate(pipe);
        done[pipe] = issued_[pipe];
        return done;
    }

    void Await(Pipe pipe, const Done &done) { Raise(gates_[pipe], done); }
    void Barrier(Pipe pipe) { pipe == ALL_PIPES ? Await(S, issued_) : Await(pipe, Signal(pipe)); }
    void Issue(Pipe pipe, Tick tick) { issued_[pipe] = tick; }
    Tick Next(Pipe pipe) const { return issued_[pipe] + 1; }

private:
    Done issued_ = {};
    std::array<Done, ALL_PIPES> gates_ = {};
};

struct Event {
    std::optional<Done> signal;
    StackId setAt = 0;
    bool isReserved = false;
};

class Queue {
public:
    Queue(Pipe producer, Pipe consumer, uint32_t depth) : producer_(producer), consumer_(consumer), depth_(depth) {}

    void AddBuffer(Buffer buffer) { slots_.push_back({buffer}); }

    // The buffers take turns.
    Buffer Allocate(Pipes &pipes) {
        for (size_t tried = 0; tried < slots_.size(); tried++) {
            Slot &slot = slots_[turns_++ % slots_.size()];
            if (!slot.isInUse) {
                slot.isInUse = true;
                pipes.Await(producer_, slot.freed);
                return slot.buffer;
            }
        }
        Misuse(
            Format("AllocTensor finds all %zu buffers of its queue in use; is a FreeTensor missing?", slots_.size()));
    }

    void Enqueue(Pipes &pipes, uint64_t ub) {
        const Buffer buffer = SlotInUse("EnQue", ub).buffer;
        if (queued_.size() >= std::max(depth_, 1U)) {
            Misuse(Format("EnQue finds its queue full, at a depth of %u; is a DeQue missing?", depth_));
        }
        queued_.push_back({buffer, pipes.Signal(producer_)});
    }

    Buffer Dequeue(Pipes &pipes) {
        if (queued_.empty()) {
            Misuse("DeQue finds its queue empty; is an EnQue missing?");
        }
        const auto [buffer, filled] = queued_.front();
        queued_.erase(queued_.begin());
        pipes.Await(consumer_, filled);
        return buffer;
    }

    void Release(Pipes &pipes, uint64_t ub) {
        Slot &slot = SlotInUse("FreeTensor", ub);
        slot.isInUse = false;
        slot.freed = pipes.Signal(consumer_);
    }

private:
    struct Slot {
        Buffer buffer;
        bool isInUse = false;
        Done freed = {};
    };

    Slot &SlotInUse(const char *call, uint64_t ub) {
        for (Slot &slot : slots_) {
            if (slot.isInUse && ub - slot.buffer.address < std::max(slot.buffer.bytes, 1U)) {
                return slot;
            }
        }
        Misuse(Format("%s gets a tensor that AllocTensor of this queue has not given, or that is freed", call));
    }

    Pipe producer_, consumer_;
    uint32_t depth_;
    size_t turns_ = 0;
    std::vector<Slot> slots_;
    std::vector<std::pair<Buffer, Done>> queued_;
};

}  // namespace hcclcheck::aiv
