"""Each round of registrations starts from the whole pool of its die, so kernels of different rounds share resources."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Op, Slice, Task
from hcclcheck.model.trace import CCU_RESOURCES, Hint, Need
from hcclcheck.record.engines.ccu.records import Launch, Registered

SHARED = "registers that rounds share"
AT_ONCE = Hint(
    "kernels of different rounds of registration share the registers, events and buffers of their die; "
    "two that run at once are presumed to corrupt each other, so register them in one round",
    ("race",),
    Slice(SHARED, 0, 1 << 62),
)


class _User(NamedTuple):
    pool: tuple[int, int]
    round: int
    thread: int


class Rivals:
    """Makes two launches race if they are of different rounds, use one pool, and may run at once.

    Each pair of rivals has a byte that both write.
    """

    def __init__(self, kernels: Sequence[Registered], launches: Sequence[Launch]) -> None:
        self._kernels = kernels
        self._bytes: dict[_User, list[Slice]] = defaultdict(list)
        pairs = combinations(dict.fromkeys(map(self._user, launches)), 2)
        for number, (one, other) in enumerate(pairs, start=1):
            if one.pool == other.pool and one.round != other.round and one.thread != other.thread:
                self._bytes[one].append(Slice(SHARED, number, 1))
                self._bytes[other].append(Slice(SHARED, number, 1))

    def tasks(self, launch: Launch) -> list[Task]:
        """One write for each rival of the launch. They go at both its ends."""
        unwritten = Slice(SHARED, 0, 1)
        return [
            Task(Op.COPY, src=unwritten, dst=byte, source=launch.source) for byte in self._bytes[self._user(launch)]
        ]

    def _user(self, launch: Launch) -> _User:
        kernel = self._kernels[launch.kernel]
        return _User(kernel.pool, kernel.round, launch.thread)


def needs_of_rounds(rank: int, kernels: Sequence[Registered]) -> Iterator[Need]:
    """For each resource, the most that one round takes on one die. The runtime checks an instance that was sized."""
    totals: dict[tuple[int, int, str], int] = defaultdict(int)
    most: dict[str, tuple[int, Stack]] = {}
    for kernel in kernels:
        for name in () if kernel.is_sized else CCU_RESOURCES:
            key = kernel.round, kernel.die, name
            totals[key] += 1 if name == "kernels" else getattr(kernel, name)
            if totals[key] > most.get(name, (0, ()))[0]:
                most[name] = totals[key], kernel.source
    for name, (amount, stack) in most.items():
        yield Need(f"ccu_round.{name}", rank, amount, stack)
