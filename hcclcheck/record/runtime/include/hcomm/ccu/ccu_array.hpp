// Consecutive variables, events or buffers. An Array moves, but does not copy.
#pragma once

#include <new>
#include <vector>

#include "ccu_buffer.hpp"
#include "ccu_event.hpp"
#include "ccu_variable.hpp"

namespace AscendC {
namespace ccu {

template <typename T>
class Array {
    static constexpr bool CAN_BE_RESERVED = std::is_same<T, Variable>::value || std::is_same<T, Event>::value;
    static_assert(CAN_BE_RESERVED || std::is_same<T, CcuBuffer>::value,
                  "a ccu::Array holds only Variable, Event or CcuBuffer");

public:
    explicit Array(uint32_t n) : items_(n) {}
    Array(uint64_t /* reserved */, uint32_t /* n */) {
        static_assert(CAN_BE_RESERVED, "only variables and events can be reserved");
        hcclcheck_ccu::NotModelled("a ccu::Array that kernels share");
    }
    Array(Array &&) = default;
    Array &operator=(Array &&) = default;

    T &operator[](size_t index) { return items_.data()[Checked(index)]; }
    const T &operator[](size_t index) const { return items_.data()[Checked(index)]; }
    T *data() { return items_.data(); }
    const T *data() const { return items_.data(); }
    uint32_t size() const { return static_cast<uint32_t>(items_.size()); }

private:
    size_t Checked(size_t index) const { return hcclcheck_ccu::CheckedIndex(index, items_.size()); }

    std::vector<T> items_;
};

}  // namespace ccu
}  // namespace AscendC
