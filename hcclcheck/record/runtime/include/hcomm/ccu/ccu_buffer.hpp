// 4,096 bytes of scratch on the chip. A CcuBuffer can be renamed by move assignment, and has no copy assignment.
#pragma once

#include <type_traits>

#include "ccu_primitives_impl.h"
#include "ccu_types.h"
#include "ccu_utils.hpp"

namespace AscendC {
namespace ccu {

class CcuBuffer {
public:
    CcuBuffer() : handle(hcclcheck_ccu::New(hcclcheck_ccu::Kind::buffer)) {}
    CcuBuffer(const CcuBuffer &) = default;

    void operator=(CcuBuffer &&other) noexcept { handle = other.handle; }

    CcuBufferHandle handle;
};

}  // namespace ccu
}  // namespace AscendC
