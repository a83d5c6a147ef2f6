// A cell is bytes of device memory that a kernel reads as a number. Its value is worked out only when one asks.
#pragma once

#include <hccl/hccl_types.h>

#include "core.h"

namespace hcclcheck::aiv {

struct Content {
    uint64_t bits = UNSET_PATTERN;
    uint64_t unset = ~0ULL;  // the bits that nothing has written
    uint64_t opaque = 0;     // the bits that are the caller's data, or computed
};

struct Cell {
    uint64_t address;
    uint32_t bytes;
    std::vector<Tick> writes = {};  // in the order in which they ran
    bool isPlain = true;            // each write sets all of it

    std::string Name() const { return plan.Name(address, bytes); }
};

// What a read is sure to see. The writes from `next` on may or may not have happened.
struct View {
    Content content;
    size_t next = 0;
};

inline bool IsAdd(Tick write) { return history.accesses[write].atomic.op == HCCL_REDUCE_SUM; }

inline int64_t Signed(uint64_t bits, uint32_t bytes) {
    return static_cast<int64_t>(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

class Cells {
public:
    // Loads whose bytes were stored into a cell, and the cell that they came from.
    std::set<std::pair<Tick, Cell *>> forwarded;

    void Add(Tick store) {
        const Access &access = history.accesses[store];
        const int shift = access.bytes <= 1 << FINE ? FINE : COARSE;
        for (uint64_t page = access.address >> shift; page <= (access.End() - 1) >> shift; page++) {
            pages_[page << 1 | (shift == FINE)].push_back(store);
        }
    }

    // With all its writes so far.
    Cell &At(uint64_t address, uint32_t bytes) {
        auto &[cell, upTo] = cells_.try_emplace({address, bytes}, Cell{address, bytes}, 0).first->second;
        const size_t known = cell.writes.size();
        for (const int shift : {FINE, COARSE}) {
            for (uint64_t page = address >> shift; page <= (address + bytes - 1) >> shift; page++) {
                const std::vector<Tick> &stores = pages_[page << 1 | (shift == FINE)];
                for (auto store = stores.rbegin(); store != stores.rend() && *store > upTo; ++store) {
                    const Access &access = history.accesses[*store];
                    if (access.address < address + bytes && address < access.End()) {
                        cell.writes.push_back(*store);
                        cell.isPlain &= SetsAll(access, cell);
                    }
                }
            }
        }
        std::sort(cell.writes.begin() + known, cell.writes.end());
        cell.writes.erase(std::unique(cell.writes.begin() + known, cell.writes.end()), cell.writes.end());
        upTo = history.Now();
        return cell;
    }

    std::vector<Cell *> All() {
        std::vector<Cell *> all;
        for (const auto &[place, _] : cells_) {
            all.push_back(&At(place.first, place.second));
        }
        return all;
    }

    // The oldest value that the read can see. A newer one would claim an order that other schedules lack.
    View Oldest(const Cell &cell, Tick read) {
        const auto isBefore = [read](Tick write) { return history.IsBefore(write, read); };
        View view;
        if (cell.isPlain) {
            // If the writes are not ordered among themselves, that is reported anyway.
            view.next = std::partition_point(cell.writes.begin(), cell.writes.end(), isBefore) - cell.writes.begin();
            return {view.next == 0 ? Content{} : After(cell, {}, cell.writes[view.next - 1]), view.next};
        }
        bool allAreBefore = true;
        for (size_t at = 0; at < cell.writes.size(); at++) {
            const Tick write = cell.writes[at];
            if (!isBefore(write)) {
                allAreBefore = false;
                continue;
            }
            view.content = After(cell, view.content, write);
            allAreBefore |= SetsAll(history.accesses[write], cell);
            view.next = allAreBefore ? at + 1 : view.next;
        }
        return view;
    }

    // What the cell holds after the write.
    Content After(const Cell &cell, const Content &before, Tick write) {
        const Access &store = history.accesses[write];
        const uint64_t start = std::max(cell.address, store.address);
        const uint64_t bytes = std::min(cell.address + cell.bytes, store.End()) - start;
        const unsigned shift = 8 * (start - cell.address);
        const uint64_t mask = LowBytes(~0ULL, bytes) << shift;
        Content stored = Written(write, start, bytes);
        if (IsAtomic(store.atomic)) {
            const Content held = {before.bits >> shift, before.unset >> shift, before.opaque >> shift};
            stored = Reduced(held, stored, bytes, store.atomic, start - store.address);
        }
        const auto merged = [&](uint64_t old, uint64_t fresh) { return (old & ~mask) | (fresh << shift & mask); };
        return {merged(before.bits, stored.bits), merged(before.unset, stored.unset),
                merged(before.opaque, stored.opaque)};
    }

    // What an atomic add adds to the cell. Nothing if that is not known.
    std::optional<int64_t> Amount(const Cell &cell, Tick add) {
        const Content sum = After(cell, {0, 0, 0}, add);
        return sum.unset == 0 && sum.opaque == 0 ? std::optional(Signed(sum.bits, cell.bytes)) : std::nullopt;
    }

private:
    // Flags lie close together, and data comes in large pieces. So each has its own size of page.
    static constexpr int FINE = 8, COARSE = 20;

    static bool SetsAll(const Access &store, const Cell &cell) {
        return !IsAtomic(store.atomic) && store.address <= cell.address && cell.address + cell.bytes <= store.End();
    }

    Content Written(Tick write, uint64_t start, uint64_t bytes) {
        const Access &store = history.accesses[write];
        const auto last = history.parts.begin() + store.endPart;
        auto part = std::partition_point(history.parts.begin() + store.firstPart, last,
                                         [start](const Part &one) { return one.address + one.bytes <= start; });
        Content all = {0, 0, 0};
        for (; part != last && part->address < start + bytes; ++part) {
            const uint64_t from = std::max(start, part->address);
            const uint64_t size = std::min(start + bytes, part->address + part->bytes) - from;
            const Content some = ContentOf(part->value, from, size);
            all.bits |= LowBytes(some.bits, size) << 8 * (from - start);
            all.unset |= LowBytes(some.unset, size) << 8 * (from - start);
            all.opaque |= LowBytes(some.opaque, size) << 8 * (from - start);
        }
        return all;
    }

    Content ContentOf(const Value &value, uint64_t address, uint32_t bytes) {
        if (value.kind == Value::UNSET) {
            return {};
        }
        if (value.kind == Value::CONSTANT) {
            return {BitsAt(value, address), 0, 0};
        }
        const uint64_t from = address + value.shift;
        if (value.kind == Value::COMPUTED || plan.Find(from) == nullptr || plan.HoldsData(from)) {
            return {0, 0, ~0ULL};
        }
        Cell &origin = At(from, bytes);
        forwarded.emplace(value.source, &origin);
        return Oldest(origin, value.source).content;
    }

    // `offset` is that of the bytes in their store.
    static Content Reduced(const Content &held, const Content &stored, uint64_t bytes, Reduction how, uint64_t offset) {
        const auto [width, fraction] = Layout(how.type);
        Content result = {0, 0, 0};
        for (uint64_t at = 0; at < bytes; at += width) {
            const uint64_t mask = LowBytes(~0ULL, width) << 8 * at;
            const int64_t one = Signed(held.bits >> 8 * at, width), other = Signed(stored.bits >> 8 * at, width);
            const bool adds = how.op == HCCL_REDUCE_SUM;
            const int64_t bits = adds                        ? static_cast<uint64_t>(one) + other
                                 : how.op == HCCL_REDUCE_MAX ? std::max(one, other)
                                                             : std::min(one, other);
            // Small whole numbers, taken for floats, still add up as whole numbers do.
            const bool isExact = fraction == 0 || (adds && (one == 0 || other == 0)) ||
                                 (one >= 0 && other >= 0 && (!adds || bits < 2LL << fraction));
            const bool isUnset = ((held.unset | stored.unset) & mask) != 0;
            const bool isSplit = offset % width != 0 || at + width > bytes;
            result.bits |= static_cast<uint64_t>(bits) << 8 * at & mask;
            result.unset |= isUnset ? mask : 0;
            result.opaque |= ((held.opaque | stored.opaque) & mask) != 0 || isSplit || !(isExact || isUnset) ? mask : 0;
        }
        return result;
    }

    // The bytes of an element, and the bits of its fraction.
    static std::pair<uint32_t, int> Layout(int type) {
        switch (type) {
            case HCCL_DATA_TYPE_INT16:
            case HCCL_DATA_TYPE_UINT16:
                return {2, 0};
            case HCCL_DATA_TYPE_INT32:
            case HCCL_DATA_TYPE_UINT32:
                return {4, 0};
            case HCCL_DATA_TYPE_INT64:
            case HCCL_DATA_TYPE_UINT64:
                return {8, 0};
            case HCCL_DATA_TYPE_BFP16:
                return {2, 7};
            case HCCL_DATA_TYPE_FP16:
                return {2, 10};
            case HCCL_DATA_TYPE_FP32:
                return {4, 23};
            case HCCL_DATA_TYPE_FP64:
                return {8, 52};
            default:
                return {1, 0};
        }
    }

    std::unordered_map<uint64_t, std::vector<Tick>> pages_;
    // Each with the tick up to which its writes are listed.
    std::map<std::pair<uint64_t, uint32_t>, std::pair<Cell, Tick>> cells_;
};

inline Cells cells;

}  // namespace hcclcheck::aiv
