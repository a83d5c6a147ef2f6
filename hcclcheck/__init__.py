"""Check collective-communication task traces. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hcclcheck.version import VERSION as __version__

if TYPE_CHECKING:
    from hcclcheck.api import check, load
    from hcclcheck.model.errors import InputError
    from hcclcheck.model.result import Diagnostic, Result, Witness
    from hcclcheck.model.trace import Trace

__all__ = ["Diagnostic", "InputError", "Result", "Trace", "Witness", "__version__", "check", "load"]

# Each name is imported when it is first used, so that a command loads only what it needs.
_HOMES = {
    "Diagnostic": "model.result",
    "InputError": "model.errors",
    "Result": "model.result",
    "Trace": "model.trace",
    "Witness": "model.result",
    "check": "api",
    "load": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hcclcheck' has no attribute '{name}'")
    return getattr(import_module(f"hcclcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
