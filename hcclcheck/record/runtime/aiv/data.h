// Tells data from flags. They share buffers, so data is all that copies connect with an input or an output.
#pragma once

#include <numeric>

#include "cells.h"

namespace hcclcheck::aiv {

class Data {
public:
    // With no run to its end, nothing counts as data.
    explicit Data(bool isWhole)
        : parents_(history.accesses.size() + history.parts.size()), flagStores_(history.accesses.size()) {
        std::iota(parents_.begin(), parents_.end(), 0);
        if (isWhole) {
            FindFlagStores();
            Connect();
            NeedFlagsApart();
        }
    }

    bool HasLoad(Tick load) { return Root(load) == DATA; }
    bool HasPart(uint32_t part) { return Root(NodeOf(part)) == DATA; }
    bool IsFlagStore(Tick store) const { return flagStores_[store]; }

    // The checker finds the overruns of data in the buffers whose sizes it knows. These are the others.
    void ReportOverruns() {
        for (Tick tick = 1; tick <= history.Now(); tick++) {
            const Access &access = history.accesses[tick];
            const Region &region = *plan.Find(access.address);
            if (access.End() - region.start <= region.bytes) {
                continue;
            }
            const bool isData = access.pipe == MTE3 ? HasPart(access.endPart - 1) : HasLoad(tick);
            if (!isData || region.kind == Region::CONTEXT) {
                const Witness witness = WitnessOf(tick);
                faults.Add({"out-of-bounds",
                            Format("%s %s, but that buffer has %lu bytes", NameOfRun(access.run).c_str(),
                                   witness.action.c_str(), region.bytes),
                            {witness}});
            }
        }
    }

private:
    // The nodes are this one, the loads by their ticks, and then the parts of stores.
    static constexpr uint32_t DATA = 0;

    struct Span {
        uint64_t start;
        uint32_t bytes, node;
    };

    static uint32_t NodeOf(uint32_t part) { return history.accesses.size() + part; }

    uint32_t Root(uint32_t node) {
        while (parents_[node] != node) {
            node = parents_[node] = parents_[parents_[node]];
        }
        return node;
    }

    void Unite(uint32_t one, uint32_t other) {
        const uint32_t first = Root(one), second = Root(other);
        parents_[std::max(first, second)] = std::min(first, second);
    }

    // A flag is stored with at least 28 other bytes, which are whatever UB held. They carry nothing.
    void FindFlagStores() {
        for (const Cell *cell : cells.All()) {
            for (const Tick write : cell->writes) {
                const Access &store = history.accesses[write];
                for (uint32_t at = store.firstPart;
                     at < store.endPart && !flagStores_[write] && !history.IsHosts(write); at++) {
                    const Part &part = history.parts[at];
                    flagStores_[write] =
                        part.value.kind == Value::CONSTANT && cell->address - part.address < part.bytes;
                }
            }
        }
    }

    void Connect() {
        std::vector<Span> spans;
        for (Tick tick = 1; tick <= history.Now(); tick++) {
            const Access &access = history.accesses[tick];
            if (access.pipe == S || access.isAsked || access.isFirst) {
                continue;
            }
            const bool isData = plan.HoldsData(access.address);
            const auto add = [&](uint64_t start, uint32_t bytes, uint32_t node) {
                isData ? Unite(node, DATA) : spans.push_back({start, bytes, node});
            };
            if (access.pipe == MTE2) {
                add(access.address, access.bytes, tick);
            }
            for (uint32_t at = access.firstPart; at < access.endPart; at++) {
                const Part &part = history.parts[at];
                add(part.address, part.bytes, NodeOf(at));
                history.ForEachLoad(part.value, [&](Tick load) {
                    if (!flagStores_[tick] && !history.accesses[load].isAsked) {
                        Unite(load, NodeOf(at));
                    }
                });
            }
        }
        std::sort(spans.begin(), spans.end(),
                  [](const Span &one, const Span &other) { return one.start < other.start; });
        uint64_t end = 0;
        for (size_t at = 0; at < spans.size(); at++) {
            if (spans[at].start < end) {
                Unite(spans[at - 1].node, spans[at].node);
            }
            end = std::max(end, spans[at].start + spans[at].bytes);
        }
    }

    // Whether a store lands all at once is not known.
    void NeedFlagsApart() {
        for (Tick tick = 1; tick <= history.Now(); tick++) {
            const Access &store = history.accesses[tick];
            for (uint32_t part = store.firstPart; part < store.endPart; part++) {
                if (!HasPart(part)) {
                    continue;
                }
                if (history.IsHosts(tick)) {
                    faults.Add({DOUBT, "writes from the host where its kernels keep data", {WitnessOf(tick)}});
                }
                history.ForEachLoad(history.parts[part].value, [&](Tick load) {
                    if (flagStores_[tick] != history.accesses[load].isAsked) {
                        GiveUp("copies a flag and data in one packet", store.stack);
                    }
                });
            }
        }
    }

    std::vector<uint32_t> parents_;
    std::vector<bool> flagStores_;
};

}  // namespace hcclcheck::aiv
