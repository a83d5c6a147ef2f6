// Branches and loops that act at the launch. Their C++ blocks run once, to record what they hold.
#pragma once

#include "ccu_variable.hpp"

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

// Each block's variable has a number, so that nested blocks raise no -Wshadow in the operator.
#define HCCLCHECK_CCU_NAME(number) hcclcheckScope##number
#define HCCLCHECK_CCU_FOR(number, ...)                                                                        \
    for (::hcclcheck_ccu::Scope HCCLCHECK_CCU_NAME(number)(__VA_ARGS__); HCCLCHECK_CCU_NAME(number).IsOpen(); \
         HCCLCHECK_CCU_NAME(number).End())
#define HCCLCHECK_CCU_BLOCK(...) HCCLCHECK_CCU_FOR(__COUNTER__, __VA_ARGS__)

#define CCU_IF(...) HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::ifTrue, (__VA_ARGS__))
#define CCU_ELSE HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::otherwise)
#define CCU_WHILE(...) HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::whileTrue, (__VA_ARGS__))
#define CCU_DO HCCLCHECK_CCU_BLOCK(::hcclcheck_ccu::Block::doFirst)
