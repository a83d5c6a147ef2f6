// Folds the copies of one core into few large ones, with no change to any verdict.
//
// Other cores only ever learn of a prefix of a pipe. So between two ends of such prefixes, copies from one line over
// adjacent bytes can be one, and each pipe can be a chain. Only a race within the core could be lost that way. Such
// copies stay alone, and the later one is left loose: it is after just what it really waits for.
#pragma once

#include "data.h"

namespace hcclcheck::aiv {

// One step of what a store stores, in postfix order.
struct Term {
    Value::Kind kind;     // a constant is zero
    int32_t load = NONE;  // its copy
    uint64_t shift = 0;
    Reduction reduction = {};
    StackId stack = 0;

    bool operator==(const Term &other) const {
        return std::tie(kind, load, shift, reduction, stack) ==
               std::tie(other.kind, other.load, other.shift, other.reduction, other.stack);
    }
};

struct Copy {
    Tick first;  // the access that begins it
    uint64_t address, bytes;
    std::vector<Term> terms;
    int32_t after;  // the last copy of the other pipe that it depends on
    bool isLoose;
};

class Folder {
public:
    // `exports` is what others learn of this core.
    Folder(const Run &run, const std::vector<Arrival> &exports, Data &data) : run_(run), data_(data) {
        for (const Arrival &arrival : exports) {
            Cut(arrival.loadsDone, arrival.storesDone);
            Tick &stores = fewestStores_.try_emplace(arrival.loadsDone, arrival.storesDone).first->second;
            stores = std::min(stores, arrival.storesDone);
        }
        Tick fewest = ~Tick{0};
        for (auto entry = fewestStores_.rbegin(); entry != fewestStores_.rend(); ++entry) {
            fewest = entry->second = std::min(fewest, entry->second);
        }
    }

    std::vector<Copy> Fold() {
        for (const Tick tick : run_.accesses) {
            const Access &access = history.accesses[tick];
            if (access.isTaken && data_.HasPart(access.firstPart)) {
                Loosen(tick);
            }
        }
        while (!TryToFold()) {
        }
        return std::move(copies_);
    }

private:
    // A pipe's copies since its last cut, by their end and their line.
    using Ends = std::pmr::multimap<std::pair<uint64_t, StackId>, int32_t>;

    struct Touched {
        Tick load = 0, store = 0;  // the latest
        int32_t loadCopy = NONE, storeCopy = NONE;
    };

    void Cut(Tick loadsDone, Tick storesDone) {
        cuts_[MTE2].insert(loadsDone);
        cuts_[MTE3].insert(storesDone);
    }

    void LeaveAlone(Tick tick) { cuts_[history.accesses[tick].pipe].insert({tick - 1, tick}); }

    void Loosen(Tick tick) {
        LeaveAlone(tick);
        Cut(history.accesses[tick].loadsDone, history.accesses[tick].storesDone);
        loose_.insert(tick);
    }

    // False if it has met a new race, and has to start again.
    bool TryToFold() {
        Ranges<Touched> touched;
        copies_.clear();
        copyOfLoad_.clear();
        // For each pipe, the point of its last copy, and the next cut.
        std::array<std::pair<uint32_t, Tick>, ALL_PIPES> stretches = {};
        for (const Tick tick : run_.accesses) {
            const Access &access = history.accesses[tick];
            auto &[point, nextCut] = stretches[access.pipe];
            if (access.point != point || nextCut < tick) {
                const auto cut = cuts_[access.pipe].lower_bound(tick);
                nextCut = cut == cuts_[access.pipe].end() ? ~Tick{0} : *cut;
                point = access.point;
                ends_[access.pipe].clear();
            }
            if (access.pipe == MTE2 && data_.HasLoad(tick) && !Add(tick, {access.address, access.bytes, {}}, touched)) {
                return false;
            }
            for (uint32_t part = access.firstPart; part < access.endPart; part++) {
                if (data_.HasPart(part) && !Add(tick, history.parts[part], touched)) {
                    return false;
                }
            }
        }
        return true;
    }

