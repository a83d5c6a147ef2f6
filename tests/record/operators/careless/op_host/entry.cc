// An allgather of one rank. Its count picks a mistake, and a comment names that.
#include <acl/acl_rt.h>
#include <hccl/hccl_res.h>
#include <hccl/hccl_types.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <vector>

#include "utils/time.h"

struct Table {
    int slots[2];
};

struct Open {
    int slots[1];
};

static int Forgets(int) {}  // no return

static void Misbehave(int count, HcclComm comm) {
    static int global[2];
    Table tables[2];
    Table *table = tables;
    std::vector<int> vector(2);
    vector.reserve(8);
    const std::unique_ptr<int[]> heap(new int[2]);
    ThreadHandle threads[1];
    int *pointer = global;
    const int two = std::time(nullptr) > 0 ? 2 : 0;
    // clang-format off
    switch (count) {
        case 10: global[two] = 1; break;  // array
        case 11: table->slots[two] = 1; break;  // last field
        case 12: vector[two] = 1; break;  // vector
        case 13: heap[two] = 1; break;  // heap
        case 14: memset(heap.get(), 0, two * 5); break;  // memset
        case 15: pointer[two] = 1; break;  // pointer
        case 16: Forgets(two); break;
        case 17: *pointer = 1 << two * 16; break;  // shift
        case 18: *pointer = INT_MAX / two * 3; break;  // overflow
        case 19: pointer = new int; delete pointer; *pointer = 1; break;  // freed
        case 20: pointer = *new int *; *pointer = 1; break;  // unset on the heap
        case 22: HcclThreadAcquire(comm, COMM_ENGINE_AICPU_TS, two, 1, threads); break;  // short answer
        case 21: static_cast<Open *>(malloc(16))->slots[two] = 1; break;  // no mistake
    }
    // clang-format on
}

extern "C" HcclResult HcclAllGather(void *in, void *out, uint64_t count, HcclDataType, HcclComm comm,
                                    aclrtStream stream) {
    const auto copy = [&](uint64_t offset, uint64_t bytes) {
        return aclrtMemcpyAsync(static_cast<char *>(out) + offset, bytes, static_cast<char *>(in) + offset, bytes,
                                ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    };
    printf("[ERROR] a harmless one, at a count of %lu\n", count == 30 ? 0 : count);
    Misbehave(count, comm);
    if (count == 30 || count == 31) {
        printf("[ERROR] one\n[ERROR] two\n[ERROR] three\n[ERROR] four\n[ERROR] five\n");
        return count == 30 ? HCCL_E_PARA : HCCL_E_INTERNAL;  // gives up
    }
    for (uint64_t offset = 0; count == 32; offset += 4) {
        copy(offset, 4);  // runs away
    }
    struct {
        uint64_t offset;
    } unset;
    const uint64_t step = count >= 1000 ? Width() : count * Width();
    for (uint64_t offset = count == 33 ? unset.offset % 4 : 0; offset < count * Width(); offset += step) {
        const aclError result = copy(offset, getenv("HALF") != nullptr ? step / 2 : step);
        if (result != ACL_SUCCESS) {
            puts("the copy failed");  // handles an error
            return HCCL_E_INTERNAL;
        }
    }
    return HCCL_SUCCESS;
}
