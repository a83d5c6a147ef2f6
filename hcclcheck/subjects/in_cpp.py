"""A C++ operator's folder as a subject."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from hcclcheck.generate.defaults import with_defaults
from hcclcheck.generate.options import Option
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.record import recording
from hcclcheck.record.settings import CCL_SIZE, DIE_LAYOUTS, Settings
from hcclcheck.subjects.subject import Setup, Subject


class CppOperator(Subject):
    takes_addresses = True

    def __init__(self, folder: str, settings: Settings, progress: Callable[[str], None]) -> None:
        """Builds it."""
        self.operator = recording.build_operator(folder, settings, progress)
        self.machine = settings.machine
        self.layouts = [layout for layout in DIE_LAYOUTS if layout != settings.dies]
        self.files = list(map(str, self.operator.files))

    def collectives(self) -> list[str]:
        return recording.served_collectives(self.operator)

    def label(self, collective: str, options: Sequence[Option] = ()) -> str:
        recording.entry_symbols(self.operator, collective)
        return re.sub(r"\W", "_", self.operator.name)

    def title(self, collective: str, options: Sequence[Option] = ()) -> str:
        return self.operator.folder

    def ccl_size(self, options: Sequence[Option] = ()) -> int:
        return CCL_SIZE

    def traces(self, calls: Sequence[Call], setup: Setup) -> list[Trace]:
        settings = self.operator.settings._replace(dies=setup.layout or self.operator.settings.dies)
        operator = replace(self.operator, environment=setup.options, settings=settings)
        whole = [call._replace(params=with_operator_defaults(call.params)) for call in calls]
        return recording.record_calls(operator, operator.name, whole)


def with_operator_defaults(given: Params) -> Params:
    ranks = given.stated_ranks or 0
    if given.collective == "sendrecv" and given.pairs is None:
        # As in HCCL's own example. Many operators keep one context, and so one peer.
        given = replace(given, pairs=tuple((rank, rank + 1) for rank in range(0, ranks - 1, 2)) or None)
    return with_defaults(replace(given, buffers={CCL: CCL_SIZE, **given.buffers}))
