"""A case's nodes as a Trace, with the checks that concern more than one key."""

from dataclasses import replace
from typing import Any, cast

from hcclcheck.base.errors import InputError, KeyMistake, placed
from hcclcheck.base.spelling import near_spelling
from hcclcheck.documents.nodes import Map, Null, Seq, line_at
from hcclcheck.documents.version import parse_version
from hcclcheck.model.collectives import WITH_COUNTS, WITH_SEND_COUNTS, Collective
from hcclcheck.model.params import Params
from hcclcheck.model.task import TaskId
from hcclcheck.model.trace import DieUse, Doubt, Incident, Need, NotifyKey, Trace, Turns
from hcclcheck.model.wording import wording_for
from hcclcheck.readers.native.checked import StreamPart
from hcclcheck.readers.native.models import CaseModel, IncidentModel
from hcclcheck.readers.native.parts import stream_from
from hcclcheck.readers.native.validation import validate

_DEFAULTS = Params(dtype="fp32", reduce="sum", root=0)
# Twice as quick as calling the class, which matters once for each task.
_new = tuple.__new__
_USED_BY = {
    **dict.fromkeys(("counts", "displs"), WITH_COUNTS),
    **dict.fromkeys(("send_counts", "send_displs", "recv_displs"), WITH_SEND_COUNTS),
    "pairs": frozenset({"sendrecv"}),
    "outputs": frozenset({"custom"}),
}


def assemble(node: object, name: str, file: str, given: Params) -> Trace:
    _check_version(node)
    case = validate(CaseModel, node)
    items = cast(Seq, case.streams or Seq())
    parts = [_stream(item, line) for item, line in zip(items, items.lines, strict=True)]
    stated = case.as_params()
    _refuse_unused(stated, node)
    params, inferred = _with_given(stated, case.inferred, given)
    trace = Trace(
        name,
        params,
        [part.stream for part in parts],
        file,
        line_at(node, ()),
        inferred=inferred,
        # Guesses that are made again were not the ones that were confirmed.
        confirmed=case.confirmed and all(getattr(params, key) is not None for key in case.inferred),
        doubts=tuple(Doubt(doubt.reason, doubt.notes, doubt.source) for doubt in case.doubts),
        order_complete=case.order_complete,
        maybe_incomplete=case.maybe_incomplete,
        ambiguous_notifies=frozenset(map(NotifyKey._make, case.ambiguous_notifies)),
        isolated=case.isolated,
        fenced=case.fenced,
        runtime_buffers=frozenset(case.runtime_buffers),
        runtime_notifies=case.runtime_notifies,
        # Only MSCCL's run time has such notifies, so the format has one key for both.
        input_is_scratch=case.runtime_notifies,
        incidents=tuple(map(_incident, case.incidents)),
        ccu=tuple(DieUse(**dict(die)) for die in case.ccu),
        needs=tuple(Need(need.limit, need.rank, need.amount, need.source) for need in case.needs),
        turns=tuple(map(Turns._make, case.turns)),
    )
    if not parts and params.stated_ranks is None:
        raise InputError("streams: there is none, and `ranks` is not stated", line=line_at(node, ["streams"]))
    _check_params(trace, node)
    _check_streams(trace, items)
    _check_cited_tasks(trace, node)
    trace.wording = wording_for(trace.streams)
    trace.edges = _edges([part for part in parts if part.links])
    return trace


def _check_version(node: object) -> None:
    """First of all, since a later version explains every other complaint."""
    if isinstance(node, Map) and node.get("version") and not isinstance(node["version"], Null):
        with placed(line=node.line_of("version"), key="version"):
            parse_version(node["version"])


def _stream(item: object, line: int) -> StreamPart:
    if isinstance(item, StreamPart):
        return item
    with placed(line=line):
        return stream_from(item)


def _incident(row: IncidentModel) -> Incident:
    tasks = tuple(map(TaskId._make, row.tasks))
    return Incident(row.code, row.message, row.ranks, row.source, row.notes, row.stops, tasks)


