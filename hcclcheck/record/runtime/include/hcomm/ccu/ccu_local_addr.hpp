// An address in this rank's memory, with its token: the members `addr` and `token`.
#pragma once

#include "../../stand_in/address_pair.hpp"
#include "ccu_address.hpp"
#include "ccu_variable.hpp"

namespace AscendC {
namespace ccu {

class LocalAddr : public hcclcheck_ccu::AddressPair {
public:
    LocalAddr() {}
    LocalAddr(const LocalAddr &) = default;

    void operator=(const LocalAddr &other) { CopyValues(other); }
    void operator=(LocalAddr &&other) noexcept { Rename(other); }
};

}  // namespace ccu
}  // namespace AscendC
