// What a kernel asks of its simulated core. kernel_operator.h turns the API of Ascend C into these calls.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace hcclcheck::aiv {

enum Pipe : uint8_t { S, MTE2, MTE3, V, ALL_PIPES };

// Both are HCCL's numbers.
struct Reduction {
    int8_t op = -1;  // -1: none
    int8_t type = 0;
};

// The bytes that a load puts round its data in UB.
struct Padding {
    uint32_t left = 0, right = 0;
    bool isSet = false;
    uint64_t pattern = 0;
};

struct Buffer {
    uint64_t address = 0;
    uint32_t bytes = 0;
};

// A pattern is 8 bytes that repeat.
void Load(uint64_t ub, uint64_t gm, uint64_t bytes, Padding padding);
void Store(uint64_t gm, uint64_t ub, uint64_t bytes);
void SetAtomic(Reduction reduction);
void Fill(Pipe pipe, uint64_t ub, uint64_t bytes, uint64_t pattern);
void Move(uint64_t to, uint64_t from, uint64_t bytes);
void Combine(uint64_t to, uint64_t left, uint64_t right, uint64_t bytes, Reduction reduction);
uint64_t GetLocal(uint64_t ub, uint32_t bytes);
uint64_t GetGlobal(uint64_t gm, uint32_t bytes);

void Barrier(Pipe pipe);
void SetEvent(Pipe from, Pipe to, int id);
void WaitEvent(Pipe from, Pipe to, int id);
int FreeEvent(Pipe from, Pipe to, bool reserves);
void ReleaseEvent(Pipe from, Pipe to, int id);
void MeetAllCores();

Buffer NewBuffer(uint64_t bytes);
void ForgetBuffers();
// Queues are numbered from 1.
uint32_t NewQueue(Pipe producer, Pipe consumer, uint32_t depth, uint32_t buffers, uint64_t bytes);
Buffer Allocate(uint32_t queue);
void Enqueue(uint32_t queue, uint64_t ub);
Buffer Dequeue(uint32_t queue);
void Release(uint32_t queue, uint64_t ub);

// `what` goes after "has a kernel that ".
[[noreturn]] void NotModelled(const char *what);
[[noreturn]] void Trapped();

// A kernel's parameters come from one block of bytes, in which each lies at its natural alignment.
struct Arguments {
    const char *bytes;
    size_t size;
    size_t used;
};

const void *NextArgument(Arguments &arguments, size_t bytes, size_t alignment);

template <typename... Parameters>
struct Caller {
    // Braces evaluate the arguments from left to right.
    Caller(void (*kernel)(Parameters...), const Parameters &...values) { kernel(values...); }
};

template <typename... Parameters>
void CallKernel(void (*kernel)(Parameters...), Arguments &arguments) {
    Caller<Parameters...>{
        kernel, *static_cast<const Parameters *>(NextArgument(arguments, sizeof(Parameters), alignof(Parameters)))...};
}

}  // namespace hcclcheck::aiv

// Both are set whenever another core runs.
extern int64_t block_idx, block_num;
