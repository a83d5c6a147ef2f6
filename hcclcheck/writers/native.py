"""Traces in our own format, in its plain form: one task a line, which is also what reads fastest."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, TextIO

from hcclcheck.model.collectives import REDUCING, ROOTED, WITH_COUNTS, WITH_SEND_COUNTS
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import READS, REDUCES, WRITES, Stream, Task, TaskId, keys_of
from hcclcheck.model.trace import Doubt, Incident, Need, Trace

_REMOTE = READS | WRITES
_BARE_WORD = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null|e[0-9]+)\Z)[a-z_][a-z0-9_./#-]*", re.I | re.ASCII)
# What YAML forbids or takes for a line break, what the reader tidies away, and a CI runner's `##[`.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\xa0\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]|(?<=#)#(?=\\w*\\[)"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_LINE = 100


def write_yaml(traces: Iterable[Trace], file: TextIO, comments: Iterable[str] = ()) -> None:
    """One document for each trace. `comments` go on top."""
    for comment in comments:
        for line in comment.splitlines() or [""]:
            file.write(f"# {_escaped(line)}".rstrip() + "\n")
    for number, trace in enumerate(traces):
        file.write("---\n" if number else "")
        for key, value in case_keys(trace).items():
            text = _YAML.value(value)
            if _has_rows(value, text):
                file.write(f"{key}:\n" + "".join(f"  - {_YAML.value(row)}\n" for row in value))
            else:
                file.write(f"{key}: {text}\n")
        file.write("streams:\n" if trace.streams else "streams: []\n")
        for stream, tasks in _task_lines(trace, _YAML):
            more = "".join(f"    {key}: {_YAML.value(value)}\n" for key, value in _stream_keys(stream).items())
            listed = "\n      - ".join(["", *tasks]) if tasks else " []"
            file.write(f"  - rank: {stream.rank}\n    stream: {stream.id}\n{more}    tasks:{listed}\n")


def write_json(traces: Iterable[Trace], file: TextIO) -> None:
    """One trace as an object, any other number as a list."""
    remaining = iter(traces)
    ahead = [trace for trace in (next(remaining, None), next(remaining, None)) if trace is not None]
    as_list = len(ahead) != 1
    file.write("[\n" if as_list else "")
    for number, trace in enumerate(chain(ahead, remaining)):
        file.write(",\n" if number else "")
        _write_json_case(trace, file)
    file.write("\n]\n" if as_list else "\n")


def _write_json_case(trace: Trace, file: TextIO) -> None:
    file.write("{\n")
    for key, value in case_keys(trace).items():
        text = _JSON.value(value)
        if _has_rows(value, text):
            text = "[\n    " + ",\n    ".join(map(_JSON.value, value)) + "\n  ]"
        file.write(f'  "{key}": {text},\n')
    file.write('  "streams": [')
    for number, (stream, tasks) in enumerate(_task_lines(trace, _JSON)):
        more = "".join(f'"{key}": {_JSON.value(value)}, ' for key, value in _stream_keys(stream).items())
        listed = "\n      " + ",\n      ".join(tasks) + "\n    " if tasks else ""
        comma = "," if number else ""
        file.write(f'{comma}\n    {{"rank": {stream.rank}, "stream": {stream.id}, {more}"tasks": [{listed}]}}')
    file.write("\n  ]\n}")


def yaml_value(value: object) -> str:
    """On one line."""
    return _YAML.value(value)


def _has_rows(value: object, text: str) -> bool:
    return len(text) > _LONGEST_LINE and isinstance(value, list | tuple) and not isinstance(value[0], int | str)


def case_keys(trace: Trace) -> dict[str, Any]:
    """Only the parameters that the collective takes."""
    params, name = trace.params, trace.params.collective

    def only_for(users: Iterable[str], value: object) -> object:
        return value if name is None or name in users else None

    topology = params.topology
    short_form_fits = topology is not None and topology.parse(str(topology)) == topology and "[" not in str(topology)
    uses_operator = name in (None, "custom", *REDUCING) or params.reduce != "sum"
    may_lack_tasks = params.incomplete is not None or trace.maybe_incomplete is not None
    keys = {
        "version": 1,
        "name": trace.name or None,
        "collective": name,
        "ranks": trace.ranks,
        "topology": topology and (str(topology) if short_form_fits else topology.as_lists()),
        "count": params.count,
        # With no type, counts are in bytes.
        "dtype": params.dtype or "uint8",
        "reduce": params.reduce if uses_operator else None,
        "root": only_for(ROOTED, params.root),
        **{key: only_for(WITH_COUNTS, getattr(params, key)) for key in ("counts", "displs")},
        **{
            key: only_for(WITH_SEND_COUNTS, getattr(params, key))
            for key in ("send_counts", "send_displs", "recv_displs")
        },
        "pairs": only_for(["sendrecv"], params.pairs),
        "in_place": params.in_place or None,
        "buffers": dict(params.buffers) or None,
        "outputs": only_for(["custom"], params.outputs and [output._asdict() for output in params.outputs]),
        "counters": params.counters or None,
        "inferred": trace.inferred or None,
        "confirmed": (trace.confirmed and bool(trace.inferred)) or None,
        "doubts": list(map(_row_keys, trace.doubts)) or None,
        "expect": params.expect or None,
        "allow": params.allow or None,
        "incomplete": params.incomplete,
        "order_complete": (trace.order_complete and may_lack_tasks) or None,
        "maybe_incomplete": trace.maybe_incomplete,
        "ambiguous_notifies": sorted(trace.ambiguous_notifies) or None,
        "isolated": trace.isolated or None,
        "fenced": (trace.fenced and _uses_rdma(trace)) or None,
        "runtime_buffers": sorted(trace.runtime_buffers) or None,
        "runtime_notifies": trace.runtime_notifies or None,
        "incidents": list(map(_row_keys, trace.incidents)) or None,
        "ccu": [die._asdict() for die in trace.ccu] or None,
        "needs": list(map(_row_keys, trace.needs)) or None,
        "turns": sorted(trace.turns) or None,
    }
    return {key: value for key, value in keys.items() if value is not None}


def _row_keys(row: Doubt | Incident | Need) -> dict[str, Any]:
    """The fields that do not have their default. A file calls a stack `source`."""
    keys = {key: value for key, value in row._asdict().items() if value != row._field_defaults.get(key)}
    if keys.pop("stack", None):
        keys["source"] = list(map(str, row.stack))
    return keys


def _uses_rdma(trace: Trace) -> bool:
    return any(task.link == "rdma" for stream in trace.streams for task in stream.tasks)


def _stream_keys(stream: Stream) -> dict[str, Any]:
    """Those that most streams do not need."""
    keys: dict[str, Any] = {"name": stream.name} if stream.name else {}
    if not stream.ordered:
        keys["ordered"] = False
    if stream.beside:
        keys["beside"] = True
    if stream.core:
        keys["core"] = stream.core
    return keys


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", _SURROGATE.sub("?", text))


def _quoted(text: str) -> str:
    """In a form that JSON and YAML share."""
    return f'"{text}"' if text.isalnum() else _escaped(json.dumps(text, ensure_ascii=False))


def _bare_or_quoted(text: str) -> str:
    return text if _BARE_WORD.fullmatch(text) else _quoted(text)


class _Syntax(NamedTuple):
    text: Callable[[str], str]
    quote: str  # around keys, and names that are known to be plain

    def value(self, value: Any) -> str:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.text(key)}: {self.value(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(self.value, value)) + "]"
        return str(value).lower()

    def task(self, task: Task) -> str:
        q, op = self.quote, task.op
        text = f"{{{q}op{q}: {q}{op}{q}"
        _, refused = keys_of(op)
        if task.peer is not None and "peer" not in refused:
            text += f", {q}peer{q}: {task.peer}"
        for key, (buffer, offset, size) in (("src", task.src), ("dst", task.dst)):
            if buffer:
                text += f", {q}{key}{q}: [{self.text(buffer)}, {offset}, {size}]"
        if "notify" not in refused:
            text += f", {q}notify{q}: {self.text(task.notify)}"
        for key, name in (("reduce", task.reduce), ("dtype", task.dtype)) if op in REDUCES else ():
            if name:
                text += f", {q}{key}{q}: {q}{name}{q}"
        if task.link != "sdma":
            text += f", {q}link{q}: {q}{task.link}{q}"
        if task.source:
            text += f", {q}source{q}: {_frames(task.source)}"
        return text + "}"


@lru_cache(maxsize=4096)
def _frames(stack: Stack) -> str:
    return "[" + ", ".join(_quoted(str(frame)) for frame in stack) + "]"


_YAML = _Syntax(_bare_or_quoted, "")
_JSON = _Syntax(_quoted, '"')


def _task_lines(trace: Trace, syntax: _Syntax) -> Iterator[tuple[Stream, list[str]]]:
    links = _links(trace.edges)
    # By identity, which is quicker than by value: equal tasks share one object.
    known: dict[int, str] = {}
    for stream in trace.streams:
        lines = []
        for task in stream.tasks:
            line = known.get(id(task))
            if line is None and task.peer is None and task.op in _REMOTE:
                line = syntax.task(replace(task, peer=stream.rank))
            elif line is None:
                line = known[id(task)] = syntax.task(task)
            lines.append(line)
        for position, keys in links.get((stream.rank, stream.id), {}).items():
            lines[position] = f"{lines[position][:-1]}, {syntax.value(keys)[1:]}"
        yield stream, lines


def _links(edges: Sequence[tuple[TaskId, TaskId]]) -> dict[tuple[int, int], dict[int, dict[str, Any]]]:
    """The `id` and `after` of each task that needs one, by stream and position."""
    links: dict[tuple[int, int], dict[int, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    names = [f"r{earlier.rank}s{earlier.stream}t{earlier.position}" for earlier, _ in edges]
    # All ids first, since the reader is quickest with `id` ahead of `after`.
    for (earlier, _), name in zip(edges, names, strict=True):
        links[earlier.rank, earlier.stream][earlier.position]["id"] = name
    for (_, later), name in zip(edges, names, strict=True):
        links[later.rank, later.stream][later.position].setdefault("after", []).append(name)
    return links
