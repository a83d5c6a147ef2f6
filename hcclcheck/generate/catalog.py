"""From parameters and the name of an algorithm to a trace."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.base.spelling import parse_choice, parse_number
from hcclcheck.generate import operators
from hcclcheck.generate.algorithms import BUILT_IN
from hcclcheck.generate.builder import Algorithm, build_streams
from hcclcheck.generate.defaults import with_defaults
from hcclcheck.generate.options import Option
from hcclcheck.generate.user_code import (
    as_theirs,
    file_and_function,
    function_name,
    load_algorithm,
    names_a_file,
    need_algorithm,
)
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.model.vocabulary import COLLECTIVES
from hcclcheck.record.settings import Settings

if TYPE_CHECKING:
    from hcclcheck.record.recording import Operator

# A built-in's name, `file.py:function` or a function.
InPython = str | Algorithm
Prepared: TypeAlias = "InPython | Operator"

# As HCCL spells them. A log names no collective, so its reader goes by this part of the case's name.
_SUITES = {
    suite.lower(): suite
    for suite in (
        "AllGather", "AllGatherV", "AllReduce", "AllToAll", "AllToAllV", "AllToAllVC", "BatchSendRecv", "Broadcast",
        "Gather", "Reduce", "ReduceScatter", "ReduceScatterV", "Scatter", "SendRecv", "Custom",
    )
}  # fmt: skip
_ALIASES = {"hdr": "rhd", "tree": "nhr-tree", "oneshot": "mesh-one-shot", "twoshot": "mesh-two-shot"}
# Where a collective has this form under the other name.
_SAME_FORM = {"mesh": "mesh-two-shot", "mesh-two-shot": "mesh"}


class Chosen(NamedTuple):
    name: str
    function: Algorithm
    file: str = ""  # if it was named as `file.py:function`


def algorithms() -> dict[str, list[str]]:
    """The built-in algorithms of each collective. The first is its default."""
    found = {name: [family for family, served in BUILT_IN.items() if name in served] for name in COLLECTIVES}
    return {name: families for name, families in found.items() if families}


def prepare(
    algorithm: InPython | os.PathLike[str],
    settings: Settings | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Prepared:
    """Builds it, if it is the folder of a C++ operator."""
    if operators.names_a_folder(algorithm, _is_built_in):
        return operators.built(algorithm, settings or Settings(), progress)
    return os.fspath(algorithm) if isinstance(algorithm, os.PathLike) else algorithm


def operator_of(algorithm: "Prepared | None") -> "Operator | None":
    return None if algorithm is None or isinstance(algorithm, str) or callable(algorithm) else algorithm


def label(collective: str, algorithm: "Prepared | None", options: Sequence[Option] = ()) -> str:
    """The algorithm's part of a case's name. Raises InputError if it does not serve the collective."""
    if algorithm is None or isinstance(algorithm, str) or callable(algorithm):
        return choose(collective, algorithm, options).name
    from hcclcheck.record.recording import entry_symbols

    entry_symbols(algorithm, collective)
    return re.sub(r"\W", "_", algorithm.name)


def build(params: Params, algorithm: "Prepared | None" = None, options: Sequence[Option] = ()) -> Trace:
    """None stands for the default algorithm.

    Raises InputError, and its subclass Unsupported for a shape that the algorithm does not serve.
    """
    if not (algorithm is None or isinstance(algorithm, str) or callable(algorithm)):
        name = case_name(operators.with_operator_defaults(params), label(params.collective or "", algorithm))
        return operators.record(algorithm, "_".join([name, *map(str, options)]), [params], options)[0]
    params = with_defaults(params)
    chosen = choose(params.collective or "", algorithm, options)
    try:
        with collector_paused(), as_theirs(chosen.file) if chosen.file else nullcontext():
            streams = build_streams(params, partial(chosen.function, **{it.name: it.value for it in options}))
    except Unsupported as refusal:
        raise Unsupported(f"{chosen.name} cannot serve this {params.collective}: {refusal.message}") from None
    return Trace("_".join([case_name(params, chosen.name), *map(str, options)]), params, streams, file=chosen.file)


def build_trace(
    algorithm: InPython | os.PathLike[str], collective: str, *, ccl_size: int | str | None = None, **params: Any
) -> Trace:
    """The trace of an algorithm: a function of a `Rank`, a built-in's name, `file.py:function`, or the folder of
    a C++ operator, which is then built and run.

    `params` are keys of the trace format, such as `ranks`, `topology` and `count`, with the defaults of `gen`.
    """
    from hcclcheck.readers.params_file import parse_params

    given = parse_params({"collective": collective, **params})
    if ccl_size is not None:
        given = given.overridden_by(Params(buffers={CCL: parse_number(str(ccl_size))}))
    return build(given, prepare(algorithm))


def choose(collective: str, algorithm: str | Algorithm | None, options: Sequence[Option] = ()) -> Chosen:
    keywords = [it.name for it in options]
    if callable(algorithm):
        need_algorithm(algorithm, keywords)
        return Chosen(function_name(algorithm), algorithm)
    if algorithm is not None and names_a_file(algorithm):
        path, name = file_and_function(algorithm)
        return Chosen(name, load_algorithm(algorithm, keywords), path)
    offered = algorithms().get(collective)
    if not offered:
        raise InputError(f"{collective} has no built-in algorithm; name your own, as in my_algo.py:function")
    name = offered[0] if algorithm is None else built_in_name(algorithm)
    if name not in offered and _SAME_FORM.get(name) in offered:
        name = _SAME_FORM[name]
    if name not in offered:
        raise InputError(f"there is no {name} {collective}; its algorithms are {', '.join(offered)}")
    if keywords:
        raise InputError(f"{name} takes no option '{keywords[0]}': --option is for your own algorithms")
    return Chosen(name, BUILT_IN[name][collective])


def built_in_name(text: str) -> str:
    return parse_choice("algorithm", text, BUILT_IN, _ALIASES)


def _is_built_in(text: str) -> bool:
    with suppress(InputError):
        return text.replace("_", "").replace("-", "").isalnum() and bool(built_in_name(text))
    return False


def case_name(params: Params, algorithm: str) -> str:
    """`AllGather.double_ring_2x8`. It has no `-`, which a filter would read as "but not"."""
    shape = str(params.topology or params.stated_ranks)
    if "[" in shape or len(shape) > 40:
        shape = f"{params.stated_ranks}_uneven"
    return f"{subject_name(params.collective or '', algorithm)}_{shape}"


def subject_name(collective: str, algorithm: str) -> str:
    return f"{_SUITES[collective]}.{algorithm.replace('-', '_')}"
