// The body of a hardware loop, or a subroutine.
#pragma once

#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "ccu_variable.hpp"

namespace AscendC {
namespace ccu {

class Func {
public:
    template <typename Lambda>
    explicit Func(Lambda lambda) : body_(AsLoopBody(std::move(lambda), &Lambda::operator())) {}
    Func(const Func &) = delete;
    Func &operator=(const Func &) = delete;

private:
    friend class Loop;

    // The second parameter is the lambda's call operator, which picks one of the three.
    template <typename Lambda, typename Class>
    static std::function<void()> AsLoopBody(Lambda lambda, void (Class::*)() const) {
        return lambda;
    }

    // A lambda with parameters serves only CallFunc.
    template <typename Lambda, typename Class, typename First, typename... Others>
    static std::function<void()> AsLoopBody(Lambda, void (Class::*)(First, Others...) const) {
        return nullptr;
    }

    template <typename Lambda>
    static std::function<void()> AsLoopBody(Lambda, ...) {
        static_assert(sizeof(Lambda) == 0, "the lambda of a ccu::Func must return void, and must not be mutable");
        return nullptr;
    }

    std::function<void()> body_;
};

template <Func &function, typename... Variables>
CcuResult CallFunc(Variables...) {
    hcclcheck_ccu::CallFunction();
}

}  // namespace ccu
}  // namespace AscendC
