// A 64-bit register. Like every CCU object, a Variable is only a name for its resource.
//
// Copy construction gives a second name. Move assignment renames the left side. Other assignments are instructions.
#pragma once

#include <type_traits>

#include "ccu_primitives_impl.h"
#include "ccu_types.h"
#include "ccu_utils.hpp"

namespace AscendC {
namespace ccu {

// A condition for CCU_IF or CCU_WHILE. It has no value until the launch, so it does not convert to bool.
struct CondExpr {
    hcclcheck_ccu::Test test;
};

class Variable {
    using Sum = detail::Sum<Variable>;

public:
    Variable() : handle(hcclcheck_ccu::New(hcclcheck_ccu::Kind::variable)) {}
    Variable(const Variable &) = default;
    explicit Variable(detail::Existing existing) : handle(existing.handle) {}
    explicit Variable(CcuVariableHandle /* reserved */, uint32_t /* index */ = 0) {
        hcclcheck_ccu::NotModelled("a ccu::Variable that kernels share");
    }

    void operator=(Variable &&other) noexcept { handle = other.handle; }
    void operator=(const Variable &other) const { hcclcheck_ccu::Assign(handle, other.handle); }
    void operator=(uint64_t value) const { hcclcheck_ccu::Assign(handle, hcclcheck_ccu::Constant(value)); }
    void operator=(Sum sum) const { hcclcheck_ccu::Add(handle, sum.left, sum.right); }
    void operator+=(const Variable &other) const { hcclcheck_ccu::Add(handle, handle, other.handle); }
    Sum operator+(const Variable &other) const { return {handle, other.handle}; }

    // As in the toolkit, no comparison is const.
    CondExpr operator==(uint64_t value) { return {{handle, true, value}}; }
    CondExpr operator!=(uint64_t value) { return {{handle, false, value}}; }

// Ascend 950 has none of the other operators.
#define HCCLCHECK_NOT_MODELLED(sign, Other) \
    hcclcheck_ccu::NotModelled("operator " #sign " of ccu::Variable with " #Other)
#define HCCLCHECK_ARITHMETIC(sign, Other)                                   \
    Sum operator sign(Other) const { HCCLCHECK_NOT_MODELLED(sign, Other); } \
    void operator sign##=(Other) const { HCCLCHECK_NOT_MODELLED(sign## =, Other); }
#define HCCLCHECK_COMPARISON(sign, Other) \
    CondExpr operator sign(Other) { HCCLCHECK_NOT_MODELLED(sign, Other); }
    // clang-format off
    HCCLCHECK_ARITHMETIC(+, uint16_t)
    HCCLCHECK_ARITHMETIC(-, uint16_t)
    HCCLCHECK_ARITHMETIC(*, uint16_t)
    HCCLCHECK_ARITHMETIC(-, const Variable &)
    HCCLCHECK_ARITHMETIC(*, const Variable &)
    HCCLCHECK_ARITHMETIC(&, const Variable &)
    HCCLCHECK_ARITHMETIC(|, const Variable &)
    HCCLCHECK_ARITHMETIC(^, const Variable &)
    HCCLCHECK_ARITHMETIC(<<, const Variable &)
    HCCLCHECK_ARITHMETIC(>>, const Variable &)
    HCCLCHECK_COMPARISON(<, uint64_t)
    HCCLCHECK_COMPARISON(<=, uint64_t)
    HCCLCHECK_COMPARISON(>, uint64_t)
    HCCLCHECK_COMPARISON(>=, uint64_t)
    HCCLCHECK_COMPARISON(<, const Variable &)
    HCCLCHECK_COMPARISON(<=, const Variable &)
    HCCLCHECK_COMPARISON(>, const Variable &)
    HCCLCHECK_COMPARISON(>=, const Variable &)
    HCCLCHECK_COMPARISON(==, const Variable &)
    HCCLCHECK_COMPARISON(!=, const Variable &)
    Sum operator~() const { hcclcheck_ccu::NotModelled("operator ~ of ccu::Variable"); }
    // clang-format on
#undef HCCLCHECK_COMPARISON
#undef HCCLCHECK_ARITHMETIC
#undef HCCLCHECK_NOT_MODELLED

    CcuVariableHandle handle;
};

}  // namespace ccu
}  // namespace AscendC
