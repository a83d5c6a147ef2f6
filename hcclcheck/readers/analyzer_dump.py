"""One dump of the analyzer's log as a trace. Lines that are lost or damaged make it incomplete, never wrong."""

import json
import re
from array import array
from dataclasses import dataclass, field

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_RANKS, MAX_TASKS, check_limit
from hcclcheck.model.params import Params
from hcclcheck.model.task import Op, Stream, Task
from hcclcheck.model.trace import NotifyKey, Trace, notify_key
from hcclcheck.model.wording import Wording
from hcclcheck.readers.analyzer_950 import name_local_notifies
from hcclcheck.readers.analyzer_outcome import Outcome
from hcclcheck.readers.analyzer_ranks import absent_peer, renumber_ranks
from hcclcheck.readers.analyzer_repeats import Repeats
from hcclcheck.readers.analyzer_tasks import TaskParser
from hcclcheck.readers.analyzer_text import DumpText

_HCCL_TASK = re.compile(r"rankIdx:([0-9]{1,20}), threadIdx:([0-9]{1,20}), ").search
_HCCL_STREAM = re.compile(r"threadIdx ?: ?([0-9]{1,20}), taskNum ?: ?([0-9]{1,20})").search
_HCOMM_TASK = re.compile(r"\[rankId:([0-9]{1,20}), queueId:([0-9]{1,20}), index:([0-9]{1,20})\] (?=[A-Z\[])").search
_HCOMM_STREAM = re.compile(r"stream/queue id is ([0-9]{1,20})").search
_RANK = re.compile(r"rank(?:Id is ?:|( id is)) ?([0-9]{1,20})[ \t]*$").search
_QUOTING = re.compile(r"\[(?:ERROR|WARNING)\]|\bnode\b|\btask is\b", re.IGNORECASE).findall
_TASK_TAIL = re.compile(r"\w\[(?:topicId|srcSlice|remoteRank|dataType)=").search
_KERNEL = re.compile(r"AivTask|CCU GRAPH").search
_NO_STREAM = "\n"
_RULE = "-" * 55


@dataclass
class Dump:
    line: int
    in_test: bool
    outcome: Outcome
    # The parser uses it up, so that text and tasks are not both held.
    text: DumpText = field(default_factory=DumpText)
    # Nothing shows that its end is there.
    open_ended: bool = False


def parse_dump(dump: Dump, name: str, file: str, given: Params) -> Trace:
    outcome = dump.outcome
    if outcome.parameters:
        given = _stated_parameters(dump, file).overridden_by(given)
    parser = _DumpParser()
    for line, text in dump.text.use_up():
        parser.feed(line, text)
    streams = list(parser.streams.values())
    parser.check_counts(may_end_early=dump.open_ended or not dump.in_test)
    damage, incomplete = parser.damage, parser.damage or parser.cut
    if dump.open_ended and not any(stream.tasks for stream in streams):
        incomplete = incomplete or "the dump breaks off before its first task; capture all of one test's output"
    if dump.open_ended and given.stated_ranks is None and not any(stream.rank for stream in streams):
        # The start of rank 0's tasks can look like the whole of a call on one rank.
        incomplete = incomplete or "the dump breaks off after rank 0; capture all of the output, or give --ranks"
    if not parser.hcomm and not incomplete:
        damage = incomplete = renumber_ranks(streams)
    if parser.tasks.is_950 and (unnamed := name_local_notifies(streams)):
        damage, incomplete = unnamed, incomplete or unnamed
    ranks = 1 + max(stream.rank for stream in streams)
    check_limit("ranks", ranks, MAX_RANKS)
    if (given.stated_ranks or ranks) < ranks:
        raise InputError(
            f"{name} has rank {ranks - 1}, but is said to have {given.stated_ranks} ranks", file, dump.line
        )
    trace = Trace(name, Params(incomplete=incomplete).overridden_by(given), streams, file, dump.line)
    trace.order_complete = not damage and given.incomplete is None
    if streams[0].rank:
        trace.maybe_incomplete = f"the dump starts at rank {streams[0].rank}, so its beginning may be cut off"
        trace.order_complete = False
    elif dump.open_ended and not _looks_whole(outcome, streams, parser.hcomm, given.stated_ranks):
        trace.maybe_incomplete = "the test has no closing line, so the log may be cut off; capture all of the output"
    elif (
        not dump.in_test
        and parser.tasks.highest_peer >= ranks
        and (peer := absent_peer(streams, given.stated_ranks)) is not None
    ):
        trace.maybe_incomplete = f"rank {peer} is awaited but not printed, so the log may be cut off"
    # Only the hccl dialect prints an id for a remote notify. It leaves no line for a fence.
    trace.wording = Wording(bare_local_notifies=True, bare_remote_notifies=not parser.hcomm)
    trace.fenced = not parser.hcomm
    trace.may_hide_reduces = trace.hides_idle_ranks = True
    trace.confirmed = outcome.confirms
    trace.doubts = outcome.doubts_after_dump()
    # A log that names a read-reduce, or that `gen` wrote, tells the two kinds apart.
    reducing = parser.tasks.remote_reduces
    trace.may_misprint_reads = not parser.hcomm and not outcome.parameters and reducing == {Op.WRITE_REDUCE}
    if parser.hcomm:
        trace.ambiguous_notifies = _ambiguous_notifies(streams, parser.tasks.vague)
    return trace


