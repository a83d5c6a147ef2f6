// Branches and loops of a CCU kernel. Their C++ blocks run once, to record what they hold.
#pragma once

#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernel_objects.hpp"

namespace hcclcheck_ccu {

// The variable of a `for` statement that runs its block once.
class Scope {
public:
    explicit Scope(Block block, AscendC::ccu::CondExpr condition = {}) { Open(block, condition.test); }
    Scope(const Scope &) = delete;

    ~Scope() {
        if (open_) {
            LeaveEarly();
        }
    }

    bool IsOpen() const { return open_; }

    void End() {
        open_ = false;
        Close();
    }

private:
    bool open_ = true;
};

}  // namespace hcclcheck_ccu

#define HCCLCHECK_CCU_BLOCK(...) \
    for (::hcclcheck_ccu::Scope hcclcheckScope(__VA_ARGS__); hcclcheckScope.IsOpen(); hcclcheckScope.End())
#define CCU_IF(...) HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::ifTrue, (__VA_ARGS__))
#define CCU_ELSE HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::otherwise)
#define CCU_WHILE(...) HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::whileTrue, (__VA_ARGS__))
#define CCU_DO HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::doFirst)

namespace AscendC::ccu {

using LoopConfig = ::CcuLoopConfig;
using LoopGroupConfig = ::CcuLoopGroupConfig;

class Func {
public:
    template <typename Lambda, typename = std::enable_if_t<!std::is_same_v<std::decay_t<Lambda>, Func>>>
    explicit Func(Lambda &&lambda) {
        // One with parameters is for CallFunc, which is not modelled.
        if constexpr (std::is_invocable_v<Lambda>) {
            body_ = std::forward<Lambda>(lambda);
        }
    }
    Func(const Func &) = delete;
    Func &operator=(const Func &) = delete;

private:
    friend class Loop;
    std::function<void()> body_;
};

template <Func &function, typename... Variables>
CcuResult CallFunc(Variables...) {
    hcclcheck_ccu::CallFunction();
}

class Loop {
public:
    Loop(Variable &word, const Func &func) : word_(&word), body_(hcclcheck_ccu::OpenBody()) {
        if (!func.body_) {
            hcclcheck_ccu::NotModelled("a ccu::Loop whose ccu::Func takes parameters");
        }
        func.body_();
        hcclcheck_ccu::CloseBody();
    }
    Loop(const CcuLoopConfig &, const Func &) { hcclcheck_ccu::NotModelled("ccu::Loop with a CcuLoopConfig"); }
    Loop(Variable &, Variable &, const Func &) { hcclcheck_ccu::NotModelled("ccu::Loop with two variables"); }

private:
    friend class LoopGroup;
    // A pointer, so the group gets the register that the variable names by then.
    Variable *word_;
    hcclcheck_ccu::Handle body_;
};

class LoopGroup {
public:
    LoopGroup(Variable &parallel, Variable &offsets, uint32_t maxLoops, const std::vector<Loop> &loops) {
        std::vector<hcclcheck_ccu::ListedLoop> listed;
        for (const Loop &loop : loops) {
            listed.push_back({loop.word_->handle, loop.body_});
        }
        hcclcheck_ccu::RunGroup(parallel.handle, offsets.handle, maxLoops, listed.data(), listed.size());
    }
    LoopGroup(const CcuLoopGroupConfig &, uint32_t, const std::vector<Loop> &) {
        hcclcheck_ccu::NotModelled("ccu::LoopGroup with a CcuLoopGroupConfig");
    }
    LoopGroup(Variable &, Variable &, Variable &, uint32_t, const std::vector<Loop> &) {
        hcclcheck_ccu::NotModelled("ccu::LoopGroup with three variables");
    }
};

}  // namespace AscendC::ccu
