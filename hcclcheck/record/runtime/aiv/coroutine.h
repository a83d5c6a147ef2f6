// A kernel on a stack of its own, so that it can wait while other cores run.
#pragma once

#include <sys/mman.h>
#include <ucontext.h>

#include <functional>
#include <string_view>

#include "faults.h"

namespace hcclcheck::aiv {

inline uint64_t Mixed(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * 0x9E3779B97F4A7C15;
    return digest ^ digest >> 29;
}

class Coroutine {
public:
    explicit Coroutine(std::function<void()> body) : body_(std::move(body)), stack_(NewStack()) {
        getcontext(&context_);
        context_.uc_stack = {stack_, 0, STACK_BYTES};
        makecontext(&context_, Begin, 0);
    }
    Coroutine(const Coroutine &) = delete;
    ~Coroutine() { spareStacks_.push_back(stack_); }

    // Returns when the body has ended or yields.
    void Resume() {
        running_ = this;
        Switch(outside_, context_);
    }
    void Yield() { Switch(context_, outside_); }
    [[noreturn]] void YieldForEver() {
        for (;;) {
            Yield();
        }
    }
    bool HasEnded() const { return hasEnded_; }

    // A hash of the stack from `bottom` up. At -O0 that holds all the state of a kernel.
    uint64_t State(const char *bottom) const {
        return std::hash<std::string_view>()({bottom, static_cast<size_t>(stack_ + STACK_BYTES - bottom)});
    }

    // As Here(), which is slow on a stack that it does not know.
    StackId Site(const void *frame) const {
        static std::unordered_map<uint64_t, StackId> known;
        uint64_t digest = 0;
        // A frame starts with its caller's frame and the return address, on x86_64 and on aarch64.
        for (auto words = static_cast<char *const *>(frame); Holds(words);
             words = reinterpret_cast<char *const *>(words[0])) {
            digest = Mixed(digest, reinterpret_cast<uint64_t>(words[1]));
        }
        const auto [site, isNew] = known.try_emplace(digest);
        if (isNew) {
            site->second = Here();
            Record("Site", site->second).Send();
        }
        return site->second;
    }

private:
    static constexpr size_t STACK_BYTES = 512 << 10, GUARD_BYTES = 64 << 10;

    static char *NewStack() {
        if (!spareStacks_.empty()) {
            char *stack = spareStacks_.back();
            spareStacks_.pop_back();
            return stack;
        }
        void *start = mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        char *stack = static_cast<char *>(start) + GUARD_BYTES;
        if (start == MAP_FAILED || mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE) != 0) {
            Unsupported("runs more cores at once than hcclcheck has memory for", 0);
        }
        return stack;
    }

    static void Begin() {
        Coroutine &self = *running_;
        self.body_();
        self.hasEnded_ = true;
        self.Yield();
    }

    // AddressSanitizer would clear a whole stack's shadow in swapcontext.
    __attribute__((noinline)) static void Switch(ucontext_t &from, ucontext_t &to) {
        volatile bool isBack = false;
        getcontext(&from);
        if (!isBack) {
            isBack = true;
            setcontext(&to);
        }
    }

    bool Holds(const void *address) const {
        return reinterpret_cast<uint64_t>(address) - reinterpret_cast<uint64_t>(stack_) < STACK_BYTES;
    }

    static inline std::vector<char *> spareStacks_;
    static inline Coroutine *running_ = nullptr;
    static inline ucontext_t outside_;

    std::function<void()> body_;
    char *stack_;
    ucontext_t context_;
    bool hasEnded_ = false;
};

}  // namespace hcclcheck::aiv
