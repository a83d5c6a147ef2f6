"""Changes, folded over ranks and loop turns, and put into words."""

from collections.abc import Hashable, Iterable, Sequence

from hcclcheck.compare.changes import Change, Kind
from hcclcheck.compare.result import Difference
from hcclcheck.compare.shape import Action, Link, Shape
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import NONE
from hcclcheck.model.result import Witness

_MOST_LINKED = 3
_FIELD_WORDS = {"op": "operation", "src": "source", "dst": "destination", "reduce": "operator", "dtype": "type"}
_MESSAGES = {
    Kind.REMOVED: "only A has this {op}",
    Kind.ADDED: "only B has this {op}",
    Kind.PLACE: "this {op} is in another place",
    Kind.PAIRING: "this wait takes another post",
    Kind.NOTIFY: "this {op} shares its notify in another way",
    Kind.ORDER: "this {op} comes after other tasks",
}


def fold(a: Shape, b: Shape, changes: Iterable[Change]) -> tuple[Difference, ...]:
    groups: dict[tuple[Kind, tuple[str, ...], Hashable, Hashable], list[Change]] = {}
    for change in changes:
        key = change.kind, _changed_fields(a, b, change), _pattern(a, change.a), _pattern(b, change.b)
        groups.setdefault(key, []).append(change)
    ours, theirs = _Cited(a), _Cited(b)
    differences = []
    for (kind, fields, _, _), group in groups.items():
        first = group[0]
        ranks = {b.chain(change.b).rank if change.a == NONE else a.chain(change.a).rank for change in group}
        differences.append(
            Difference(
                kind=kind.value,
                message=_message(kind, b.action(first.b) if first.a == NONE else a.action(first.a), fields),
                ranks=tuple(sorted(ranks)),
                count=len(group),
                a=ours.witnesses(kind, first.a, first.linked_in_a, fields),
                b=theirs.witnesses(kind, first.b, first.linked_in_b, fields),
            )
        )
    return tuple(differences)


def _pattern(shape: Shape, task: int) -> Hashable:
    """What stays the same when one line of a program runs on every rank."""
    if task == NONE:
        return None
    action = shape.action(task)
    return action.op, action.peer is None, action.src.buffer, action.dst.buffer, shape.facts.graph.tasks[task].source


def _changed_fields(a: Shape, b: Shape, change: Change) -> tuple[str, ...]:
    if change.kind is not Kind.CHANGED:
        return ()
    ours, theirs = a.action(change.a), b.action(change.b)
    if ours.op is not theirs.op:
        return ("op",)
    if ours.dst.size != theirs.dst.size and ours.src.size != theirs.src.size:
        return ("size",)
    return tuple(name for name, one, other in zip(Action._fields, ours, theirs, strict=True) if one != other)


def _message(kind: Kind, action: Action, fields: Sequence[str]) -> str:
    if kind is Kind.CHANGED:
        return f"this {action.op} has another " + " and ".join(_FIELD_WORDS.get(name, name) for name in fields)
    return _MESSAGES[kind].format(op=action.op)


class _Cited:
    """The tasks that one side shows of a difference."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._names = Names(shape.facts)

    def witnesses(self, kind: Kind, task: int, linked: Sequence[int], fields: Sequence[str]) -> tuple[Witness, ...]:
        if task == NONE:
            return ()
        role = "its post" if kind is Kind.PAIRING else "it comes after this"
        others = (self._names.witness(other, role) for other in linked[:_MOST_LINKED])
        return self._names.witness(task, self._remark(kind, task, fields)), *others

    def _remark(self, kind: Kind, task: int, fields: Sequence[str]) -> str:
        """What the task's own text does not show."""
        shape = self._shape
        if kind is Kind.NOTIFY or (kind is Kind.PAIRING and not shape.linked(task, Link.PARTNER)):
            is_counter = shape.facts.schedule.pairing.key(task).notify in (shape.trace.params.counters or ())
            return self._names.notify_counts(task) + (", and is a counter" if is_counter else "")
        if kind is Kind.PLACE and (stream := shape.chain(task).stream) and not stream.ordered:
            return "its stream is not ordered"
        values = (getattr(shape.action(task), name) for name in fields if name in ("link", "reduce", "dtype"))
        return ", ".join(filter(None, values))
