// The simulated vector cores, which are linked with the operator's kernels: their entry, and the calls that they serve.
#include <alloca.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <sstream>

#include "../job.h"
#include "flag_rules.h"
#include "graph.h"

int64_t block_idx = 0, block_num = 0;

namespace hcclcheck::aiv {
namespace {

// The core's own code runs so far below the kernel's frames. Else what it leaves there would turn up in the gaps of
// later frames, and no two turns of a poll would look the same.
constexpr size_t GAP_BYTES = 32 << 10;

template <typename Work>
__attribute__((noinline)) auto BelowTheGap(const Work &work) {
    return work(*Core::current);
}

template <typename Work>
__attribute__((always_inline)) inline auto OnCore(const Work &work) {
    // The registers are a part of the kernel's state, so they go onto the stack.
    __builtin_unwind_init();
    char *gap = static_cast<char *>(alloca(GAP_BYTES));
    Core::current->frame = __builtin_frame_address(0);
    Core::current->stackBottom = gap + GAP_BYTES;
    return BelowTheGap(work);
}

bool IsSimulated(uint64_t address) {
    return address - VECTOR_START < VECTOR_BYTES || address - job.deviceStart < job.deviceEnd - job.deviceStart;
}

// Puts the value where the kernel is about to read it.
void ShowBytes(Core &core, uint64_t address, uint64_t bytes) {
    static std::set<uint64_t> mapped;
    const uint64_t page = getpagesize();
    if (address - UB_START < UB_REACH) {
        GiveUp("reads UB through a pointer");
    }
    for (uint64_t at = address, size; at < address + bytes; at += size) {
        size = std::min(address + bytes - at, 8 - at % 8);
        const uint64_t bits = core.GetGlobal(at, size);
        void *start = reinterpret_cast<void *>(at - at % page);
        if (mapped.insert(at / page).second &&
            mmap(start, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != start) {
            GiveUp("reads device memory through a pointer, in a buffer of this size");
        }
        memcpy(reinterpret_cast<void *>(at), &bits, size);
    }
}

__attribute__((noinline)) void LoadThroughPointer(uint64_t address, uint64_t bytes) {
    OnCore([&](Core &core) { ShowBytes(core, address, bytes); });
}

void FindEntries(void *library) {
    for (const Launch &launch : plan.launches) {
        entries[launch.kernel] = reinterpret_cast<Entry>(dlsym(library, (KERNEL_PREFIX + launch.kernel).c_str()));
    }
}

}  // namespace

void Load(uint64_t ub, uint64_t gm, uint64_t bytes, Padding padding) {
    OnCore([&](Core &core) { core.Load(ub, gm, bytes, padding); });
}

void Store(uint64_t gm, uint64_t ub, uint64_t bytes) {
    OnCore([&](Core &core) { core.Store(gm, ub, bytes); });
}

void SetAtomic(Reduction reduction) { Core::current->SetAtomic(reduction); }

void Fill(Pipe pipe, uint64_t ub, uint64_t bytes, uint64_t pattern) {
    OnCore([&](Core &core) { core.Fill(pipe, ub, bytes, pattern); });
}

void Move(uint64_t to, uint64_t from, uint64_t bytes) { Combine(to, from, from, bytes, {}); }

void Combine(uint64_t to, uint64_t left, uint64_t right, uint64_t bytes, Reduction reduction) {
    OnCore([&](Core &core) { core.Combine(to, left, right, bytes, reduction); });
}

uint64_t GetLocal(uint64_t ub, uint32_t bytes) {
    return OnCore([&](Core &core) { return core.GetLocal(ub, bytes); });
}

uint64_t GetGlobal(uint64_t gm, uint32_t bytes) {
    return OnCore([&](Core &core) { return core.GetGlobal(gm, bytes); });
}

void Barrier(Pipe pipe) {
    OnCore([&](Core &core) { core.Barrier(pipe); });
}

void SetEvent(Pipe from, Pipe to, int id) {
    OnCore([&](Core &core) { core.SetEvent(from, to, id); });
}

void WaitEvent(Pipe from, Pipe to, int id) {
    OnCore([&](Core &core) { core.WaitEvent(from, to, id); });
}

int FreeEvent(Pipe from, Pipe to, bool reserves) {
    return OnCore([&](Core &core) { return core.FreeEvent(from, to, reserves); });
}

void ReleaseEvent(Pipe from, Pipe to, int id) {
    OnCore([&](Core &core) { core.ReleaseEvent(from, to, id); });
}

void MeetAllCores() {
    OnCore([](Core &core) { core.MeetAllCores(); });
}

Buffer NewBuffer(uint64_t bytes) { return Core::current->NewBuffer(bytes); }

void ForgetBuffers() {
    OnCore([](Core &core) { core.ForgetBuffers(); });
}

uint32_t NewQueue(Pipe producer, Pipe consumer, uint32_t depth, uint32_t buffers, uint64_t bytes) {
    return OnCore([&](Core &core) { return core.NewQueue(producer, consumer, depth, buffers, bytes); });
}

Buffer Allocate(uint32_t queue) {
    return OnCore([&](Core &core) { return core.Allocate(queue); });
}

void Enqueue(uint32_t queue, uint64_t ub) {
    OnCore([&](Core &core) { core.Enqueue(queue, ub); });
}

Buffer Dequeue(uint32_t queue) {
    return OnCore([&](Core &core) { return core.Dequeue(queue); });
}

void Release(uint32_t queue, uint64_t ub) {
    OnCore([&](Core &core) { core.Release(queue, ub); });
}

void NotModelled(const char *what) { GiveUp(what); }

void Trapped() { Crash("has a kernel that calls Trap"); }

const void *NextArgument(Arguments &arguments, size_t bytes, size_t alignment) {
    const size_t start = (arguments.used + alignment - 1) / alignment * alignment;
    arguments.used = start + bytes;
    if (arguments.used > arguments.size) {
        Misuse(
            Format("a kernel is launched with %zu bytes of arguments, and its parameters take more", arguments.size));
    }
    return arguments.bytes + start;
}

}  // namespace hcclcheck::aiv

using namespace hcclcheck;
using namespace hcclcheck::aiv;

// With -fsanitize=kernel-address, the compiler calls these before each access through a pointer.
#define HCCLCHECK_ACCESS_HOOKS(suffix, bytes, ...)                                    \
    extern "C" void __asan_load##suffix##_noabort(uint64_t address, ##__VA_ARGS__) {  \
        if (IsSimulated(address)) {                                                   \
            LoadThroughPointer(address, bytes);                                       \
        }                                                                             \
    }                                                                                 \
    extern "C" void __asan_store##suffix##_noabort(uint64_t address, ##__VA_ARGS__) { \
        if (IsSimulated(address)) {                                                   \
            NotModelled("stores to device memory or UB through a pointer");           \
        }                                                                             \
    }
HCCLCHECK_ACCESS_HOOKS(1, 1)
HCCLCHECK_ACCESS_HOOKS(2, 2)
HCCLCHECK_ACCESS_HOOKS(4, 4)
HCCLCHECK_ACCESS_HOOKS(8, 8)
HCCLCHECK_ACCESS_HOOKS(16, 16)
HCCLCHECK_ACCESS_HOOKS(N, size, [[maybe_unused]] size_t size)

extern "C" void __asan_handle_no_return() {}
extern "C" void __asan_before_dynamic_init(const char *) {}
extern "C" void __asan_after_dynamic_init() {}

// The recorder calls this in the place of an entry of the operator.
extern "C" __attribute__((visibility("default"))) void hcclcheck_run_cores(void *library) {
    std::istringstream text(job.vectorPlan);
    text >> plan;
    FindEntries(library);
    const bool isWhole = machine.RunAll();
    for (const Cell *cell : cells.All()) {
        CheckWrites(*cell);
    }
    if (isWhole) {
        CheckReads();
    }
    Data data(isWhole);
    data.ReportOverruns();
    if (isWhole) {
        Graph(data).Send();
    }
    faults.Send();
}
