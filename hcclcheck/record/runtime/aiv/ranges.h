// A value for every byte, kept by ranges.
#pragma once

#include <cstdint>
#include <map>
#include <memory_resource>

namespace hcclcheck::aiv {

// For containers with very many small nodes. AddressSanitizer's heap is slow.
inline std::pmr::unsynchronized_pool_resource pool;

template <typename Held>
class Ranges {
public:
    Ranges() { starts_.emplace(0, Held{}); }

    // Calls `visit(start, end, held)` for each part of the range. It may change what the part holds.
    template <typename Visit>
    void ForEach(uint64_t start, uint64_t end, Visit visit) {
        for (Entry entry = SplitAt(start, std::prev(starts_.upper_bound(start))); entry->first < end;) {
            Entry next = std::next(entry);
            if (next == starts_.end() || next->first > end) {
                next = SplitAt(end, entry);
            }
            visit(entry->first, next->first, entry->second);
            entry = next;
        }
    }

    void Set(uint64_t start, uint64_t end, const Held &held) {
        const Entry last = SplitAt(end, std::prev(starts_.upper_bound(end)));
        const Entry first = SplitAt(start, std::prev(starts_.upper_bound(start)));
        first->second = held;
        starts_.erase(std::next(first), last);
    }

private:
    using Entry = typename std::pmr::map<uint64_t, Held>::iterator;

    Entry SplitAt(uint64_t at, Entry holder) {
        return holder->first == at ? holder : starts_.emplace_hint(std::next(holder), at, holder->second);
    }

    std::pmr::map<uint64_t, Held> starts_{&pool};
};

}  // namespace hcclcheck::aiv
