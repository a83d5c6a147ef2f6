"""One case as the page's script takes it. Tasks go by their numbers in the graph."""

from typing import Any

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault
from hcclcheck.api import examine
from hcclcheck.cost.estimate import network_for, why_untimed
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.timing import Timing
from hcclcheck.model.options import Options
from hcclcheck.model.result import Diagnostic
from hcclcheck.model.task import READS, REDUCES, WRITES, Task
from hcclcheck.model.trace import Trace
from hcclcheck.reports.plain import printable
from hcclcheck.reports.text import outcome_text
from hcclcheck.view.buffer_data import buffer_data


def case_data(trace: Trace, options: Options, speeds: Speeds) -> dict[str, Any]:
    result, verdict = examine([trace], options)
    execution, words = verdict.execution, trace.wording
    steps = _steps(execution)
    buffers, strips = buffer_data(execution, sorted(execution.timeline, key=lambda move: steps[move[0]]))
    return {
        "name": printable(result.name),
        "file": printable(trace.tasks_file or trace.file) if trace.file != "-" else "",
        "status": result.status,
        "about": result.description,
        "outcome": printable(outcome_text(result)),
        "ranks": result.ranks,
        "words": {"rank": words.rank, "stream": words.stream, "step": words.step, "chunk": words.chunk_size},
        "diagnostics": [
            _diagnostic(diagnostic, fault) | _bytes_at_fault(execution, fault, strips)
            for diagnostic, fault in zip(result.diagnostics, verdict.faults, strict=True)
        ],
        "tasks": _tasks(execution, steps),
        "timing": _timing(execution, trace, speeds),
        "buffers": buffers,
    }


def _diagnostic(diagnostic: Diagnostic, fault: Fault) -> dict[str, Any]:
    lines = [("expected", diagnostic.expected), ("actual", diagnostic.actual)]
    lines += [*(("note", note) for note in diagnostic.notes), *(("help", edit) for edit in diagnostic.edits)]
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": printable(diagnostic.message),
        "witness": [[task, printable(remark)] for task, remark in fault.witness],
        "others": sorted({task for tasks in fault.instances[1:] for task in tasks}),
        "lines": [[label, printable(text)] for label, text in lines if text],
    }


def _bytes_at_fault(execution: Execution, fault: Fault, strips: dict[int, int]) -> dict[str, Any]:
    if fault.where is None or fault.rank is None:
        return {"strip": None}
    buffer, offset, size = fault.where
    call = max(0, execution.graph.run_of(fault.witness[0][0]).call) if fault.witness else 0
    space, base, _ = execution.layout.region(call, fault.rank, buffer)
    return {"strip": strips.get(space), "where": [base + offset, base + offset + size]}


def _steps(execution: Execution) -> list[int]:
    """Each task's column: right of all that are before it, and of its stream's other tasks so far."""
    graph, schedule = execution.graph, execution.schedule
    steps = [0] * len(graph.tasks)
    rows = [graph.run_of(start).stream for start in graph.lane_starts]
    free: dict[tuple[int, int], int] = {}
    for task in (*schedule.order, *(task for task in range(len(steps)) if not schedule.ran(task))):
        stream = rows[graph.lane[task]]
        row = stream.rank, stream.id
        steps[task] = max(free.get(row, 0), *(steps[cause] + 1 for cause in schedule.causes(task)), 0)
        free[row] = steps[task] + 1
    return steps


def _tasks(execution: Execution, steps: list[int]) -> dict[str, Any]:
    graph, schedule = execution.graph, execution.schedule
    texts: dict[str, int] = {}
    witnesses = list(map(graph.witness, range(len(graph.tasks))))
    return {
        "runs": [[run.stream.rank, run.stream.id, max(run.call, 0), run.start, run.end] for run in graph.runs],
        "kind": "".join(map(_kind, graph.tasks)),
        "text": [texts.setdefault(it.action, len(texts)) for it in witnesses],
        "texts": list(map(printable, texts)),
        "index": [it.index for it in witnesses],
        "line": [it.line or 0 for it in witnesses],
        "step": steps,
        "stuck": [task for task in range(len(steps)) if not schedule.ran(task)],
        "arrows": [end for task in range(len(steps)) for cause in schedule.causes(task) for end in (cause, task)],
    }


def _kind(task: Task) -> str:
    """Reduce, transfer, copy, post, wait or nop, by its first letter."""
    if task.op in REDUCES:
        return "r"
    return "t" if task.op in READS or task.op in WRITES else task.op[0]


def _timing(execution: Execution, trace: Trace, speeds: Speeds) -> dict[str, Any] | None:
    if why_untimed(execution):
        return None
    network = network_for(trace, speeds)
    timing = Timing(execution, network)
    start, end = ([round(at * 1e6, 4) for at in times] for times in (timing.start, timing.end))
    origin = printable(f"topology {network.topology}, speeds from {speeds.origin}")
    return {"start": start, "end": end, "path": timing.critical_path(), "origin": origin}