    bool Add(Tick tick, const Part &part, Ranges<Touched> &touched) {
        const Access &access = history.accesses[tick];
        const bool stores = access.pipe == MTE3;
        int32_t lastLoad = NONE, lastStore = NONE;
        Tick lastWrite = 0;
        bool isSettled = true;
        visited_.clear();
        touched.ForEach(part.address, part.address + part.bytes, [&](uint64_t, uint64_t, Touched &before) {
            isSettled &= !IsNewRace(before.store, tick) && !(stores && IsNewRace(before.load, tick));
            lastStore = std::max(lastStore, before.storeCopy);
            lastLoad = stores ? std::max(lastLoad, before.loadCopy) : NONE;
            lastWrite = std::max(lastWrite, before.store);
            visited_.push_back(&before);
        });
        if (!isSettled) {
            return false;
        }
        terms_.clear();
        if (stores) {
            if (PutsBack(tick, part.value, lastWrite)) {
                return true;
            }
            AddTerms(data_.IsFlagStore(tick) && part.value.kind != Value::CONSTANT ? Value{} : part.value, 0, 0);
        }
        for (const Term &term : terms_) {
            lastLoad = std::max(lastLoad, term.load);
        }
        const int32_t copy = Extend(tick, part, std::max(lastLoad, lastStore));
        copies_[copy].after = std::max(copies_[copy].after, stores ? lastLoad : lastStore);
        for (Touched *now : visited_) {
            *now = stores ? Touched{now->load, tick, now->loadCopy, copy}
                          : Touched{tick, now->store, std::max(now->loadCopy, copy), now->storeCopy};
        }
        if (!stores) {
            copyOfLoad_.emplace_back(tick, copy);
        }
        return true;
    }

    // A copy onto the very same bytes does nothing, as with the other engines, if no write can come in between.
    bool PutsBack(Tick tick, const Value &value, Tick lastWrite) const {
        const Access &store = history.accesses[tick];
        if (value.kind != Value::LOADED || value.shift != 0 || IsAtomic(store.atomic) || value.source < lastWrite) {
            return false;
        }
        const auto withLoad = fewestStores_.lower_bound(value.source);
        return history.accesses[value.source].point == store.point &&
               (withLoad == fewestStores_.end() || withLoad->second >= tick);
    }

    // One race of each kind is enough.
    bool IsNewRace(Tick earlier, Tick later) {
        if (earlier == 0 || earlier == later || history.IsBefore(earlier, later)) {
            return false;
        }
        const Access &one = history.accesses[earlier], &other = history.accesses[later];
        if (!races_.emplace(one.stack, other.stack, IsAtomic(one.atomic) && IsAtomic(other.atomic)).second) {
            return false;
        }
        LeaveAlone(earlier);
        Loosen(later);
        return true;
    }

    // `user` is the line that computes with the value, if one does.
    void AddTerms(const Value &value, uint64_t shift, StackId user) {
        if (value.kind == Value::COMPUTED) {
            const Computation &computation = history.computations[value.source];
            AddTerms(computation.left, shift + value.shift, computation.stack);
            AddTerms(computation.right, shift + value.shift, computation.stack);
            terms_.push_back({Value::COMPUTED, NONE, 0, computation.reduction, computation.stack});
        } else if (value.kind == Value::LOADED) {
            const auto load =
                std::lower_bound(copyOfLoad_.begin(), copyOfLoad_.end(), std::pair<Tick, int32_t>(value.source, 0));
            terms_.push_back({Value::LOADED, load->second, shift + value.shift});
        } else if (value.kind == Value::CONSTANT && value.source != 0 && user != 0) {
            GiveUp("combines data with a constant other than 0", user);
        } else {
            terms_.push_back({value.kind == Value::CONSTANT && value.source == 0 ? Value::CONSTANT : Value::UNSET});
        }
    }

    // Adds the bytes to a copy that ends where they start and is later than `floor`, or else to a new one.
    int32_t Extend(Tick tick, const Part &part, int32_t floor) {
        const Access &access = history.accesses[tick];
        Ends &ends = ends_[access.pipe];
        int32_t number = copies_.size();
        for (auto [end, last] = ends.equal_range({part.address, access.stack}); end != last; ++end) {
            const Copy &copy = copies_[end->second];
            if (end->second > floor && copy.terms == terms_ && history.accesses[copy.first].atomic == access.atomic) {
                number = end->second;
                ends.erase(end);
                break;
            }
        }
        if (number == static_cast<int32_t>(copies_.size())) {
            copies_.push_back({tick, part.address, 0, terms_, NONE, loose_.count(tick) != 0});
        }
        copies_[number].bytes += part.bytes;
        ends.emplace(std::pair(part.address + part.bytes, access.stack), number);
        return number;
    }

    const Run &run_;
    std::array<std::set<Tick>, ALL_PIPES> cuts_;
    std::set<Tick> loose_;
    // By a prefix of loads, the shortest prefix of stores that others learn of together with at least that.
    std::map<Tick, Tick> fewestStores_;
    Data &data_;
    std::set<std::tuple<StackId, StackId, bool>> races_;
    std::vector<Copy> copies_;
    std::vector<std::pair<Tick, int32_t>> copyOfLoad_;
    std::array<Ends, ALL_PIPES> ends_ = {Ends{&pool}, Ends{&pool}, Ends{&pool}, Ends{&pool}};
    std::vector<Term> terms_;
    std::vector<Touched *> visited_;
};

}  // namespace hcclcheck::aiv