def _refuse_unused(stated: Params, node: object) -> None:
    """A requirement that was silently not checked could look like a pass."""
    for key, users in _USED_BY.items():
        if stated.collective and stated.collective not in users and getattr(stated, key) is not None:
            message = f"{key}: {stated.collective} does not take it; it is for {' and '.join(sorted(users))}"
            raise InputError(message, line=line_at(node, [key]))


def _with_given(stated: Params, inferred: tuple[str, ...], given: Params) -> tuple[Params, tuple[str, ...]]:
    """The parameters in force, and the names of those that are still only inferred."""
    stated = _DEFAULTS.overridden_by(stated)
    left = tuple(key for key in dict.fromkeys(inferred) if getattr(given, key) in (None, {}))
    if any(getattr(given, key) not in (None, getattr(stated, key)) for key in ("collective", "dtype")):
        # The other guesses rested on these two, so they have to be made again.
        stale: dict[str, Any] = {key: None for key in left if key not in ("ranks", "topology", "buffers")}
        stated, left = replace(stated, **stale), tuple(key for key in left if key not in stale)
    return stated.overridden_by(given), left


def _check_params(trace: Trace, node: object) -> None:
    try:
        Collective(trace.params, trace.ranks)
    except InputError as error:
        key = error.key if isinstance(error, KeyMistake) else "ranks"
        raise error.at(None, line_at(node, [key])) from None


def _check_streams(trace: Trace, items: Seq) -> None:
    ranks = trace.ranks
    lines: dict[tuple[int, int], int] = {}
    for stream, line in zip(trace.streams, items.lines, strict=True):
        if stream.rank >= ranks:
            raise InputError(f"rank: there is no rank {stream.rank} among {ranks} ranks, which count from 0", line=line)
        place = stream.rank, stream.id
        if place in lines:
            message = f"duplicate stream: rank {stream.rank} has a stream {stream.id} on line {lines[place]} already"
            raise InputError(message, line=line)
        lines[place] = line


def _check_cited_tasks(trace: Trace, node: object) -> None:
    cited = [("turns", number, row[:3]) for number, row in enumerate(trace.turns)]
    cited += [("incidents", number, task) for number, row in enumerate(trace.incidents) for task in row.tasks]
    lengths = {(stream.rank, stream.id): len(stream.tasks) for stream in trace.streams} if cited else {}
    for key, number, (rank, stream, position) in cited:
        if position >= lengths.get((rank, stream), 0):
            advice = "; delete `turns` if you edit the tasks" if key == "turns" else ""
            message = f"{key}: rank {rank} stream {stream} has no task {position}{advice}"
            raise InputError(message, line=line_at(node, [key, number]))


def _edges(parts: list[StreamPart]) -> list[tuple[TaskId, TaskId]]:
    # One object for each task, which all of its edges share.
    places = [_new(TaskId, (stream.rank, stream.id, position)) for stream, links in parts for position in links]
    tasks = [linked for part in parts for linked in part.links.values()]
    named: dict[str, TaskId] = {}
    for linked, place in zip(tasks, places, strict=True):
        if linked.id is not None and named.setdefault(linked.id, place) is not place:
            message = f"id: '{linked.id[:80]}' is used on line {_line_of(named[linked.id], parts)} already"
            raise InputError(message, line=_line_of(place, parts))
    edges = []
    for linked, place in zip(tasks, places, strict=True):
        for earlier in linked.after:
            if (source := named.get(earlier)) is None:
                hint = near_spelling(earlier, named) if len(named) < 10_000 else ""
                raise InputError(f"after: no task has the id '{earlier[:80]}'{hint}", line=_line_of(place, parts))
            edges.append((source, place))
    return edges


def _line_of(task: TaskId, parts: list[StreamPart]) -> int:
    return next(
        stream.lines[task.position] for stream, _ in parts if (stream.rank, stream.id) == (task.rank, task.stream)
    )
