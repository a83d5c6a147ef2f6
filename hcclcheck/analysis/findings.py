"""Faults as the rules find them: instances with one cause are folded into one."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from hcclcheck.analysis.graph import Graph
from hcclcheck.model.result import Severity


@dataclass
class Fault:
    """Apart from `ranks`, `calls` and `instances`, the fields describe the first instance."""

    code: str
    severity: Severity
    ranks: set[int] = field(default_factory=set)
    # Known only in a sequence of different cases, one of which expects or allows something.
    calls: set[int] = field(default_factory=set)
    # The tasks of each instance.
    instances: list[tuple[int, ...]] = field(default_factory=list)
    rank: int | None = None  # whose buffer `where` is
    message: str = ""
    where: tuple[str, int, int] | None = None  # buffer, offset, size
    witness: list[tuple[int, str]] = field(default_factory=list)  # task, remark
    expected: str | None = None
    actual: str | None = None
    notes: list[str] = field(default_factory=list)
    # Whether tasks that are missing from the trace could make it go away.
    curable: bool = True


class Findings:
    def __init__(self, graph: Graph, ignored: frozenset[str], brief: bool = False) -> None:
        self._graph = graph
        excusing = any(trace.params.expect or trace.params.allow for trace in graph.traces)
        self._by_call = excusing and any(trace is not graph.traces[0] for trace in graph.traces)
        self.ignored = ignored
        self._brief = brief
        self._faults: dict[tuple[str, Severity, Hashable], Fault] = {}
        # For each move, ranges of its dst whose content a reported fault has spoilt. They are not judged again.
        self.spoilt: dict[int, list[tuple[int, int]]] = {}
        # Moves that a reported fault sends to no proper place, so that their data goes missing.
        self.astray: set[int] = set()

    def add(
        self,
        code: str,
        cause: Hashable,
        ranks: Sequence[int],
        tasks: tuple[int, ...],
        severity: Severity = "error",
        call: int | None = None,
    ) -> Fault | None:
        """Returns the fault if it is new, for the caller to describe. `call` is by default that of the tasks."""
        if self._by_call:
            calls = {self._graph.run_of(task).call for task in tasks} if call is None else {call}
            # What one call excuses is kept apart from the same fault in another.
            stated = (self._graph.traces[it].params for it in calls)
            cause = (cause, frozenset((code in (it.expect or ()), code in (it.allow or ())) for it in stated))
        fault = self._faults.get((code, severity, cause))
        new = fault is None
        if fault is None:
            fault = self._faults[code, severity, cause] = Fault(code, severity, rank=ranks[-1])
        fault.ranks.update(ranks)
        fault.instances.append(tasks)
        if self._by_call:
            fault.calls |= calls
        if not new:
            return None
        fault.witness = [(task, "") for task in tasks]
        return fault

    def spoil(self, code: str, task: int, start: int, end: int) -> None:
        if start < end and code not in self.ignored:
            self.spoilt.setdefault(task, []).append((start, end))

    def lose(self, code: str, task: int) -> None:
        if code not in self.ignored:
            self.astray.add(task)

    def __iter__(self) -> Iterator[Fault]:
        return iter(self._faults.values())

    def is_crowded(self) -> bool:
        """Whether so many faults have been found that further ones go without their costlier notes."""
        return self._brief or len(self._faults) > 25
