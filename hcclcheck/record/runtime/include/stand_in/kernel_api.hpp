// The C++ API of CCU kernels. Every .hpp header of the toolkit stands for this one.
#pragma once

// Operators rely on what the real headers pull in.
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "api.h"
#include "kernel_control.hpp"
#include "kernel_instructions.hpp"
#include "kernel_objects.hpp"
