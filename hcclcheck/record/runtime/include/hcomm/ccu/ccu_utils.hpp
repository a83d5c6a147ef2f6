// The exception of the CCU classes, and their expressions.
#pragma once

#include <exception>
#include <string>

#include "ccu_types.h"

namespace AscendC {
namespace ccu {
namespace detail {

class CcuException : public std::exception {
public:
    CcuException(CcuResult code, const char *message) : code_(code), message_(message ? message : "") {}

    const char *what() const noexcept override { return message_.c_str(); }
    CcuResult code() const noexcept { return code_; }

private:
    CcuResult code_;
    std::string message_;
};

// The handles of `left + right`. Assigning it to a Result emits the instruction.
template <typename Result>
struct Sum {
    uint64_t left, right;
};

// Makes an object another name for a resource that exists.
struct Existing {
    uint64_t handle;
};

}  // namespace detail
}  // namespace ccu
}  // namespace AscendC
