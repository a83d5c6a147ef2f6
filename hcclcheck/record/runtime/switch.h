// Goes before a source file in which many edits stand at once. source_fixes/switching.py writes that file.
#pragma once

#include <type_traits>

// The number of the edit that is on, or 0. The recorder sets it for each job.
extern "C" unsigned hcclcheck_edit;

// What the compiler works out itself stays as it was written.
#define HCCLCHECK_ON(number) (!__builtin_is_constant_evaluated() && ::hcclcheck_edit == number)

namespace hcclcheck_switch {

// A new expression is cast to this, so that the switch has the type of the old one. An object is not copied.
template <typename Old>
using Like = typename std::conditional<std::is_class<typename std::remove_reference<Old>::type>::value, Old,
                                       typename std::decay<Old>::type>::type;

}  // namespace hcclcheck_switch
