"""Waits that can never finish."""

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault, Findings
from hcclcheck.analysis.rules.notifies import count_text, notify_name
from hcclcheck.model.wording import plural


def check_deadlock(execution: Execution, findings: Findings) -> None:
    if not execution.schedule.finished:
        _Deadlock(execution, findings).report()


class _Deadlock:
    """Each stuck lane waits for one other, or for a post that is nowhere. Only cycles and such ends are faults."""

    def __init__(self, execution: Execution, findings: Findings) -> None:
        self._graph, self._schedule, self._findings = execution.graph, execution.schedule, findings
        graph, schedule = self._graph, self._schedule
        self._stuck = [task for task, end in zip(schedule.cursors, graph.lane_ends, strict=True) if task < end]
        signals = {schedule.signal[task] for task in (*self._stuck, *schedule.left_over)} - {0}
        self._users = schedule.users(signals | {-signal for signal in signals})
        self._next_post = {
            signal: next((post for post in posts if not schedule.ran(post)), None)
            for signal, posts in self._users.items()
            if signal > 0
        }
        self._faults: list[Fault] = []

    def report(self) -> None:
        walked: dict[int, int] = {}
        causes = 0
        for start in self._stuck:
            path: list[int] = []
            task: int | None = start
            while task is not None and task not in walked:
                walked[task] = start
                path.append(task)
                needed = self._needed(task)
                task = None if needed is None else self._schedule.cursors[self._graph.lane[needed]]
            if task is None:
                self._report_no_post(path[-1])
                causes += 1
            elif walked[task] == start:
                self._report_cycle(path[path.index(task) :])
                causes += len(path) - path.index(task)
        if behind := len(self._stuck) - causes:
            stream = self._graph.wording.stream
            self._faults[0].notes.append(f"{plural(behind, f'other {stream}')} cannot finish as a result")

    def _needed(self, task: int) -> int | None:
        """The task that has not run and would let this one go on."""
        for earlier in self._graph.edges_into.get(task, ()):
            if not self._schedule.ran(earlier):
                return earlier
        return self._next_post[-self._schedule.signal[task]]

    def _report_no_post(self, wait: int) -> None:
        graph, words, key = self._graph, self._graph.wording, self._schedule.notify_key(wait)
        cause = ("no post", key.poster == key.waiter, graph.site(wait))
        if fault := self._findings.add("deadlock", cause, [key.waiter], (wait,)):
            self._faults.append(fault)
            poster = "it" if key.poster == key.waiter else words.one_rank(key.poster)
            fault.message = f"{graph.stream_name(wait)} waits for a {words.post} that {poster} never makes"
            fault.witness = [(wait, "never finishes")]
            fault.notes.append(self._counts(wait))
            spare = self._nearest_spare(wait)
            if spare is not None:
                fault.witness.append((spare, f"no {words.wait} takes this one"))
                fault.notes.append(f"the nearest with one to spare: {self._counts(spare)}")

    def _report_cycle(self, cycle: list[int]) -> None:
        graph, words = self._graph, self._graph.wording
        ranks = [graph.rank_of(task) for task in cycle]
        cause = ("cycle", len(set(ranks)) == 1, frozenset(map(graph.site, cycle)))
        if fault := self._findings.add("deadlock", cause, ranks, tuple(cycle)):
            self._faults.append(fault)
            if len(cycle) == 1:
                fault.message = f"{graph.stream_name(cycle[0])} waits for a task that comes after the {words.wait}"
            else:
                streams = plural(len(cycle), words.stream)
                fault.message = f"{streams} of {words.ranks(ranks)} wait for one another in a cycle"
            fault.witness = []
            for task, following in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
                needed = self._needed(task)
                assert needed is not None
                behind = "" if needed == following else f", which is behind {graph.cite(following)}"
                fault.witness.append((task, f"needs {graph.cite(needed)}{behind}"))
            waits = (task for task in cycle if self._schedule.signal[task] < 0)
            fault.notes += [self._counts(task) for task in waits if self._surplus(task)][:2]

    def _surplus(self, task: int) -> int:
        signal = abs(self._schedule.signal[task])
        return len(self._users[signal]) - len(self._users[-signal])

    def _counts(self, task: int) -> str:
        signal = abs(self._schedule.signal[task])
        counts = count_text(self._graph, len(self._users[signal]), len(self._users[-signal]))
        return f"{notify_name(self._graph, self._schedule.notify_key(task))} has {counts}"

    def _nearest_spare(self, wait: int) -> int | None:
        wanted = self._schedule.notify_key(wait)

        def likeness(post: int) -> int:
            key = self._schedule.notify_key(post)
            swapped = (key.poster, key.waiter) == (wanted.waiter, wanted.poster)
            same = 2 * (key.poster == wanted.poster) + 2 * (key.waiter == wanted.waiter)
            return same + swapped + (key.notify == wanted.notify)

        spare = max((post for post in self._schedule.left_over if self._surplus(post) > 0), key=likeness, default=None)
        return spare if spare is not None and likeness(spare) else None
