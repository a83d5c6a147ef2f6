"""One case as the page's script takes it. Tasks go by their numbers in the graph."""

from typing import Any

from hcclcheck.checking import check_calls
from hcclcheck.cost.estimate import network_for, why_untimed
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.timing import Timing
from hcclcheck.diagnose.account import Account
from hcclcheck.diagnose.diagnostics import Described
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.result import Diagnostic
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import READS, REDUCES, WRITES, Op, Task
from hcclcheck.model.trace import Trace
from hcclcheck.reports.plain import printable
from hcclcheck.reports.text import outcome_text
from hcclcheck.rules.options import Options
from hcclcheck.view.buffer_data import buffer_data


def case_data(trace: Trace, options: Options, speeds: Speeds) -> dict[str, Any]:
    result, facts, described = check_calls([trace], options)
    words = trace.wording
    steps = _steps(facts)
    buffers, strips = buffer_data(facts, sorted(facts.timeline, key=lambda move: steps[move.task]))
    return {
        "name": printable(result.name),
        "file": printable(trace.tasks_file or trace.file) if trace.file != "-" else "",
        "status": result.status,
        "about": result.description,
        "outcome": printable(outcome_text(result)),
        "ranks": result.ranks,
        "words": {"rank": words.rank, "stream": words.stream, "step": words.step, "chunk": words.chunk_size},
        "diagnostics": [
            _diagnostic(diagnostic, it) | _bytes_at_fault(facts, it.account, strips)
            for diagnostic, it in zip(result.diagnostics, described, strict=True)
        ],
        "tasks": _tasks(facts, steps),
        "timing": _timing(facts, trace, speeds),
        "buffers": buffers,
    }


def _diagnostic(diagnostic: Diagnostic, described: Described) -> dict[str, Any]:
    lines = [("expected", diagnostic.expected), ("actual", diagnostic.actual)]
    lines += [*(("note", note) for note in diagnostic.notes), *(("help", edit) for edit in diagnostic.edits)]
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": printable(diagnostic.message),
        "witness": [[task, printable(remark)] for task, remark in described.account.witness],
        "others": sorted({task for finding in described.fault.findings[1:] for task in finding.tasks}),
        "lines": [[label, printable(text)] for label, text in lines if text],
    }


def _bytes_at_fault(facts: Facts, account: Account, strips: dict[int, int]) -> dict[str, Any]:
    if account.where is None:
        return {"strip": None}
    rank, piece = account.where
    call = facts.graph.call_of(account.witness[0].task) if account.witness else 0
    region = facts.layout.region(call, rank, piece.buffer)
    return {"strip": strips.get(region.space), "where": [region.base + piece.offset, region.base + piece.end]}


def _steps(facts: Facts) -> list[int]:
    """Each task's column: right of all that are before it, and of its stream's other tasks so far."""
    graph, schedule = facts.graph, facts.schedule
    steps = [0] * len(graph.tasks)
    rows = [graph.run_of(start).stream for start in graph.lane_starts]
    free: dict[tuple[int, int], int] = {}
    for task in (*schedule.order, *(task for task in range(len(steps)) if not schedule.ran(task))):
        stream = rows[graph.lane[task]]
        row = stream.rank, stream.id
        steps[task] = max(free.get(row, 0), *(steps[cause] + 1 for cause in schedule.edges.into(task)), 0)
        free[row] = steps[task] + 1
    return steps


def _tasks(facts: Facts, steps: list[int]) -> dict[str, Any]:
    graph, schedule = facts.graph, facts.schedule
    texts: dict[str, int] = {}
    stacks: dict[Stack, int] = {}
    witnesses = list(map(Names(facts).witness, range(len(graph.tasks))))
    return {
        "runs": [[run.stream.rank, run.stream.id, max(run.call, 0), run.start, run.end] for run in graph.runs],
        "kind": "".join(map(_kind, graph.tasks)),
        "text": [texts.setdefault(it.action, len(texts)) for it in witnesses],
        "texts": list(map(printable, texts)),
        "index": [it.index for it in witnesses],
        "line": [it.line or 0 for it in witnesses],
        "stack": [stacks.setdefault(it.stack, len(stacks)) for it in witnesses],
        "stacks": [[printable(str(frame)) for frame in stack] for stack in stacks],
        "step": steps,
        "stuck": [task for task in range(len(steps)) if not schedule.ran(task)],
        "arrows": [end for task in range(len(steps)) for cause in schedule.edges.into(task) for end in (cause, task)],
    }


def _kind(task: Task) -> str:
    """Reduce, transfer, copy, post, wait or nop, by its first letter."""
    if task.op is Op.ZERO:
        return "c"
    if task.op in REDUCES:
        return "r"
    return "t" if task.op in READS or task.op in WRITES else task.op[0]


def _timing(facts: Facts, trace: Trace, speeds: Speeds) -> dict[str, Any] | None:
    if why_untimed(facts):
        return None
    network = network_for(trace, speeds)
    timing = Timing(facts, network)
    start, end = ([round(at * 1e6, 4) for at in times] for times in (timing.start, timing.end))
    origin = printable(f"topology {network.topology}, speeds from {speeds.origin}")
    return {"start": start, "end": end, "path": timing.critical_path(), "origin": origin}
