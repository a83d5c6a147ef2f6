"""Places on streams where a post or a wait would naturally stand."""

from dataclasses import replace

from hcclcheck.engine import Facts, Run
from hcclcheck.fixes.edits import Gap
from hcclcheck.model.task import Op, Task


class Places:
    def __init__(self, facts: Facts) -> None:
        self._graph, self._pairing = facts.graph, facts.schedule.pairing
        self._peers: dict[int, set[int | None]] = {}

    def head(self, run: Run) -> Gap:
        """The start of the stream, once it has been started."""
        return Gap(run.start, after=bool(run.stream.id) and self.is_local(run.start, Op.WAIT))

    def tail(self, run: Run) -> Gap:
        """The end of the stream, before it says that it has finished."""
        return Gap(run.end - 1, after=not (run.stream.id and self.is_local(run.end - 1, Op.POST)))

    def is_local(self, number: int, op: Op) -> bool:
        task = self._graph.tasks[number]
        return task.op is op and task.peer in (None, self._graph.rank_of(number))

    def peers_of(self, run: Run) -> set[int | None]:
        if run.start not in self._peers:
            self._peers[run.start] = {task.peer for task in run.stream.tasks}
        return self._peers[run.start]

    def same_stream_in_call_of(self, task: int, other: int) -> Run | None:
        """None if the two are in one call."""
        stream, call = self._graph.run_of(task).stream, self._graph.call_of(other)
        return None if call == self._graph.call_of(task) else self._graph.find_run(stream.rank, stream.id, call)

    def waits_around(self, wait: int) -> range:
        """The unbroken row of waits that this one is in, all local or all remote."""
        run, tasks = self._graph.run_of(wait), self._graph.tasks

        def is_alike(task: int) -> bool:
            alike = self._pairing.is_wait(task) and self.is_local(task, Op.WAIT) == self.is_local(wait, Op.WAIT)
            return alike and tasks[task].source == tasks[wait].source

        first = last = wait
        while first > run.start and is_alike(first - 1):
            first -= 1
        while last + 1 < run.end and is_alike(last + 1):
            last += 1
        return range(first, last + 1)

    def counterpart(self, number: int) -> Task:
        """The wait for a post, or the post for a wait."""
        task = self._graph.tasks[number]
        op = Op.WAIT if task.op is Op.POST else Op.POST
        return replace(task, op=op, peer=None if task.peer is None else self._graph.rank_of(number), source=())
