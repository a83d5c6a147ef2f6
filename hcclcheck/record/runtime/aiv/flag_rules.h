// The rules under which one run stands for every schedule. docs/aiv.md states them.
//
// A write is open for a read if it is neither before the read nor after it.
#pragma once

#include "trials.h"

namespace hcclcheck::aiv {

inline void ReportUnorderedWrites(const Cell &cell, Tick earlier, Tick later) {
    const Access &one = history.accesses[earlier], &other = history.accesses[later];
    if (IsAtomic(one.atomic) && one.atomic == other.atomic) {
        faults.Add(
            {DOUBT, "has a kernel that takes the maximum or minimum of several writes as a flag", {WitnessOf(later)}});
        return;
    }
    const std::string writers = one.run == other.run
                                    ? NameOfRun(one.run) + " writes the flag at %s twice"
                                    : NameOfRun(one.run) + " and " + NameOfRun(other.run) + " write the flag at %s";
    const bool isHit = one.address != other.address && !history.IsHosts(earlier) && !history.IsHosts(later);
    faults.Add({"flag-race",
                Format(writers.c_str(), cell.Name().c_str()) + ", in no fixed order",
                {WitnessOf(later), WitnessOf(earlier)},
                isHit ? "the two stores start at different addresses, but overlap" : "either value can stay"});
}

// Any two writes of a cell are ordered, unless both are adds.
inline void CheckWrites(const Cell &cell) {
    for (uint64_t byte = cell.address; byte < cell.address + (cell.isPlain ? 1 : cell.bytes); byte++) {
        // A round is one write, or adds that follow each other.
        std::vector<Tick> previous, round;
        for (const Tick write : cell.writes) {
            if (byte < history.accesses[write].address || byte >= history.accesses[write].End()) {
                continue;
            }
            if (round.empty() || !IsAdd(write) || !IsAdd(round[0])) {
                previous = std::exchange(round, {});
            }
            round.push_back(write);
            for (const Tick earlier : previous) {
                if (!history.IsBefore(earlier, write)) {
                    ReportUnorderedWrites(cell, earlier, write);
                }
            }
        }
    }
}

// The open writes from `next` on, without the taken ones. Of very many sets, only the nearest and the last.
inline std::vector<Tick> OpenWrites(const Cell &cell, size_t next, Tick first, Tick last,
                                    const std::vector<Tick> &taken = {}) {
    constexpr ptrdiff_t MOST_SETS = 64;
    const auto isOpen = [&](Tick write) {
        const bool isTaken = std::binary_search(taken.begin(), taken.end(), write);
        return !isTaken && !history.IsBefore(write, first) && !history.IsBefore(last, write);
    };
    auto begin = cell.writes.begin() + next, end = cell.writes.end();
    std::vector<Tick> open;
    if (cell.isPlain) {
        begin += taken.size();
        end = std::partition_point(begin, end, [last](Tick write) { return !history.IsBefore(last, write); });
        begin = std::partition_point(begin, end, [first](Tick write) { return history.IsBefore(write, first); });
        std::copy_if(begin, begin + std::min(end - begin, MOST_SETS), std::back_inserter(open), isOpen);
        begin = end - begin > MOST_SETS ? end - 1 : end;
    }
    std::copy_if(begin, end, std::back_inserter(open),
                 [&](Tick write) { return isOpen(write) && !(IsAdd(write) && cells.Amount(cell, write) == 0); });
    return open;
}

// The first open write that would give the read another value, or 0.
inline Tick FirstChange(const Cell &cell, Tick first, Tick last) {
    const View view = cells.Oldest(cell, first);
    for (const Tick write : OpenWrites(cell, view.next, first, last)) {
        const Content other = cells.After(cell, view.content, write);
        if (LowBytes((other.bits ^ view.content.bits) | other.opaque, cell.bytes) != 0) {
            return write;
        }
    }
    return 0;
}

inline void CheckScalarRead(const Read &read) {
    const Tick write = FirstChange(*read.cell, read.first, read.last);
    if (write != 0 && history.IsHosts(write)) {
        faults.Add({"api-misuse",
                    NameOfRun(history.accesses[write].run) + " changes " + read.cell->Name() +
                        " at once, while a kernel may still have to read it",
                    {WitnessOf(write), WitnessOf(read.first)},
                    "pass the bytes as arguments of the kernel, or call aclrtSynchronizeStream first"});
    } else if (write != 0) {
        faults.Add({DOUBT,
                    "has a kernel that reads " + read.cell->Name() +
                        " through the scalar cache, while another write changes it",
                    {WitnessOf(read.first), WitnessOf(write)}});
    }
}

// Whether the adds leave no doubt about which of them end the wait.
inline bool CheckCounter(const Read &read, const std::vector<Tick> &open) {
    std::vector<Tick> all = read.taken;
    all.insert(all.end(), open.begin(), open.end());
    const std::string waiter = NameOfRun(history.accesses[read.last].run);
    for (const Tick write : all) {
        if (!IsAdd(write)) {
            faults.Add({"flag-race",
                        waiter + " waits for the counter at " + read.cell->Name() + " while it can still be set",
                        {WitnessOf(read), WitnessOf(write)},
                        "set a counter only where no core can be waiting for it or adding to it"});
            return false;
        }
        if (cells.Amount(*read.cell, write).value_or(0) <= 0) {
            faults.Add({DOUBT,
                        "has a kernel that waits for a counter while a negative or unknown amount is added",
                        {WitnessOf(read), WitnessOf(write)}});
            return false;
        }
    }
    for (const Tick other : open) {
        for (const Tick needed : read.taken) {
            if (!history.IsBefore(needed, other)) {
                faults.Add({"flag-race",
                            waiter + " cannot tell which adds have reached the counter at " + read.cell->Name(),
                            {WitnessOf(read), WitnessOf(other), WitnessOf(needed)},
                            "the first of these two adds can take the place of the second, and end the wait early"});
                return false;
            }
        }
    }
    return true;
}

// The counts with an add missing. If all add the same, the real run has seen each of these.
inline std::vector<Trial> CountsTooEarly(const Read &read) {
    const Cell &cell = *read.cell;
    std::set<int64_t> amounts;
    std::vector<Trial> trials;
    for (const Tick add : read.taken) {
        amounts.insert(*cells.Amount(cell, add));
    }
    for (size_t at = 0; amounts.size() > 1 && at < read.taken.size(); at++) {
        // Without this add, and all that are after it.
        Content content = read.start.content;
        for (const Tick add : read.taken) {
            if (add != read.taken[at] && !history.IsBefore(read.taken[at], add)) {
                content = cells.After(cell, content, add);
            }
        }
        trials.push_back({content.bits, read.taken[at], true});
    }
    return trials;
}

// Of many values, the nearest, the least and the greatest.
inline std::vector<Trial> Sampled(std::vector<Trial> trials, uint32_t bytes) {
    constexpr size_t NEAREST = 6;
    if (trials.size() > NEAREST + 2) {
        const auto [least, greatest] =
            std::minmax_element(trials.begin() + NEAREST, trials.end(), [bytes](const Trial &one, const Trial &other) {
                return Signed(one.bits, bytes) < Signed(other.bits, bytes);
            });
        const std::array ends = {*least, *greatest};
        trials.resize(NEAREST);
        trials.insert(trials.end(), ends.begin(), ends.end());
    }
    return trials;
}

// Bytes that nothing has set could end a wait too early, or never.
inline void CheckIsSet(const Read &read, const std::vector<Tick> &open) {
    Content content = read.start.content;
    if (read.IsUnset(content) && !(open.empty() && read.taken.empty())) {
        return faults.Add(UnsetFlag(read, read.WriteBefore()));
    }
    for (const Tick write : read.taken) {
        content = cells.After(*read.cell, content, write);
        if (read.IsUnset(content)) {
            return faults.Add(UnsetFlag(read, write));
        }
    }
}

// The other values that the read can see.
inline std::vector<Trial> TrialsOf(const Read &read) {
    const Cell &cell = *read.cell;
    const std::vector<Tick> open = OpenWrites(cell, read.start.next, read.first, read.last, read.taken);
    CheckIsSet(read, open);
    const bool counts =
        std::any_of(open.begin(), open.end(), IsAdd) || std::any_of(read.taken.begin(), read.taken.end(), IsAdd);
    if (counts && !CheckCounter(read, open)) {
        return {};
    }
    std::vector<Trial> trials;
    std::set<uint64_t> tried = {LowBytes(read.content.bits, cell.bytes)};
    Content content = read.content;
    for (const Tick write : open) {
        content = cells.After(cell, content, write);
        for (const Content &other : {content, cells.After(cell, read.content, write)}) {
            if (LowBytes(other.opaque, cell.bytes) != 0) {
                faults.Add(
                    {DOUBT, "has a kernel that reads a flag where data can lie", {WitnessOf(read), WitnessOf(write)}});
                continue;
            }
            // Bytes that the write leaves unset can be 0 as well.
            const uint64_t newlyUnset = other.unset & ~read.content.unset;
            for (const uint64_t bits : {other.bits, other.bits & ~newlyUnset}) {
                if (tried.insert(LowBytes(bits, cell.bytes)).second) {
                    trials.push_back({bits, write});
                }
            }
        }
    }
    trials = Sampled(trials, cell.bytes);
    if (counts) {
        const std::vector<Trial> early = CountsTooEarly(read);
        trials.insert(trials.end(), early.begin(), early.end());
    }
    return trials;
}

// All reads get their n-th other value at once. Then some get one and others none, in case two are compared.
inline void TryOtherValues(uint32_t run, const std::vector<std::vector<Trial>> &trials) {
    std::vector<size_t> varied;
    size_t most = 0;
    for (size_t read = 0; read < trials.size(); read++) {
        most = std::max(most, trials[read].size());
        if (!trials[read].empty()) {
            varied.push_back(read);
        }
    }
    for (size_t turn = 0; turn < most; turn++) {
        Choices choices(trials.size());
        for (const size_t read : varied) {
            choices[read] = turn < trials[read].size() ? &trials[read][turn] : nullptr;
        }
        TriedCore(run, choices).Try();
    }
    constexpr size_t MOST_COMPARED = 8;
    for (size_t bit = 1; bit < std::min(varied.size(), MOST_COMPARED); bit *= 2) {
        for (const size_t wanted : {size_t{0}, bit}) {
            Choices choices(trials.size());
            for (size_t place = 0; place < varied.size(); place++) {
                choices[varied[place]] = (place & bit) == wanted ? &trials[varied[place]][0] : nullptr;
            }
            TriedCore(run, choices).Try();
        }
    }
}

inline void CheckReads() {
    // By launch and line, the most writes that a wait has taken in a core that was tried without its idle turns.
    std::map<std::pair<int32_t, StackId>, size_t> longestWaits;
    for (uint32_t run = 0; run < scripts.size(); run++) {
        const Script &script = scripts[run];
        std::vector<std::vector<Trial>> trials;
        bool hasNewWait = false, hasUnsetRead = script.readsUnsetUb;
        const auto noteIfUnset = [&](const Read &read) {
            if (read.GoesOnUnset()) {
                DoubtUnset(WitnessOf(read));
                hasUnsetRead = true;
            }
        };
        for (const Read &read : script.reads) {
            trials.push_back(TrialsOf(read));
            size_t &longest = longestWaits[{history.runs[run].launch, read.stack}];
            hasNewWait |= read.taken.size() > longest;
            longest = std::max(longest, read.taken.size());
            noteIfUnset(read);
        }
        if (hasNewWait) {
            TriedCore(run, Choices(trials.size())).Try();
        }
        TryOtherValues(run, trials);
        for (const auto &[_, read] : script.scalarReads) {
            CheckScalarRead(read);
            noteIfUnset(read);
        }
        if (hasUnsetRead) {
            TriedCore(run, Choices(trials.size())).TryWithZeros();
        }
    }
    // Working out a value can add to the set.
    for (std::set<std::pair<Tick, Cell *>> checked; checked.size() < cells.forwarded.size();) {
        for (const auto &[load, cell] : std::set(cells.forwarded)) {
            const Tick write = checked.emplace(load, cell).second ? FirstChange(*cell, load, load) : 0;
            if (write != 0) {
                faults.Add({DOUBT,
                            "has a kernel that copies " + cell->Name() + " into a flag while it can change",
                            {WitnessOf(load), WitnessOf(write)}});
            }
        }
    }
}

}  // namespace hcclcheck::aiv
