"""Sorts one rank's records into the steps of its threads."""

from bisect import insort
from collections import defaultdict, deque
from collections.abc import Container
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from typing_extensions import assert_never

from hcclcheck.model.stack import Stack
from hcclcheck.record.play import records
from hcclcheck.record.play.scheduler import Mark
from hcclcheck.record.run.offers import ChannelAcquired, MemoryOffered
from hcclcheck.record.run.records import Call, RankRun, Record, Work


class After(NamedTuple):
    """The thread goes on only when another has reached this mark."""

    mark: Mark
    source: Stack


class Reach(NamedTuple):
    mark: Mark
    source: Stack


@dataclass(eq=False)
class Launch:
    """The stream gets to the launch of an AICPU kernel."""

    thread: int
    source: Stack
    mark: Mark = field(default_factory=Mark)
    started: set[int] = field(default_factory=set)  # the threads that the kernel has given work
    # If the kernel's first thread waits for no notify, the launch is its start signal, under this name.
    notify: str | None = None


class Start(NamedTuple):
    """The thread's next task is the first that a kernel gives it."""

    launch: Launch
    takes_signal: bool


Step = After | Reach | Launch | Start | Work
# For each thread that was waited for, the latest such wait, and the threads that are after it already.
_Waits = dict[tuple[int, int | None], tuple[After, set[int]]]


class Queues:
    def __init__(self, run: RankRun, engines_kinds: Container[type[Record]]) -> None:
        self.steps: dict[int, list[tuple[int, Step]]] = defaultdict(list)  # each with its call
        self._events: dict[int, Mark] = {}
        self._host_waits: _Waits = {}
        self._kernel_waits: _Waits = {}
        self._launch: Launch | None = None
        self._launches = 0
        # For each local notify, who issued the posts that no wait has followed yet: a kernel, or None for the host.
        self._posters: dict[str, deque[Launch | None]] = defaultdict(deque)
        for call, record in run.with_calls():
            if type(record) in engines_kinds:
                if isinstance(record, Work):
                    self._add_work(call, record)
            elif isinstance(record, records.Common):
                self._order(call, record)
            else:
                raise TypeError(f"nothing plays a record of the kind {type(record).__name__}")

    def _order(self, call: int, record: records.Common) -> None:
        match record:
            case records.RecordEvent():
                self._events[record.event] = self._mark(call, record)
            case records.WaitEvent() if record.event in self._events:
                self._add(call, record.thread, After(self._events[record.event], record.source))
            case records.WaitEvent():
                self._add(call, record.thread)
            case records.Synchronize():
                waits = self._kernel_waits if self._launch else self._host_waits
                after = After(self._mark(call, record), record.source)
                waits[record.thread, record.earlier_call] = (after, {record.thread})
            case records.KernelStart():
                self._launch = Launch(record.thread, record.source)
                self._launches += 1
                self._add(call, record.thread, self._launch)
            case records.KernelEnd():
                # The stream goes on when the kernel has returned, and so after the kernel's waits.
                if self._launch:
                    self._add(call, self._launch.thread)
                self._launch, self._kernel_waits = None, {}
            case records.Return():
                # The user's next work on stream 0 follows the host's waits.
                self._add(call, 0)
            case Call() | records.NewThread() | records.KnownMisuse() | ChannelAcquired() | MemoryOffered():
                pass  # they are read apart from the play
            case _:
                assert_never(record)

    def _add_work(self, call: int, work: Work) -> None:
        launch, poster, waits = self._launch, None, False
        if isinstance(work, records.Signal) and work.is_local:
            posters, waits = self._posters[work.notify_name], not work.posts
            if work.posts:
                posters.append(launch)
            elif posters:
                poster = posters.popleft()
        if launch and work.thread not in launch.started and work.thread != launch.thread:
            queue = self.steps[work.thread]
            is_open = bool(queue) and queue[-1][0] == call
            takes_signal = not (launch.started or is_open or waits)
            if takes_signal:
                launch.notify = f"start of kernel {self._launches}"
            launch.started.add(work.thread)
            # A thread that the kernel itself forks is after the launch already.
            if poster is not launch:
                self._add(call, work.thread, Start(launch, takes_signal))
        self._add(call, work.thread, work)

    def _mark(self, call: int, record: records.Reached) -> Mark:
        reach = Reach(Mark(), record.source)
        if record.earlier_call is None:
            self._add(call, record.thread, reach)
        else:
            insort(self.steps[record.thread], (record.earlier_call, reach), key=itemgetter(0))
        return reach.mark

    def _add(self, call: int, thread: int, *steps: Step) -> None:
        queue = self.steps[thread]
        for after, informed in (*self._host_waits.values(), *self._kernel_waits.values()):
            if thread not in informed:
                informed.add(thread)
                queue.append((call, after))
        queue += [(call, step) for step in steps]
