#include "sides.h"

#include <sys/mman.h>
#include <unistd.h>

#include <vector>

#include "job.h"
#include "resources.h"
#include "vector_host.h"

// The linker puts it after this program's data, where the heap begins.
extern "C" char end;

namespace hcclcheck {
namespace {

// A spoiled pointer keeps its low bits, and points into this TiB. Nothing is mapped there, and run/memory.py spares it.
constexpr uint64_t SPOILED_BYTES = 1ULL << 40, SPOILED_START = 0x4F * SPOILED_BYTES;
constexpr uint64_t HOST_ADDRESS_END = 1ULL << 48;
constexpr uint64_t ALIGNMENT = 16;

// The bytes lie at the end of their mapping, so that an overrun meets the closed page after it.
struct Block {
    char *start, *mapping;
    uint64_t bytes, mappedBytes;
};

std::vector<Block> blocks;
uint32_t accesses = 0;
bool inKernel = false;

void Protect(int protection) {
    for (const Block &block : blocks) {
        mprotect(block.mapping, block.mappedBytes, protection);
    }
}

uint64_t WordAt(const char *place) {
    uint64_t word;
    memcpy(&word, place, sizeof(word));
    return word;
}

const Block *BlockAround(uint64_t address) {
    for (const Block &block : blocks) {
        if (address - reinterpret_cast<uint64_t>(block.mapping) <= block.mappedBytes) {
            return &block;
        }
    }
    return nullptr;
}

}  // namespace

bool InKernel() { return inKernel; }

DeviceAccess::DeviceAccess() {
    if (accesses++ == 0) {
        Protect(PROT_READ | PROT_WRITE);
    }
}

DeviceAccess::~DeviceAccess() {
    if (--accesses == 0) {
        Protect(PROT_NONE);
    }
}

KernelScope::KernelScope() { inKernel = true; }

KernelScope::~KernelScope() { inKernel = false; }

char *NewDeviceMemory(uint64_t bytes) {
    const DeviceAccess access;
    const uint64_t page = getpagesize();
    const uint64_t mappedBytes = (bytes + page - 1) / page * page;
    // The page after it stays closed.
    void *start = mmap(nullptr, mappedBytes + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes > job.limits.memoryBytes || start == MAP_FAILED || mprotect(start, mappedBytes, PROT_READ | PROT_WRITE)) {
        Crash(Format("asks for a context of %lu bytes, which passes the limit of memory", bytes));
    }
    memset(start, UNSET_BYTE, mappedBytes);
    char *mapping = static_cast<char *>(start);
    blocks.push_back({mapping + (mappedBytes - bytes) / ALIGNMENT * ALIGNMENT, mapping, bytes, mappedBytes});
    return blocks.back().start;
}

uint64_t DeviceBytesFrom(const void *address) {
    const Block *block = BlockAround(reinterpret_cast<uint64_t>(address));
    return block == nullptr ? 0
                            : std::max<int64_t>(0, block->start + block->bytes - static_cast<const char *>(address));
}

bool HoldsHostAddress(const char *word) {
    const uint64_t address = WordAt(word);
    // Libraries, stacks and mapped heaps lie in the upper half of the addresses.
    const bool isHigh =
        reinterpret_cast<uint64_t>(__builtin_frame_address(0)) / 2 < address && address < HOST_ADDRESS_END;
    const bool isInHeap = reinterpret_cast<uint64_t>(&end) <= address && address < reinterpret_cast<uint64_t>(sbrk(0));
    if (!(isHigh || isInHeap) || IsOnDevice(reinterpret_cast<void *>(address))) {
        return false;
    }
    unsigned char isResident;
    void *page = reinterpret_cast<void *>(address - address % getpagesize());
    return BlockAround(address) == nullptr && mincore(page, 1, &isResident) == 0;
}

void SpoilHostAddress(char *word) {
    const uint64_t spoiled = SPOILED_START + WordAt(word) % SPOILED_BYTES;
    memcpy(word, &spoiled, sizeof(spoiled));
}

bool IsSpoiled(const void *address) { return reinterpret_cast<uint64_t>(address) - SPOILED_START < SPOILED_BYTES; }

const char *WrongSideCause(const void *address) {
    if (inKernel && IsSpoiled(address)) {
        return "has a kernel that follows a pointer to the host's memory, which the device cannot reach; "
               "copy the data into a context with HcclEngineCtxCopy";
    }
    if (!inKernel && (DeviceBytesFrom(address) != 0 || IsInVectorContext(address))) {
        return "touches a device context from the host, which is presumed to fault; fill it with HcclEngineCtxCopy, "
               "and keep what the host needs in a context of COMM_ENGINE_CPU_TS";
    }
    return nullptr;
}

int OnlyOnHost(const char *call) {
    if (!inKernel) {
        NotRecorded(call);
    }
    return Reject(HCCL_E_NOT_SUPPORT, Format("%s is called in a kernel", call));
}

}  // namespace hcclcheck
