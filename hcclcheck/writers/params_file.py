"""A params file that gives each case the parameters that it was checked with."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace
from hcclcheck.writers.native import case_keys, yaml_value

_SAVED = frozenset(key.name for key in fields(Params)) - {"incomplete"}
HEADING = """\
# The parameters of each case, for: hcclcheck run --params THIS_FILE --no-infer
# A value that is marked as inferred was guessed from the tasks, so a bug can be in it. Compare it with the test.
"""


def params_to_save(trace: Trace) -> Mapping[str, object]:
    if trace.nominal_sizes:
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


def guessed_keys(trace: Trace, saved: Mapping[str, object]) -> tuple[str, ...]:
    """With no type, a count is in bytes, which is saved as uint8."""
    counts_bytes = trace.inferred and trace.params.dtype is None and "dtype" in saved
    return (*trace.inferred, "dtype") if counts_bytes else trace.inferred


def json_entries(results: Sequence[Result]) -> dict[str, object]:
    return {result.name: {**result.parameters, "x-inferred": result.guessed} for result in results}


def yaml_entries(results: Sequence[Result]) -> str:
    lines = []
    for result in results:
        lines.append(f"{yaml_value(result.name)}:{'' if result.parameters else ' {}'}")
        for key, value in result.parameters.items():
            lines.append(f"  {key}: {yaml_value(value)}{'  # inferred' if key in result.guessed else ''}")
    return "".join(f"{line}\n" for line in lines)