def _stated_parameters(dump: Dump, file: str) -> Params:
    from hcclcheck.readers.params_file import parse_params

    try:
        return parse_params(json.loads(dump.outcome.parameters))
    except (ValueError, TypeError, RecursionError) as error:
        cause = error.message if isinstance(error, InputError) else "they are no JSON object"
        raise InputError(f"the parameters ahead of this dump cannot be read: {cause}", file, dump.line) from None


def _looks_whole(outcome: Outcome, streams: list[Stream], is_hcomm: bool, stated_ranks: int | None) -> bool:
    """Whether a test with no closing line had printed all of its dump when it died."""
    # hcomm announces no counts, so only its checker's objection shows that the dump was over.
    if not outcome.spoke_last or (is_hcomm and not outcome.has_errors):
        return False
    last_rank = max(stream.rank for stream in streams)
    if last_rank + 1 < (stated_ranks or 0) or absent_peer(streams, stated_ranks) is not None:
        return False
    # A stream that is lost leaves the post that would start it.
    tasks = [task for stream in streams if stream.rank == last_rank for task in stream.tasks]
    local = [task for task in tasks if task.notify and task.peer is None]
    awaited = {task.notify for task in local if task.op is Op.WAIT}
    return bool(tasks) and all(task.notify in awaited for task in local)


@dataclass(slots=True)
class _Heading:
    """Of a stream in the hccl dialect."""

    stream: int
    tasks: int
    prefix_end: str  # what its task lines have after the rank


