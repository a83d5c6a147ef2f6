"""A C++ operator's folder as an algorithm."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeGuard

from hcclcheck.base.errors import InputError
from hcclcheck.generate.defaults import with_defaults
from hcclcheck.generate.options import Option
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.record.settings import CCL_SIZE, Settings

if TYPE_CHECKING:
    from hcclcheck.record.recording import Operator

_CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".h", ".hpp")


def names_a_folder(algorithm: object, is_built_in: Callable[[str], bool]) -> TypeGuard[str | os.PathLike[str]]:
    """A built-in algorithm wins over a folder of its name. `./ring` names the folder."""
    if not isinstance(algorithm, str | os.PathLike):
        return False
    path = os.fspath(algorithm)
    if path.lower().endswith(_CPP_SUFFIXES) and not os.path.isdir(path):
        raise InputError("name the operator's folder, not one of its files", path)
    if os.sep in path and ":" not in path and not path.lower().endswith(".py") and not os.path.exists(path):
        raise InputError("there is no such folder", path)
    return os.path.isdir(path) and not (isinstance(algorithm, str) and is_built_in(path))


def built(folder: str | os.PathLike[str], settings: Settings, progress: Callable[[str], None]) -> "Operator":
    # Imported late, so that other algorithms do not pay for it.
    from hcclcheck.record.recording import build_operator

    return build_operator(os.fspath(folder), settings, progress)


def record(operator: "Operator", name: str, calls: Sequence[Params], options: Sequence[Option] = ()) -> list[Trace]:
    from hcclcheck.record.recording import record_calls

    return record_calls(replace(operator, environment=tuple(options)), name, list(map(with_operator_defaults, calls)))


def with_operator_defaults(given: Params) -> Params:
    ranks = given.stated_ranks or 0
    if given.collective == "sendrecv" and given.pairs is None:
        # As in HCCL's own example. Many operators keep one context, and so one peer.
        given = replace(given, pairs=tuple((rank, rank + 1) for rank in range(0, ranks - 1, 2)) or None)
    return with_defaults(replace(given, buffers={CCL: CCL_SIZE, **given.buffers}))
