// An address register. It is copied and moved as a Variable is.
#pragma once

#include "ccu_variable.hpp"

namespace AscendC {
namespace ccu {

class Address {
    using Sum = detail::Sum<Address>;

public:
    Address() : handle(hcclcheck_ccu::New(hcclcheck_ccu::Kind::address)) {}
    Address(const Address &) = default;

    void operator=(Address &&other) noexcept { handle = other.handle; }
    void operator=(const Address &other) const { hcclcheck_ccu::Assign(handle, other.handle); }
    void operator=(const Variable &other) const { hcclcheck_ccu::Assign(handle, other.handle); }
    void operator=(uint64_t value) const { hcclcheck_ccu::Assign(handle, hcclcheck_ccu::Constant(value)); }
    void operator=(Sum sum) const { hcclcheck_ccu::Add(handle, sum.left, sum.right); }
    void operator+=(const Address &other) const { hcclcheck_ccu::Add(handle, handle, other.handle); }
    void operator+=(const Variable &other) const { hcclcheck_ccu::Add(handle, handle, other.handle); }
    Sum operator+(const Address &other) const { return {handle, other.handle}; }
    Sum operator+(const Variable &other) const { return {handle, other.handle}; }
    Sum operator+(uint16_t value) const { return {handle, hcclcheck_ccu::Constant(value)}; }
    friend Sum operator+(const Variable &left, const Address &right) { return {left.handle, right.handle}; }

    CcuAddressHandle handle;
};

}  // namespace ccu
}  // namespace AscendC
