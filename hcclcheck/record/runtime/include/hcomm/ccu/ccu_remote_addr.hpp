// An address in a peer's memory, with the peer's token: the members `addr` and `token`.
#pragma once

#include "../../stand_in/address_pair.hpp"
#include "ccu_address.hpp"
#include "ccu_variable.hpp"

namespace AscendC {
namespace ccu {

class RemoteAddr : public hcclcheck_ccu::AddressPair {
public:
    RemoteAddr() {}
    RemoteAddr(const RemoteAddr &) = default;

    void operator=(const RemoteAddr &other) { CopyValues(other); }
    void operator=(RemoteAddr &&other) noexcept { Rename(other); }
};

}  // namespace ccu
}  // namespace AscendC
