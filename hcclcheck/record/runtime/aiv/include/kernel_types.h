// The keywords, element types and enums of Ascend C.
#pragma once

#include <hccl/hccl_types.h>

#include <type_traits>

#include "vector_calls.h"

// The build finds the kernels by this mark in the preprocessed text.
#define __global__ __attribute__((used, used))
#define __aicore__
#define __vector__
#define __aiv__
#define __gm__
#define __ubuf__
#define __sk__
#define __inline__ inline
#define GM_ADDR uint8_t *
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)

namespace hcclcheck::aiv {

// A floating-point type that C++ lacks. Data has no values here, so it only has to keep small whole numbers.
template <typename Bits, int TYPE>
struct SmallFloat {
    Bits bits;

    SmallFloat() = default;
    constexpr SmallFloat(double value) : bits(value == 0 ? 0 : value < 1 || value > 127 ? 127 : Bits(value)) {}
    constexpr operator float() const { return bits; }
};

template <typename T>
constexpr int TYPE_OF = std::is_floating_point_v<T> ? (sizeof(T) == 4 ? HCCL_DATA_TYPE_FP32 : HCCL_DATA_TYPE_FP64)
                        : sizeof(T) == 1            ? (std::is_signed_v<T> ? HCCL_DATA_TYPE_INT8 : HCCL_DATA_TYPE_UINT8)
                        : sizeof(T) == 2 ? (std::is_signed_v<T> ? HCCL_DATA_TYPE_INT16 : HCCL_DATA_TYPE_UINT16)
                        : sizeof(T) == 4 ? (std::is_signed_v<T> ? HCCL_DATA_TYPE_INT32 : HCCL_DATA_TYPE_UINT32)
                                         : (std::is_signed_v<T> ? HCCL_DATA_TYPE_INT64 : HCCL_DATA_TYPE_UINT64);
template <typename Bits, int TYPE>
constexpr int TYPE_OF<SmallFloat<Bits, TYPE>> = TYPE;

template <typename T>
uint64_t PatternOf(T value) {
    static_assert(8 % sizeof(T) == 0, "an element has 1, 2, 4 or 8 bytes");
    uint64_t pattern = 0;
    __builtin_memcpy(&pattern, &value, sizeof(T));
    return pattern * (~0ULL / (~0ULL >> (64 - 8 * sizeof(T))));
}

template <typename T>
T FromBits(uint64_t bits) {
    static_assert(8 % sizeof(T) == 0, "an element has 1, 2, 4 or 8 bytes");
    std::remove_cv_t<T> value;
    __builtin_memcpy(&value, &bits, sizeof(T));
    return value;
}

// Keeps a parameter out of the deduction of T.
template <typename T>
using Just = typename std::enable_if<true, T>::type;

}  // namespace hcclcheck::aiv

using half = hcclcheck::aiv::SmallFloat<uint16_t, HCCL_DATA_TYPE_FP16>;
using bfloat16_t = hcclcheck::aiv::SmallFloat<uint16_t, HCCL_DATA_TYPE_BFP16>;
using hifloat8_t = hcclcheck::aiv::SmallFloat<uint8_t, HCCL_DATA_TYPE_HIF8>;
using fp8_e4m3fn_t = hcclcheck::aiv::SmallFloat<uint8_t, HCCL_DATA_TYPE_FP8E4M3>;
using fp8_e5m2_t = hcclcheck::aiv::SmallFloat<uint8_t, HCCL_DATA_TYPE_FP8E5M2>;
using fp8_e8m0_t = hcclcheck::aiv::SmallFloat<uint8_t, HCCL_DATA_TYPE_FP8E8M0>;

using pipe_t = hcclcheck::aiv::Pipe;
constexpr pipe_t PIPE_S = hcclcheck::aiv::S;
constexpr pipe_t PIPE_MTE2 = hcclcheck::aiv::MTE2;
constexpr pipe_t PIPE_MTE3 = hcclcheck::aiv::MTE3;
constexpr pipe_t PIPE_V = hcclcheck::aiv::V;
constexpr pipe_t PIPE_ALL = hcclcheck::aiv::ALL_PIPES;

enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// The record that tells the loader which kind of core a kernel needs. Nothing reads it here.
enum FuncMetaType { F_TYPE_KTYPE = 1 };
enum KernelType { K_TYPE_AICORE = 1, K_TYPE_AIC, K_TYPE_AIV };

struct FunLevelKType {
    struct {
        unsigned short type, length;
        unsigned int value;
    } ktypeMeta;
};

namespace AscendC {

using TEventID = int8_t;

enum class TPosition { GM, VECIN, VECOUT, VECCALC, LCM = VECCALC };
using QuePosition = TPosition;

// Four times the pipe that sets it, plus the pipe that waits.
enum class HardEvent : uint8_t {
    S_MTE2 = 1,
    S_MTE3,
    S_V,
    MTE2_S,
    MTE2_MTE3 = 6,
    MTE2_V,
    MTE3_S,
    MTE3_MTE2,
    MTE3_V = 11,
    V_S,
    V_MTE2,
    V_MTE3,
    V_V,
};

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class RoundMode { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };

// Kernels include HCCL's header too, so these have to be the very same names.
using ::HCCL_DATA_TYPE_BFP16, ::HCCL_DATA_TYPE_FP16, ::HCCL_DATA_TYPE_FP32, ::HCCL_DATA_TYPE_FP64;
using ::HCCL_DATA_TYPE_FP8E4M3, ::HCCL_DATA_TYPE_FP8E5M2, ::HCCL_DATA_TYPE_FP8E8M0, ::HCCL_DATA_TYPE_HIF8;
using ::HCCL_DATA_TYPE_INT16, ::HCCL_DATA_TYPE_INT32, ::HCCL_DATA_TYPE_INT64, ::HCCL_DATA_TYPE_INT8;
using ::HCCL_DATA_TYPE_UINT16, ::HCCL_DATA_TYPE_UINT32, ::HCCL_DATA_TYPE_UINT64, ::HCCL_DATA_TYPE_UINT8;
using ::HCCL_REDUCE_MAX, ::HCCL_REDUCE_MIN, ::HCCL_REDUCE_PROD, ::HCCL_REDUCE_SUM;
using ::HcclDataType, ::HcclReduceOp;

namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same, std::is_same_v;
}

template <typename One, typename Other>
using IsSameType = std::is_same<One, Other>;

}  // namespace AscendC
