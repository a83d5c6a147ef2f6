// What the host and the kernel share.
#pragma once

#include <cstdint>

constexpr uint32_t MOST_RANKS = 64;
constexpr uint32_t FLAG_BYTES = 32;

// It lies in device memory, on every rank. The host fills the addresses once.
struct Context {
    uint64_t ccl[MOST_RANKS];
    uint64_t flags[MOST_RANKS];
    // For each peer, how many barriers it has come to.
    uint8_t myFlags[MOST_RANKS][FLAG_BYTES];
};

// The kernel's one parameter. A launch moves one piece of each rank's block.
struct Piece {
    uint64_t context;
    uint64_t input, output;
    uint64_t bytes, blockBytes;
    uint32_t rank, ranks;
    uint32_t barriers;  // those of all earlier launches
};
