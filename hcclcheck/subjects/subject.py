"""What `sweep`, `gen` and `assert_correct` know of an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.generate.options import Option
from hcclcheck.model.call import Call, Choice
from hcclcheck.model.params import Params
from hcclcheck.model.trace import Trace

if TYPE_CHECKING:
    from hcclcheck.subjects.workshop import Workshop

# As HCCL spells them. A log names no collective, so its reader goes by this part of the case's name.
_SUITES = {
    suite.lower(): suite
    for suite in (
        "AllGather", "AllGatherV", "AllReduce", "AllToAll", "AllToAllV", "AllToAllVC", "BatchSendRecv", "Broadcast",
        "Gather", "Reduce", "ReduceScatter", "ReduceScatterV", "Scatter", "SendRecv", "Custom",
    )
}  # fmt: skip
_MOST_SHAPE_CHARS = 40


class Variant(NamedTuple):
    """A setting of the machine with another value. The key names both the field of `Settings` and its flag."""

    key: str
    value: str | int

    def __str__(self) -> str:
        return f"--{self.key} {self.value}"


class Setup(NamedTuple):
    """What holds for all calls of one case."""

    options: tuple[Option, ...] = ()
    machine: tuple[Variant, ...] = ()  # in place of the settings that the subject was opened with


class Unseen(NamedTuple):
    """What of the user's code no case used."""

    lines: Mapping[str, Sequence[int]] = {}  # by file
    options: Sequence[str] = ()


class Subject(ABC):
    """Its methods raise InputError for what it cannot do, and the subclass Unsupported for a call that it refuses."""

    # What a sweep crosses where the user names none. Those of the contests, and the smallest.
    topologies: Sequence[str] = ("2", "3", "8", "4x1", "2x8", "8+4")
    # It gets pointers and a stream, which a sweep can then vary.
    takes_addresses: bool = False
    # It has AIV kernels.
    has_vector_cores: bool = False
    # About its code, as from a compiler.
    warnings: Sequence[InputWarning] = ()
    # What is assumed of the machine, in words. Empty if the algorithm sees none.
    machine: str = ""
    # The user's files that its code comes from.
    files: Sequence[str] = ()
    # The checks that it is run without, in words.
    unchecked: Sequence[str] = ()
    # A search for a fix in its source takes minutes, so it is made only when asked for.
    rebuilds_slowly: bool = False
    # By collective, the algorithms that it chooses among. Those for other operations are under "".
    registered: Mapping[str, Sequence[str]] = {}
    # The one of these that the user asked for.
    selected: str = ""

    @abstractmethod
    def collectives(self) -> list[str]:
        """The collectives that it serves."""

    @abstractmethod
    def label(self, collective: str, options: Sequence[Option] = ()) -> str:
        """Its part of a case's name."""

    def title(self, collective: str, options: Sequence[Option] = ()) -> str:
        """What a table of several algorithms calls it."""
        return self.label(collective, options)

    @abstractmethod
    def ccl_size(self, options: Sequence[Option] = ()) -> int:
        """The bytes of the CCL buffer, where the user gives none."""

    def repeat_of(self, algorithm: str) -> int:
        """How often a sweep makes a call, unless --repeat is given. `algorithm` is the one that the call gets."""
        return 2

    def entries(self, collective: str) -> Sequence[str]:
        """The names of its entries for the collective, by `Call.entry`."""
        return [""]

    def variants(self, sample: Trace) -> Sequence[Variant]:
        """The other machines that could change a trace like this one."""
        return []

    def engines(self, options: Sequence[Option]) -> Sequence[str]:
        """The engines to try for its `registered` algorithms. An empty name leaves that to the environment."""
        return [""]

    def choices(self, calls: Sequence[Call], setup: Setup, whole: bool = False) -> list[Choice]:
        """What it chooses for each of these calls, made alone. Only with `whole` is a later refusal seen."""
        return [Choice()] * len(calls)

    @abstractmethod
    def traces(self, calls: Sequence[Call], setup: Setup) -> list[Trace]:
        """One for each of these consecutive calls. Parameters that are left out get the defaults of `gen`."""

    @contextmanager
    def watched(self, options: Sequence[Option]) -> Iterator[Callable[[], Unseen]]:
        """Gives a function that tells what the calls made within this block have not used."""
        yield Unseen

    def workshop(self) -> "Workshop | None":
        """Where its sources can be edited and built again, if it is built from any."""
        return None

    def trace(self, call: Params, options: Sequence[Option] = ()) -> Trace:
        """The trace of one call, under the name that `gen` gives it."""
        (trace,) = self.traces([Call(call)], Setup(tuple(options)))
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
