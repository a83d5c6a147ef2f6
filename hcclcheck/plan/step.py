"""The collectives of one training step, in the order in which it issues them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from hcclcheck.base.limits import MAX_CASES, MAX_TASKS, check_limit
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Trace
from hcclcheck.plan.tree import CallTree, Marks

DTYPE = "fp32"
# Forward, the sum and the sum of squares; backward, the two sums that the input's gradient needs.
_SUMS_A_CHANNEL = 2


class Exchange(NamedTuple):
    """`phase` is start, forward, rerun or backward. `data` is parameters, statistics or gradients."""

    name: str
    collective: str
    elements: int
    call: str
    phase: str
    data: str


@dataclass(frozen=True)
class Step:
    tree: CallTree
    marks: Marks
    devices: int

    @cached_property
    def reruns(self) -> int:
        """The collectives that only the checkpoints cause."""
        marked = (call for call, mark in enumerate(self.marks) if mark)
        return sum(len(self._norms_within(call)) for call in marked) if self.devices > 1 else 0

    @cached_property
    def total(self) -> int:
        gradients = sum(map(bool, self.tree.parameters))
        return bool(gradients) + gradients + 2 * len(self._norms) + self.reruns if self.devices > 1 else 0

    def exchanges(self) -> Iterator[Exchange]:
        digits = len(str(self.total))
        for number, (call, phase, data, count) in enumerate(self._issued() if self.devices > 1 else (), 1):
            routine = self.tree.names[call]
            # Only word characters, so that a filter can name the case.
            label = re.sub(r"\W+", "_", routine[:60])
            name = f"Step.{number:0{digits}}_{label}_{phase}_{data}"
            yield Exchange(name, "broadcast" if data == "parameters" else "allreduce", count, routine, phase, data)

    def traces(self, algorithm: str | None) -> Iterator[Trace]:
        """A trace for each exchange. `algorithm` is for the allreduces."""
        from hcclcheck.subjects.opening import open_subject

        subjects = {"allreduce": open_subject(algorithm), "broadcast": open_subject(None)}

        @lru_cache(maxsize=64)
        def built(collective: str, count: int) -> Trace:
            params = Params(collective, self.devices, count=count, dtype=DTYPE)
            return subjects[collective].trace(params)

        check_limit("collectives to write", self.total, MAX_CASES)
        tasks = 0
        for exchange in self.exchanges():
            trace = built(exchange.collective, exchange.elements)
            tasks += trace.task_count
            check_limit("tasks to write", tasks, MAX_TASKS)
            yield replace(trace, name=exchange.name)

    def _issued(self) -> Iterator[tuple[int, str, str, int]]:
        """(call, phase, data, elements): statistics as a call starts, and gradients once its callees are reversed."""
        tree = self.tree

        def statistics(call: int, phase: str) -> tuple[int, str, str, int]:
            return call, phase, "statistics", _SUMS_A_CHANNEL * tree.channels[call]

        if any(tree.parameters):
            yield 0, "start", "parameters", sum(tree.parameters)
        yield from (statistics(call, "forward") for call in self._norms)
        for call, done in tree.reversal():
            if not done and self.marks[call]:
                yield from (statistics(self._norms[index], "rerun") for index in self._norms_within(call))
            if done and tree.channels[call]:
                yield statistics(call, "backward")
            if done and tree.parameters[call]:
                yield call, "backward", "gradients", tree.parameters[call]

    @cached_property
    def _norms(self) -> list[int]:
        return [call for call, channels in enumerate(self.tree.channels) if channels]

    def _norms_within(self, call: int) -> range:
        return range(bisect_left(self._norms, call), bisect_left(self._norms, self.tree.end[call]))
