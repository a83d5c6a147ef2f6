// What ccu::LocalAddr and ccu::RemoteAddr have in common.
#pragma once

#include "../hcomm/ccu/ccu_address.hpp"
#include "../hcomm/ccu/ccu_variable.hpp"

namespace hcclcheck_ccu {

// A transfer reads the two registers that the pair was created with, even after a member has been renamed.
class AddressPair {
public:
    AscendC::ccu::Address addr;
    AscendC::ccu::Variable token;
    Handle handle = addr.handle;

protected:
    AddressPair() { PairWithToken(handle, token.handle); }
    AddressPair(const AddressPair &) = default;

    // It copies between the registers that the members name now.
    void CopyValues(const AddressPair &other) {
        addr = other.addr;
        token = other.token;
    }

    void Rename(const AddressPair &other) {
        addr.handle = other.addr.handle;
        token.handle = other.token.handle;
        handle = other.handle;
    }
};

}  // namespace hcclcheck_ccu
