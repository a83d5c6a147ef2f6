"""A params file that gives each case the parameters that it was checked with."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import TextIO

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace
from hcclcheck.writers.native import case_keys, yaml_value

_SAVED = frozenset(key.name for key in fields(Params)) - {"incomplete"}
_HEADING = """\
# The parameters of each case, for: hcclcheck run --params THIS_FILE --no-infer
# A value that is marked as inferred was guessed from the tasks, so a bug can be in it. Compare it with the test.
"""


def params_to_save(trace: Trace) -> Mapping[str, object]:
    if trace.chunk_size:
        # The file states its call in its own terms, and nothing is inferred.
        return {}
    keys = {key: value for key, value in case_keys(replace(trace, streams=[], fenced=False)).items() if key in _SAVED}
    params = trace.params
    keys["ranks"] = trace.ranks
    if params.stated_ranks is None and (params.incomplete is not None or trace.maybe_incomplete):
        del keys["ranks"]
    if params.dtype is None and not keys.keys() & {"count", "counts", "send_counts"}:
        del keys["dtype"]
    return keys | {key: getattr(params, key) for key in trace.inferred if key not in keys}


def write_params(file: TextIO, results: Sequence[Result], as_json: bool) -> list[InputWarning]:
    entries: dict[str, Result] = {}
    warnings = []
    for result in results:
        if entries.setdefault(result.name, result).parameters != result.parameters:
            message = f"{result.name} comes twice with different parameters, and only the first are saved"
            warnings.append(InputWarning(message, result.file, result.line))
    # `Suite.name` matches `Suite.name#2` too, and the first match applies.
    ordered = sorted(entries.values(), key=lambda it: (it.name.partition("#")[0], "#" not in it.name))
    if as_json:
        cases = {it.name: {**it.parameters, "x-inferred": _guessed(it)} for it in ordered}
        file.write(json.dumps(cases, indent=1) + "\n")
        return warnings
    file.write(_HEADING)
    for result in ordered:
        guessed = _guessed(result)
        file.write(f"{yaml_value(result.name)}:{'' if result.parameters else ' {}'}\n")
        for key, value in result.parameters.items():
            file.write(f"  {key}: {yaml_value(value)}{'  # inferred' * (key in guessed)}\n")
    return warnings


def _guessed(result: Result) -> list[str]:
    """With no type, a count is in bytes, which is written as uint8."""
    counts_bytes = result.inferred and result.parameters.get("dtype") == "uint8" and "uint8" not in result.description
    return [*result.inferred, *["dtype"] * bool(counts_bytes)]
