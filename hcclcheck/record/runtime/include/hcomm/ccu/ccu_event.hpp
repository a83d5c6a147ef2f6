// Sixteen one-bit flags. An Event can be renamed by move assignment, and has no copy assignment.
#pragma once

#include <type_traits>

#include "ccu_primitives_impl.h"
#include "ccu_types.h"
#include "ccu_utils.hpp"

namespace AscendC {
namespace ccu {

class Event {
public:
    Event() : handle(hcclcheck_ccu::New(hcclcheck_ccu::Kind::event)) {}
    Event(const Event &) = default;
    explicit Event(CcuEventHandle /* reserved */, uint32_t /* index */ = 0) {
        hcclcheck_ccu::NotModelled("a ccu::Event that kernels share");
    }

    void operator=(Event &&other) noexcept { handle = other.handle; }

    CcuEventHandle handle;
};

}  // namespace ccu
}  // namespace AscendC
