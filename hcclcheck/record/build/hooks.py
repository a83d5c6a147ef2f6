"""The source of a small library that is loaded ahead of each side's targets, and takes over some of their symbols.

runtime/include/stand_in/library_hooks.hpp has the macros.
"""

import re
from collections.abc import Iterator, Sequence

from hcclcheck.record.build.errors import API_NAME
from hcclcheck.record.build.symbols import Symbols
from hcclcheck.record.calls import CALLS

RECORDERS_SYMBOLS = {call.name for calls in CALLS.values() for call in calls} | {"__wrap_dlopen", "__wrap_dlsym"}
TOOLKIT_CALL = re.compile(rf"_?{API_NAME}|Hcom[A-Z]\w+|rt[A-Z]\w+")

# These match mangled names, in any namespace and class.
_STRING = r"(?:Ss|NSt7__cxx1112basic_string\w+?)"
_REGISTER = re.compile(rf"_ZN\w+8RegisterE11HcclCMDTypeRK{_STRING}RK\w+")
_LOOK_UP = re.compile(rf"_ZNK?\w+10GetAlgExecE11HcclCMDTypeRK{_STRING}")
_SELECT = re.compile(rf"_ZNK?\w+ExecuteSelector3RunERN?\w+P\w+R{_STRING}")
_SELECT_BY_COST = re.compile(rf"_ZNK?\w+SelectorEngine3RunEPvR\w+P\w+R{_STRING}")
_REDUCE = re.compile(r"_ZN?\w*19AicpuReduceTemplateI(\w)E\w+")
_HALF_REDUCE = re.compile(r"_ZN?\w*15AicpuReduceFp16\w+")
_TYPES = {
    "a": "INT8", "s": "INT16", "i": "INT32", "l": "INT64", "x": "INT64", "f": "FP32", "d": "FP64",
    "h": "UINT8", "t": "UINT16", "j": "UINT32", "m": "UINT64", "y": "UINT64",
}  # fmt: skip


def hooks_source(targets: Sequence[Symbols]) -> str:
    defined = frozenset().union(*(symbols.defined for symbols in targets))
    lines = ["#include <hccl/hccl_types.h>", "#include <stand_in/library_hooks.hpp>"]
    candidates = sorted(name for name in defined if "HcclCMDType" in name or "3RunE" in name or "AicpuReduce" in name)
    for number, symbol in enumerate(candidates):
        lines += _hooks_for(f'Hook{number}, "{symbol}"', symbol)
    # A weak fallback only returns an error, which would look like a fault of the library.
    asked_for = {name.partition("IsSupport")[2] for name in defined if "IsSupport" in name}
    fallbacks = {name for symbols in targets for name in symbols.weak & asked_for}
    absent = {name for symbols in targets for name in symbols.needed - defined if TOOLKIT_CALL.fullmatch(name)}
    lines += [f"HCCLCHECK_NOT_RECORDED({name})" for name in sorted((fallbacks | absent) - RECORDERS_SYMBOLS)]
    return "\n".join([*lines, ""])


def has_registry(source: str) -> bool:
    return "HCCLCHECK_ON_REGISTER" in source and "HCCLCHECK_ON_LOOK_UP" in source


def _hooks_for(start: str, symbol: str) -> Iterator[str]:
    if _REGISTER.fullmatch(symbol):
        yield f"HCCLCHECK_ON_REGISTER({start})"
    elif _LOOK_UP.fullmatch(symbol):
        yield f"HCCLCHECK_ON_LOOK_UP({start})"
    elif _SELECT.fullmatch(symbol):
        yield f"HCCLCHECK_ON_SELECT({start}, (void *a, void *b, void *c, std::string &name), a, b, c, name)"
    elif _SELECT_BY_COST.fullmatch(symbol):
        yield f"HCCLCHECK_ON_SELECT({start}, (void *a, void *b, void *c, void *d, std::string &name), a, b, c, d, name)"
    elif (reduce := _REDUCE.fullmatch(symbol)) and reduce[1] in _TYPES:
        yield f"HCCLCHECK_ON_REDUCE({start}, HCCL_DATA_TYPE_{_TYPES[reduce[1]]})"
    elif _HALF_REDUCE.fullmatch(symbol):
        yield f"HCCLCHECK_ON_HALF_REDUCE({start}, HCCL_DATA_TYPE_FP16)"
