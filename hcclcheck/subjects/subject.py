"""What `sweep`, `gen` and `assert_correct` know of an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.generate.options import Option
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Trace

# As HCCL spells them. A log names no collective, so its reader goes by this part of the case's name.
_SUITES = {
    suite.lower(): suite
    for suite in (
        "AllGather", "AllGatherV", "AllReduce", "AllToAll", "AllToAllV", "AllToAllVC", "BatchSendRecv", "Broadcast",
        "Gather", "Reduce", "ReduceScatter", "ReduceScatterV", "Scatter", "SendRecv", "Custom",
    )
}  # fmt: skip
_MOST_SHAPE_CHARS = 40


class Usual(NamedTuple):
    """What a sweep tries where the user names nothing."""

    topologies: Sequence[str]
    ccl_size: int
    sizes: Sequence[int] = ()  # bytes of the whole buffer, besides the edge counts
    mixes_calls: bool = False


class Subject(ABC):
    """Its methods raise InputError for what it cannot do, and the subclass Unsupported for a call that it refuses."""

    usual: Usual
    # What is assumed of the machine, in words. Empty if the algorithm sees none.
    machine: str = ""
    # The user's files that its code comes from.
    files: Sequence[str] = ()

    @abstractmethod
    def collectives(self) -> list[str]:
        """Those that it serves."""

    @abstractmethod
    def label(self, collective: str, options: Sequence[Option] = ()) -> str:
        """Its part of a case's name."""

    def title(self, collective: str, options: Sequence[Option] = ()) -> str:
        """What a table of several algorithms calls it."""
        return self.label(collective, options)

    @abstractmethod
    def traces(self, calls: Sequence[Params], options: Sequence[Option] = ()) -> list[Trace]:
        """One for each of these consecutive calls. Parameters that are left out get the defaults of `gen`."""

    def trace(self, call: Params, options: Sequence[Option] = ()) -> Trace:
        """The trace of one call, under the name that `gen` gives it."""
        (trace,) = self.traces([call], options)
        name = case_name(trace.params, self.label(call.collective or "", options))
        return replace(trace, name="_".join([name, *map(str, options)]))


def case_name(params: Params, label: str) -> str:
    """`AllGather.double_ring_2x8`. It has no `-`, which a filter would read as "but not"."""
    shape = str(params.topology or params.stated_ranks)
    if "[" in shape or len(shape) > _MOST_SHAPE_CHARS:
        shape = f"{params.stated_ranks}_uneven"
    return f"{suite_name(params.collective or '', label)}_{shape}"


def suite_name(collective: str, label: str) -> str:
    """`AllGather.double_ring`, with which the names of all its cases start."""
    return f"{_SUITES[collective]}.{label.replace('-', '_')}"
