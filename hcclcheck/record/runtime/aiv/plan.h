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
    return text >> read.regions >> read.writes >> read.launches;
}

}  // namespace hcclcheck::aiv
