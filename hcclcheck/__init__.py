"""Check collective-communication task traces. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hcclcheck.version import VERSION as __version__

if TYPE_CHECKING:
    from hcclcheck.base.errors import InputError, Unsupported
    from hcclcheck.cases.api import check, load
    from hcclcheck.generate.builder import Rank
    from hcclcheck.generate.regions import Piece, Region
    from hcclcheck.generate.streams import StreamBuilder
    from hcclcheck.model.result import Diagnostic, Result, Witness
    from hcclcheck.model.stack import Frame
    from hcclcheck.model.trace import Trace
    from hcclcheck.subjects.opening import build_trace

__all__ = [
    "Diagnostic",
    "Frame",
    "InputError",
    "Piece",
    "Rank",
    "Region",
    "Result",
    "StreamBuilder",
    "Trace",
    "Unsupported",
    "Witness",
    "__version__",
    "build_trace",
    "check",
    "load",
]

# Each name is imported when it is first used, so that a command loads only what it needs.
_HOMES = {
    "Diagnostic": "model.result",
    "Frame": "model.stack",
    "InputError": "base.errors",
    "Piece": "generate.regions",
    "Rank": "generate.builder",
    "Region": "generate.regions",
    "Result": "model.result",
    "StreamBuilder": "generate.streams",
    "Trace": "model.trace",
    "Unsupported": "base.errors",
    "Witness": "model.result",
    "build_trace": "subjects.opening",
    "check": "cases.api",
    "load": "cases.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hcclcheck' has no attribute '{name}'")
    return getattr(import_module(f"hcclcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
