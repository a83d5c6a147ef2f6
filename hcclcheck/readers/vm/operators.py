"""Cuts HCCL-VM's checker log into operators, without parsing their tasks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hcclcheck.base.limits import MAX_TASKS, check_limit
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.source import Source
from hcclcheck.readers.vm.nodes import DECIMAL

MAX_CHECKER_PROCESSES = 4096

Line = tuple[int, str]

_PROCESS = re.compile(r"\[PID:([0-9]+)\]")
_MARK = re.compile(
    r"(?P<queue>rankIdx:[0-9]|rankId is :|streamIdx :)"
    r"|(?P<listing>\[0x[0-9a-f]{1,16}\] \[Task)"
    r"|(?P<layout>\[Init MemLayout\])"
    r"|(?P<start>Start checking one op group)"
    r"|(?P<summary>Op summary,)"
    rf"|(?P<streams>nonEmptyStreamCount=(?P<stream_count>{DECIMAL}))"
    rf"|(?P<listed>Finished logging V3 SQE task queues(?:, rankNum=(?P<rank_count>{DECIMAL}))?)"
    r"|(?P<graph>(?:Graphviz DAG dumped|Dump V3 DAG dot file), path=)"
    rf"|(?P<error>\[ErrorCode: (?P<code>{DECIMAL})\])"
    r"|(?P<checked>\[CheckerV3 Finished\])"
    rf"|(?P<end>op\[{DECIMAL}\] Checker )"
    rf"|(?P<announcement>Loaded multi-operator data, syncIter={DECIMAL}, operatorCount=(?P<count>{DECIMAL}))"
    r"|(?P<run_end>\[CHECKER_RUN_SUMMARY\])"
)
_GRAPH = re.compile(rf"(.*?), nodeCount=({DECIMAL})")
_PATH_SEPARATOR = re.compile(r"[/\\]")


@dataclass
class Operator:
    """The lines about one operator, each from its first telling word on."""

    line: int
    summary: Line | None = None
    layout: list[Line] = field(default_factory=list)
    queues: list[Line] = field(default_factory=list)  # headings and tasks
    listing: list[Line] = field(default_factory=list)  # the insides of CCU kernels
    stream_count: int | None = None
    listed_ranks: int | None = None  # set by the task list's closing line
    error: tuple[int, int] | None = None  # HCCL-VM's first error: (line, code)
    checked: bool = False  # the new checker is done with it; any task list after that is the old checker's
    graph_name: str = ""
    graph_nodes: int | None = None
    graph_overwritten: bool = False
    # The log ends before it, though it says that the operator is to come.
    lost: bool = False


@dataclass
class _Process:
    """One checker among those that write to the log."""

    current: Operator | None = None
    opened_by_start: bool = False
    # The last one to name a graph file, and those after it. The next to name one may overwrite that file.
    held: list[Operator] = field(default_factory=list)
    operators_due: int = 0

    def open(self, line: int, *, by_start: bool) -> Iterator[Operator]:
        yield from self.close()
        self.current, self.opened_by_start = Operator(line), by_start

    def close(self) -> Iterator[Operator]:
        operator, self.current = self.current, None
        if operator is None:
            return
        if not (self.opened_by_start or operator.summary or any("[Task" in text for _, text in operator.queues)):
            return
        self.operators_due -= 1
        if operator.graph_name:
            if self.held:
                self.held[0].graph_overwritten = self.held[0].graph_name == operator.graph_name
            yield from self.release()
        if operator.graph_name or self.held:
            self.held.append(operator)
        else:
            yield operator

    def release(self) -> Iterator[Operator]:
        held, self.held = self.held, []
        yield from held


def operators(source: Source) -> Iterator[Operator]:
    processes: dict[str, _Process] = {}
    line, process_id, found, run_ended = 0, "", False, False
    for line, raw in source.lines():
        text = without_terminal_codes(raw)
        mark = _MARK.search(text)
        if mark is None:
            continue
        # Another process's unfinished line may stand before this one's prefix. With no prefix, a line goes on the last.
        prefix = _PROCESS.match(text, max(0, text.rfind("[PID:", 0, mark.start())))
        process_id = prefix[1] if prefix else process_id
        if process_id not in processes:
            check_limit("checker processes in the log", len(processes) + 1, MAX_CHECKER_PROCESSES)
            processes[process_id] = _Process()
        run_ended = mark.lastgroup == "run_end"
        for operator in _take(processes[process_id], mark, line, text):
            found = True
            yield operator
    for process in processes.values():
        for operator in (*process.close(), *process.release()):
            found = True
            yield operator
    if any(process.operators_due > 0 for process in processes.values()) or not (found or run_ended):
        yield Operator(line, lost=True)


def _take(process: _Process, mark: re.Match[str], line: int, text: str) -> Iterator[Operator]:
    kind, operator = mark.lastgroup, process.current
    if kind == "start":
        yield from process.open(line, by_start=True)
    elif kind in ("end", "run_end", "announcement"):
        yield from process.close()
        if kind == "announcement":
            process.operators_due = max(0, process.operators_due) + int(mark["count"])
        elif kind == "run_end":
            process.operators_due = 0
            yield from process.release()
    # A rotated log starts in the middle of an operator.
    elif (kind == "summary" and (operator is None or operator.summary or operator.queues)) or (
        kind == "queue" and operator is None
    ):
        yield from process.open(line, by_start=False)
    if process.current is not None and not process.current.checked:
        _note(process.current, mark, line, text)


def _note(operator: Operator, mark: re.Match[str], line: int, text: str) -> None:
    kind, told = mark.lastgroup, (line, text[mark.start() :])
    if kind == "graph":
        if graph := _GRAPH.match(text, mark.end()):
            operator.graph_name, operator.graph_nodes = _PATH_SEPARATOR.split(graph[1])[-1], int(graph[2])
    elif kind == "checked":
        operator.checked = True
    elif operator.listed_ranks is not None:
        return
    elif kind == "queue":
        operator.queues.append(told)
        check_limit("tasks", len(operator.queues), MAX_TASKS)
    elif kind == "listing":
        operator.listing.append(told)
        check_limit("tasks", len(operator.listing), MAX_TASKS)
    elif kind == "layout" and operator.summary is None:
        operator.layout.append(told)
    elif kind == "summary":
        operator.summary, operator.line = told, line
    elif kind == "streams":
        operator.stream_count = int(mark["stream_count"])
    elif kind == "listed" and mark["rank_count"]:
        operator.listed_ranks = int(mark["rank_count"])
    elif kind == "error" and operator.error is None and "[warning]" not in text:
        operator.error = line, int(mark["code"])
