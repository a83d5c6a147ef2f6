"""Where a report may be written."""

from collections.abc import Iterable

from hcclcheck.base.errors import InputError
from hcclcheck.readers.formats import starts_as_trace
from hcclcheck.writers.atomic import refuse_overwriting


def check_report_file(path: str, inputs: Iterable[str]) -> None:
    """A flag that is taken for a switch, as in `--perfetto *.yaml`, makes a trace the file to write."""
    refuse_overwriting(path, inputs)
    if path != "-" and starts_as_trace(path):
        raise InputError("this holds a trace, which the report would destroy; name another file to write", path)