class _DumpParser:
    def __init__(self) -> None:
        self.tasks = TaskParser()
        self._repeats = Repeats(self.tasks.parse)
        self.streams: dict[tuple[int, int], Stream] = {}
        self.hcomm = False
        # The first sign that a task is lost or opaque, and that the text ends early.
        self.damage: str | None = None
        self.cut: str | None = None
        self._promised: list[tuple[Stream, int, int]] = []  # stream, taskNum, line
        # The ranks mostly have the same ones.
        self._headings: dict[str, _Heading] = {}
        self._rank = 0
        self._count = 0
        self._stream = Stream(0, -1)
        self._lines = array("Q")
        # How task lines of the current stream begin, in a clean log of the hccl dialect.
        self._prefix = _NO_STREAM
        # How many words of an error line stand before every line, as in a host's name.
        self._usual_quoting = 0

    def feed(self, first: int, text: str) -> None:
        lines = text.split("\n")
        last = lines.pop()
        parse, number = self._repeats.parse, first
        prefix, tasks, numbers = self._prefix, self._stream.tasks, self._lines
        try:
            for number, line in enumerate(lines, first):
                if (body := line.removeprefix(prefix)) != line and (task := parse(body)) is not None:
                    tasks.append(task)
                    numbers.append(number)
                elif line != _RULE:
                    self._other_line(number, line)
                    prefix, tasks, numbers = self._prefix, self._stream.tasks, self._lines
            number = first + len(lines)
            self._last_line(number, last)
            self._count += len(lines)
            check_limit("lines in one dump", self._count, 2 * MAX_TASKS)
        except InputError as error:
            raise InputError(error.message, line=number) from None
        self.tasks.forget_if_full()
        self._repeats.end_block()

    def check_counts(self, may_end_early: bool) -> None:
        """Notes the first stream whose tasks are not as many as its heading says."""
        short_end = None
        for stream, promised, line in self._promised:
            if len(stream.tasks) != promised:
                is_short = len(stream.tasks) < promised
                cause = "the log is cut off or has lost lines" if is_short else "lines were added"
                text = f"line {line} announces {promised} tasks, but {len(stream.tasks)} follow: {cause}"
                # A dump that only lacks its end has all the order of the tasks that are there.
                if may_end_early and is_short and stream is self._promised[-1][0]:
                    short_end = short_end or text
                else:
                    self._lose(text)
        self.cut = short_end or self.cut

    def _last_line(self, number: int, line: str) -> None:
        """A line without its end counts only if it is plainly whole."""
        before = self.damage
        if _HCCL_TASK(line) or _HCOMM_TASK(line) or _HCCL_STREAM(line):
            self._other_line(number, line)
            if self.damage is before:
                return
        elif not re.search(r"rankId|rank id|threadIdx|stream/queue", line):
            return
        self.damage, self.cut = before, f"the log is cut off in line {number}; capture all of the output"

    def _other_line(self, number: int, line: str) -> None:
        if heading := self._headings.get(line) or self._parse_heading(line):
            self._open(self._rank, heading.stream)
            self._promised.append((self._stream, heading.tasks, number))
            self._prefix = f"rankIdx:{self._rank}{heading.prefix_end}"
        elif match := _HCCL_TASK(line):
            if not self._is_quote(line, match.start()):
                self._add(number, int(match[1]), int(match[2]), line[match.end() :])
        elif match := _HCOMM_TASK(line):
            rank, stream, index = map(int, match.groups())
            there = len(self.streams[rank, stream].tasks) if (rank, stream) in self.streams else 0
            if index >= there and not self._is_quote(line, match.start()):
                if index > there:
                    self._lose(f"line {number} has index {index} where {there} is due: the log has lost lines")
                self._add(number, rank, stream, line[match.end() :])
        elif match := _HCOMM_STREAM(line):
            self._open(self._rank, int(match[1]))
        elif match := _RANK(line):
            self._rank = int(match[2])
            check_limit("ranks", self._rank + 1, MAX_RANKS)
            self._open(self._rank, 0)
            self._usual_quoting = len(_QUOTING(line))
            if match[1]:
                self.hcomm = True
                self.tasks.use_hcomm_dtypes()
        elif self.hcomm and (match := _TASK_TAIL(line)) and not self._is_quote(line, match.start()):
            # This dialect announces no counts, so nothing else shows that a stream's last task is lost.
            self._lose(f"the task in line {number} has lost its beginning: other output broke into it")

    def _parse_heading(self, line: str) -> _Heading | None:
        match = _HCCL_STREAM(line)
        if match is None:
            return None
        stream = int(match[1])
        heading = self._headings[line] = _Heading(stream, int(match[2]), f", threadIdx:{stream}, ")
        return heading

    def _is_quote(self, line: str, start: int) -> bool:
        return len(_QUOTING(line, 0, start)) > self._usual_quoting

    def _open(self, rank: int, stream: int) -> None:
        opened = self.streams.get((rank, stream))
        if opened is None:
            opened = self.streams[rank, stream] = Stream(rank, stream, [], array("Q"))
        assert isinstance(opened.lines, array)
        self._stream, self._lines, self._prefix = opened, opened.lines, _NO_STREAM

    def _add(self, number: int, rank: int, stream: int, text: str) -> None:
        opened = self.hcomm or (self._promised and self._promised[-1][0] is self._stream)
        if (rank, stream) != (self._stream.rank, self._stream.id) or not opened:
            self._lose(f"line {number} is not under the heading of its stream: the log has lost or mixed lines")
            self._rank = rank
            self._open(rank, stream)
        task = self._repeats.parse(text)
        if task is None and _KERNEL(text):
            self._lose(f"line {number} stands for a whole AIV or CCU kernel; for CCU, check HCCL-VM's TaskGraph file")
        elif task is None:
            self._lose(f"the task in line {number} cannot be read: it is cut short, or other output broke into it")
        elif self.hcomm and _HCOMM_TASK(text):
            self._lose(f"line {number} holds two tasks: the log has lost a line end")
        self._stream.tasks.append(task or Task(Op.NOP))
        self._lines.append(number)

    def _lose(self, why: str) -> None:
        self.damage = self.damage or why


def _ambiguous_notifies(streams: list[Stream], vague: set[tuple[Op, int, str]]) -> frozenset[NotifyKey]:
    """Those whose tag hides an index, and those that several streams use on both sides, as two links to a peer do."""
    users: dict[NotifyKey, set[tuple[Op, int]]] = {}
    ambiguous = set()
    for stream in streams:
        for task in set(stream.tasks):
            if task.peer is not None and task.notify:
                key = notify_key(task, stream.rank)
                users.setdefault(key, set()).add((task.op, stream.id))
                if (task.op, task.peer, task.notify) in vague:
                    ambiguous.add(key)
    for key, sides in users.items():
        if 1 < sum(op is Op.POST for op, _ in sides) < len(sides) - 1:
            ambiguous.add(key)
    return frozenset(ambiguous)
