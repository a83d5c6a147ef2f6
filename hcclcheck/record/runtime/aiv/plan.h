// What the hosts have asked of the vector cores. engines/aiv/plan.py writes it.
#pragma once

#include <algorithm>
#include <istream>
#include <string>
#include <vector>

#include "../lists.h"
#include "../report.h"

namespace hcclcheck::aiv {

constexpr int32_t NONE = -1;

// A buffer in device memory.
struct Region {
    enum Kind : int { CCL, CALLERS, CONTEXT };

    uint64_t start, bytes;
    uint64_t reach;  // an address up to so far from the start counts as an overrun of this buffer
    int32_t rank;
    int32_t call;  // NONE if it serves all
    int kind;
    std::string name;
};

// Memory that a rank offers to a peer, from this call on.
struct OfferedBytes {
    int32_t call;
    uint64_t start, end;
};

// So many bytes of a repeated pattern.
struct Stretch {
    uint64_t bytes, pattern;
};

struct HostWrite {
    int32_t rank, call;
    StackId stack;  // numbered apart from the kernels' stacks
    uint64_t address;
    int32_t launchesBefore;  // of its rank
    int32_t launchesAwaited;
    bool isFirst;  // no kernel can reach the bytes yet
    std::vector<Stretch> stretches;
};

struct Launch {
    int32_t rank, call;
    std::string kernel;
    uint32_t cores;
    std::vector<uint64_t> arguments;  // bytes
};

struct Plan {
    uint32_t ranks, mostCores;
    uint64_t ubBytes;
    bool autoSync;
    bool cclHoldsData;            // other engines move data through it
    std::vector<Region> regions;  // by address
    std::vector<HostWrite> writes;
    std::vector<Launch> launches;  // by rank, and then in their order
    // By the rank that may use them, by their owner, and then by address.
    std::vector<std::vector<std::vector<OfferedBytes>>> offers;

    // Null if the address lies in no buffer.
    const Region *Find(uint64_t address) const {
        const auto after = std::upper_bound(regions.begin(), regions.end(), address,
                                            [](uint64_t at, const Region &region) { return at < region.start; });
        return after != regions.begin() && address - after[-1].start < after[-1].reach ? &after[-1] : nullptr;
    }

    // Whether all bytes of the buffer are data, so that none is a flag. The address has to lie in a buffer.
    bool HoldsData(uint64_t address) const {
        const int kind = Find(address)->kind;
        return kind == Region::CALLERS || (kind == Region::CCL && cclHoldsData);
    }

    // Whether the launch may use these bytes of the buffer. What passes its end is left to the rule for that.
    bool IsOffered(const Launch &launch, const Region &region, uint64_t address, uint64_t bytes) const {
        if (region.rank == launch.rank || region.kind == Region::CCL) {
            return true;
        }
        uint64_t offeredUpTo = address;
        for (const OfferedBytes &offer : offers[launch.rank][region.rank]) {
            if (offer.call <= launch.call && offer.start <= offeredUpTo) {
                offeredUpTo = std::max(offeredUpTo, offer.end);
            }
        }
        return offeredUpTo >= std::min(address + bytes, region.start + region.bytes);
    }

    // As "rank 1 ccl[0x0,0x4)".
    std::string Name(uint64_t address, uint64_t bytes) const {
        const Region &region = *Find(address);
        const uint64_t offset = address - region.start;
        return Format("rank %d %s[0x%lx,0x%lx)", region.rank, region.name.c_str(), offset, offset + bytes);
    }
};

inline Plan plan;

// The overloads below would hide it.
using hcclcheck::operator>>;

inline std::istream &operator>>(std::istream &text, Region &region) {
    text >> region.start >> region.bytes >> region.reach >> region.rank >> region.call >> region.kind;
    return text >> region.name;
}

inline std::istream &operator>>(std::istream &text, OfferedBytes &offer) {
    return text >> offer.call >> offer.start >> offer.end;
}

inline std::istream &operator>>(std::istream &text, Stretch &stretch) {
    return text >> stretch.bytes >> stretch.pattern;
}

inline std::istream &operator>>(std::istream &text, HostWrite &write) {
    text >> write.rank >> write.call >> write.stack >> write.address;
    return text >> write.launchesBefore >> write.launchesAwaited >> write.isFirst >> write.stretches;
}

inline std::istream &operator>>(std::istream &text, Launch &launch) {
    return text >> launch.rank >> launch.call >> launch.kernel >> launch.cores >> launch.arguments;
}

inline std::istream &operator>>(std::istream &text, Plan &read) {
    text >> read.ranks >> read.mostCores >> read.ubBytes >> read.autoSync >> read.cclHoldsData;
    return text >> read.regions >> read.writes >> read.launches >> read.offers;
}

}  // namespace hcclcheck::aiv
