"""Folds the findings that have one cause into one fault."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from hcclcheck.diagnose.races import intended_order
from hcclcheck.engine import Facts, Touch, WrongRange
from hcclcheck.model.result import Severity
from hcclcheck.rules.bounds import CallersBytes, NoSuchPeer, PastTheEnd
from hcclcheck.rules.data import BadReduce, WrongResult
from hcclcheck.rules.deadlock import Cycle, NoPost
from hcclcheck.rules.device_limits import PastLimit
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.in_flight import InFlight
from hcclcheck.rules.incidents import Recorded
from hcclcheck.rules.notifies import LeftOverPost, Reuse
from hcclcheck.rules.outside_call import Outside
from hcclcheck.rules.races import Race
from hcclcheck.rules.slices import BadMove, OtherReduction
from hcclcheck.rules.streams import BadShape

# Guessing which task of a race was meant to come first takes a look through the history.
_MOST_DIRECTED_RACES = 2000


@dataclass(frozen=True)
class Fault:
    """Findings of one code, level and cause. The first is the one to describe."""

    findings: Sequence[Finding]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def code(self) -> str:
        return self.first.code

    @property
    def ranks(self) -> list[int]:
        return sorted({rank for finding in self.findings for rank in finding.ranks})


def fold(facts: Facts, findings: Sequence[Finding]) -> list[Fault]:
    kinds = _Kinds(facts, [finding for finding in findings if isinstance(finding, Race) and finding.code == "race"])
    excusing = len(facts.calls) > 1 and any(trace.params.expect or trace.params.allow for trace in facts.calls)
    groups: dict[tuple[str, Severity, Hashable, Hashable], list[Finding]] = {}
    for finding in findings:
        # What one call excuses is kept apart from the same fault in another.
        excuses = _excuses(facts, finding) if excusing else None
        groups.setdefault((finding.code, finding.severity, kinds.of(finding), excuses), []).append(finding)
    return list(map(Fault, groups.values()))


def _excuses(facts: Facts, finding: Finding) -> Hashable:
    stated = (facts.calls[call].params for call in finding.calls(facts))
    return frozenset((finding.code in (params.expect or ()), finding.code in (params.allow or ())) for params in stated)


class _Kinds:
    """Findings of one kind are taken to have one cause. Tasks from different lines of source never do."""

    def __init__(self, facts: Facts, races: Sequence[Race]) -> None:
        self._facts, self._tasks = facts, facts.graph.tasks
        self._first_causes: dict[Hashable, Hashable] = {}
        self._race_kinds = self._join_races(races)

    def of(self, finding: Finding) -> Hashable:
        graph, pairing = self._facts.graph, self._facts.schedule.pairing
        sources = frozenset(self._tasks[task].source for task in finding.tasks)
        match finding:
            case Race():
                return self._race_kinds[id(finding)] if finding.code == "race" else sources
            case PastLimit():
                return id(finding)  # a limit's one finding stands for all its places
            case InFlight():
                return frozenset(map(self._role, finding.tasks))
            case WrongResult():
                return self._result_kind(finding)
            case BadReduce(operand=operand):
                buffer = self._facts.layout.spaces[operand.space].buffer
                return self._tasks[operand.task].op, buffer, finding.is_src, sources
            case NoPost(tasks=(wait,)):
                return NoPost, pairing.key(wait).poster == graph.rank_of(wait), sources
            case Cycle():
                return Cycle, len(set(finding.ranks)) == 1, sources
            case LeftOverPost():
                return finding.is_local, finding.closes_stream, sources
            case Reuse(tasks=(wait, later)):
                local = pairing.key(wait).poster == graph.rank_of(wait)
                return finding.excuse or (pairing.is_post(later), local, self._tasks[later].source)
            case BadShape():
                return finding.at_start
            case Outside(access=access):
                return (graph.rank_of(access.task),) == finding.ranks, sources
            case PastTheEnd(access=access):
                task = self._tasks[access.task]
                return (
                    (True, task.src.buffer, sources)
                    if access.touch is Touch.READ
                    else (False, task.dst.buffer, sources)
                )
            case BadMove(move=move):
                return self._role(move.task)
            case OtherReduction():
                return finding.used, finding.wanted, sources
            case NoSuchPeer() | CallersBytes():
                return isinstance(finding, NoSuchPeer), sources
            case Recorded():
                return finding.incident
        return None

    def _role(self, number: int) -> Hashable:
        task = self._tasks[number]
        return task.op, task.src.buffer, task.dst.buffer, task.source

    def _join_races(self, races: Sequence[Race]) -> dict[int, Hashable]:
        """The kind of each race, by its id. Races in which one access plays the same part have one cause too."""
        graph, spaces = self._facts.graph, self._facts.layout.spaces
        leaders: dict[Hashable, Hashable] = {}

        def leader(kind: Hashable) -> Hashable:
            while leaders.setdefault(kind, kind) != kind:
                kind = leaders[kind]
            return kind

        kinds: dict[int, Hashable] = {}
        kind_of_part: dict[Hashable, Hashable] = {}
        for race in races:
            # A read that comes too early lacks one handshake, and a read that comes too late lacks another.
            directed = len(races) <= _MOST_DIRECTED_RACES and Touch.READ in race.touches
            sides = intended_order(self._facts, race) if directed else (race.first, race.second)
            turns = (0, 1) if directed else (0, 0)
            one_call = graph.call_of(race.first.task) == graph.call_of(race.second.task)
            roles = frozenset(
                (turn, side.touch, self._role(side.task)) for turn, side in zip(turns, sides, strict=True)
            )
            kind = kinds[id(race)] = spaces[race.space].buffer, one_call, roles
            for turn, access in zip(turns, sides, strict=True):
                leaders[leader(kind_of_part.setdefault((turn, access, one_call), kind))] = leader(kind)
        return {key: leader(kind) for key, kind in kinds.items()}

    def _result_kind(self, finding: WrongResult) -> Hashable:
        wrong, kind = finding.wrong, None
        holds_a_sum = finding.code == "wrong-source" and wrong.held and wrong.held.ranks.bit_count() > 1
        if finding.tasks and wrong.required.reduced:
            # A reduction passes through many hands, so its last writer says little about the cause.
            return holds_a_sum, True
        if finding.tasks:
            last = finding.code, self._write_kind(finding.tasks[0])
            if last not in self._first_causes:
                self._first_causes[last] = self._write_kind(self._first_wrong_write(wrong, finding.tasks[0]))
            kind = self._first_causes[last]
        return holds_a_sum, kind

    def _write_kind(self, task: int | None) -> Hashable:
        return None if task is None else (self._tasks[task].src.buffer, self._tasks[task].source)

    def _first_wrong_write(self, wrong: WrongRange, writer: int | None) -> int | None:
        """Bytes that are passed on from a result that is wrong already share its cause."""
        layout, node = self._facts.layout, self._facts.history.origin(wrong.space, wrong.start)
        collective = layout.collectives[wrong.call]
        wanted = [(layer.ranks, wrong.start + layer.shift) for layer in wrong.wanted_layers]
        while len(node.parts) == 1:
            node = node.parts[0]
            rank, buffer, call = layout.spaces[node.space]
            if call == wrong.call and buffer == wrong.required.buffer and rank < collective.ranks:
                offset = node.offset - layout.region(call, rank, buffer).base
                for required in collective.required(rank):
                    into = offset - required.offset
                    if 0 <= into < required.size and [(mask, at + into) for mask, at in required.sources] == wanted:
                        writer = node.move.task if node.move else None
        return writer
