"""Races and unordered reduces: what they spoil, which of them have one cause, and their account."""

from collections.abc import Hashable
from typing import NamedTuple

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault, Findings
from hcclcheck.analysis.history import History
from hcclcheck.analysis.moves import Move
from hcclcheck.analysis.races import find_conflicts
from hcclcheck.analysis.rules.missing_order import missing_order_notes

_DONE = {"read": "read", "write": "written", "reduce into": "reduced into"}


class _Clash(NamedTuple):
    """Two moves, what each does to the bytes, and the bytes."""

    first: int
    second: int
    first_verb: str
    second_verb: str
    space: int
    start: int
    end: int

    def swapped(self) -> "_Clash":
        return _Clash(self.second, self.first, self.second_verb, self.first_verb, self.space, self.start, self.end)


def check_conflicts(execution: Execution, findings: Findings, history: History) -> None:
    graph, moves, spaces = execution.graph, execution.moves.by_task, execution.layout.spaces
    races: list[_Clash] = []
    for first, second, space in find_conflicts(execution):
        clash = _clash(moves[first], moves[second], space)
        assert clash is not None
        if clash.first_verb == clash.second_verb == "reduce into":
            sites = frozenset((graph.site(first), graph.site(second)))
            if fault := findings.add("unordered-reduce", sites, [spaces[space].rank], (first, second), "warning"):
                fault.message = f"two tasks reduce into {execution.owned_span(*clash[4:])} in either order"
                fault.where = (spaces[space].buffer, clash.start, clash.end - clash.start)
                fault.notes.append("this needs atomic hardware, and a floating-point result can vary from run to run")
                fault.curable = not graph.traces[0].order_complete
            continue
        races.append(clash)
        for move, verb in ((moves[first], clash.first_verb), (moves[second], clash.second_verb)):
            delta = move[5] - move[2] if verb == "read" else 0
            if verb == "read" or "read" not in clash[2:4]:
                findings.spoil("race", move[0], clash.start + delta, min(clash.end + delta, move[6]))
    for clash, cause in zip(races, _causes(execution, races), strict=True):
        if fault := findings.add("race", cause, [spaces[clash.space].rank], clash[:2]):
            _describe(execution, history, fault, clash, brief=findings.is_crowded())


def intended_order(execution: Execution, history: History, one: int, other: int) -> tuple[int, int]:
    """The two tasks of a race, in the order that their author most likely meant."""
    moves, position = execution.moves.by_task, execution.schedule.position
    first, second = sorted((one, other), key=position.__getitem__)
    clashes = (_clash(moves[first], moves[second], space) for space in (moves[first][4], moves[second][4]))
    clash = next(filter(None, clashes))
    return (second, first) if _meant_the_other_way(execution, history, clash) else (first, second)


def _clash(one: Move, other: Move, space: int) -> _Clash | None:
    """The worst overlap of two moves in a space: two reduces into the same bytes only if there is no other."""
    found = None
    for verb, start, end in _accesses(one, space):
        for other_verb, other_start, other_end in _accesses(other, space):
            low, high = max(start, other_start), min(end, other_end)
            if low < high and (verb != "read" or other_verb != "read"):
                found = _Clash(one[0], other[0], verb, other_verb, space, low, high)
                if verb != other_verb or verb == "write":
                    return found
    return found


def _accesses(move: Move, space: int) -> list[tuple[str, int, int]]:
    reads = [("read", move[2], move[3])] if move[1] == space else []
    return [*reads, ("reduce into" if move[7] else "write", move[5], move[6])] if move[4] == space else reads


def _causes(execution: Execution, races: list[_Clash]) -> list[Hashable]:
    """Races between the same kinds of task have one cause, and so have races that share a task."""
    graph, spaces = execution.graph, execution.layout.spaces
    roles: dict[tuple[int, str], Hashable] = {}

    def role(number: int, verb: str) -> Hashable:
        if (number, verb) not in roles:
            task = graph.tasks[number]
            roles[number, verb] = (verb, task.op, task.src.buffer, task.dst.buffer, graph.site(number))
        return roles[number, verb]

    kinds: dict[Hashable, int] = {}
    leaders: list[int] = []

    def leader(kind: int) -> int:
        while leaders[kind] != kind:
            leaders[kind] = kind = leaders[leaders[kind]]
        return kind

    kind_of_task: dict[int, int] = {}
    found = []
    for first, second, first_verb, second_verb, space, _, _ in races:
        key = (spaces[space].buffer, frozenset((role(first, first_verb), role(second, second_verb))))
        kind = kinds.setdefault(key, len(kinds))
        if kind == len(leaders):
            leaders.append(kind)
        for task in (first, second):
            if (other := kind_of_task.setdefault(task, kind)) != kind:
                leaders[leader(other)] = leader(kind)
        found.append(kind)
    return [leader(kind) for kind in found]


def _describe(execution: Execution, history: History, fault: Fault, clash: _Clash, brief: bool) -> None:
    graph = execution.graph
    if not brief and _meant_the_other_way(execution, history, clash):
        clash = clash.swapped()
    owner, buffer, _ = execution.layout.spaces[clash.space]
    ranks = [graph.rank_of(task) for task in clash[:2]]
    if ranks[0] == ranks[1]:
        earlier, later = (graph.stream_name(task) for task in clash[:2])
        earlier = "another of its tasks" if earlier == later else earlier
    else:
        earlier, later = map(graph.wording.one_rank, ranks)
    span = (execution.span if ranks[1] == owner else execution.owned_span)(*clash[4:])
    if clash.first_verb == clash.second_verb:
        fault.message = f"{earlier} and {later} can write {execution.owned_span(*clash[4:])} in either order"
    else:
        verb = "overwrite" if clash.second_verb == "write" else clash.second_verb
        fault.message = f"{later} can {verb} {span} before {earlier} has {_DONE[clash.first_verb]} it"
    fault.where = (buffer, clash.start, clash.end - clash.start)
    fault.witness = [(clash.second, ""), (clash.first, "")]
    fault.instances[0] = clash[:2]
    fault.curable = not graph.traces[0].order_complete
    if clash.first_verb == clash.second_verb:
        fault.notes.append("one overwrites the other's data; if both are needed, they need different offsets")
    if not brief:
        fault.notes += missing_order_notes(execution, clash.first, clash.second)


def _meant_the_other_way(execution: Execution, history: History, clash: _Clash) -> bool:
    """A guess at the author's intent: a read is meant for this write, unless earlier bytes would then go unread."""
    graph = execution.graph
    first_call, second_call = (graph.run_of(task).call for task in clash[:2])
    if first_call != second_call or "read" not in clash[2:4]:
        return first_call > second_call
    reader, writer = clash[:2] if clash.first_verb == "read" else clash[1::-1]
    step = history.step_of(clash.first)
    earlier = history.last_write(clash.space, clash.start, step)
    if earlier is None:
        region = execution.layout.input_region(clash.space)
        read_first = region is not None and region[0] <= clash.start < region[1]
    else:
        read_first = "reduce into" not in clash[2:4] and not any(
            move[1] == clash.space and move[2] <= clash.start < move[3] and graph.lane[move[0]] == graph.lane[reader]
            for move in execution.timeline[earlier + 1 : step]
        )
    return (reader if read_first else writer) != clash.first
