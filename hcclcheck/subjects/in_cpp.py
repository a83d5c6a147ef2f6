"""A C++ operator's folder as a subject."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from hcclcheck.generate.defaults import with_defaults
from hcclcheck.generate.options import Option
from hcclcheck.generate.sizes import CONTEST_SIZES
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.record import recording
from hcclcheck.record.settings import CCL_SIZE, Settings
from hcclcheck.subjects.subject import Subject, Usual


class CppOperator(Subject):
    # The topologies are those of the contests, and the smallest.
    usual = Usual(("2", "3", "8", "4x1", "2x8", "8+4"), ccl_size=CCL_SIZE, sizes=CONTEST_SIZES, mixes_calls=True)

    def __init__(self, folder: str, settings: Settings, progress: Callable[[str], None]) -> None:
        """Builds it."""
        self.operator = recording.build_operator(folder, settings, progress)
        self.machine = settings.machine
        self.files = list(map(str, self.operator.files))

    def collectives(self) -> list[str]:
        return recording.served_collectives(self.operator)

    def label(self, collective: str, options: Sequence[Option] = ()) -> str:
        recording.entry_symbols(self.operator, collective)
        return re.sub(r"\W", "_", self.operator.name)

    def title(self, collective: str, options: Sequence[Option] = ()) -> str:
        return self.operator.folder

    def traces(self, calls: Sequence[Params], options: Sequence[Option] = ()) -> list[Trace]:
        operator = replace(self.operator, environment=tuple(options))
        return recording.record_calls(operator, operator.name, [Call(with_operator_defaults(call)) for call in calls])


def with_operator_defaults(given: Params) -> Params:
    ranks = given.stated_ranks or 0
    if given.collective == "sendrecv" and given.pairs is None:
        # As in HCCL's own example. Many operators keep one context, and so one peer.
        given = replace(given, pairs=tuple((rank, rank + 1) for rank in range(0, ranks - 1, 2)) or None)
    return with_defaults(replace(given, buffers={CCL: CCL_SIZE, **given.buffers}))
