"""HCCL's types and operators in numpy: sample values, one reduce, and the result on one device."""

from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from hcclcheck.model.vocabulary import DTYPE_SIZES, FLOAT_DTYPES

Bytes = NDArray[np.uint8]
Values = NDArray[Any]

_FLOATS: dict[str, Any] = {
    "fp16": np.float16, "fp32": np.float32, "fp64": np.float64, "bfp16": ml_dtypes.bfloat16,
    "fp8e4m3": ml_dtypes.float8_e4m3fn, "fp8e5m2": ml_dtypes.float8_e5m2, "fp8e8m0": ml_dtypes.float8_e8m0fnu,
}  # fmt: skip
_limits_of: Any = ml_dtypes.finfo
_OPERATORS: dict[str, Any] = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


def can_reduce(dtype: str) -> bool:
    """Whether numpy or ml_dtypes computes in the type. Neither has Huawei's HiFloat8."""
    return dtype in _FLOATS or dtype not in FLOAT_DTYPES


def decode(data: Bytes, dtype: str) -> Values:
    if dtype == "int128":
        return np.array([int.from_bytes(row.tobytes(), "little", signed=True) for row in data.reshape(-1, 16)], object)
    return data.view(_FLOATS.get(dtype) or (dtype if can_reduce(dtype) else np.uint8))


def encode(values: Values, dtype: str) -> Bytes:
    if dtype == "int128":
        return np.frombuffer(b"".join((value % 2**128).to_bytes(16, "little") for value in values), np.uint8)
    return np.ascontiguousarray(values).view(np.uint8)


def reduced(one: Bytes, other: Bytes, dtype: str, operator: str) -> Bytes:
    """The two reduced, and rounded to the type as a device would. Integers wrap around."""
    with np.errstate(all="ignore"):
        return encode(_OPERATORS[operator](decode(one, dtype), decode(other, dtype)), dtype)


def sample(generator: np.random.Generator, size: int, dtype: str, operator: str, terms: int) -> Bytes:
    """`size` bytes of values of which any `terms` can be reduced with no overflow, underflow or cancellation."""
    count = size // DTYPE_SIZES[dtype]
    if dtype not in _FLOATS:
        data = generator.integers(0, 256, size, np.uint8)
        if operator == "prod":
            data[:: DTYPE_SIZES[dtype]] |= 1  # a product of even numbers would soon wrap around to 0
        return data
    limits = _limits_of(_FLOATS[dtype])
    if operator == "prod":
        values = 2 ** (generator.uniform(-1, 1, count) * min(1, -limits.minexp / 2 / terms))
    else:
        values = generator.uniform(0.5, 1.5, count) * min(1, float(limits.max) / 4 / terms)
    return encode(values.astype(_FLOATS[dtype]), dtype)


def is_rounded(dtype: str, operator: str, terms: int) -> bool:
    return dtype in _FLOATS and operator in ("sum", "prod") and terms > 1


def on_one_device(terms: Sequence[Bytes], dtype: str, operator: str) -> Values:
    """The reduction in the widest float there is, or exactly."""
    if is_rounded(dtype, operator, len(terms)):
        wide: Values = _OPERATORS[operator].reduce([widened(decode(term, dtype)) for term in terms])
        return wide
    result = terms[0]
    for term in terms[1:]:
        result = reduced(result, term, dtype, operator)
    return decode(result, dtype)


def widened(values: Values) -> Values:
    with np.errstate(all="ignore"):
        return values.astype(np.longdouble if values.dtype == np.float64 else np.float64)


def tolerance(dtype: str, operator: str, terms: int) -> float:
    """The relative error that rounding can cause in any order, as the values are positive: (1 + u)^(n - 1) - 1."""
    if not is_rounded(dtype, operator, terms):
        return 0
    # The reference rounds too, and on some processors a long double is no wider than fp64.
    unit = float(_limits_of(_FLOATS[dtype]).eps) / 2
    unit += float(np.finfo(np.longdouble if dtype == "fp64" else np.float64).eps)
    return float(np.expm1(min(700, (terms - 1) * np.log1p(unit))))
