"""One case as the page's script takes it. Tasks go by their numbers in the graph."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from typing_extensions import assert_never

from hcclcheck.cases.checking import Checked, check_calls
from hcclcheck.cost.estimate import network_for, why_untimed
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.path import critical_legs
from hcclcheck.cost.timing import Timing
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.result import Witness
from hcclcheck.model.stack import Frame, Stack
from hcclcheck.model.task import Op, Task
from hcclcheck.model.trace import Trace
from hcclcheck.model.wording import THREAD_KINDS
from hcclcheck.reports.plain import printable
from hcclcheck.reports.text import outcome_text
from hcclcheck.rules.options import Options
from hcclcheck.view.buffer_data import buffer_data
from hcclcheck.view.diagnostic_data import diagnostic_data, stack_data
from hcclcheck.view.sources import Sources


def case_data(trace: Trace, options: Options, speeds: Speeds) -> dict[str, Any]:
    """Checks the trace. If its source files are there, its faults and fixes are told by their lines."""
    sources = Sources([trace])
    return checked_data(check_calls([sources.as_program(trace)], options), options, speeds, sources)


def checked_data(checked: Checked, options: Options, speeds: Speeds, sources: Sources | None = None) -> dict[str, Any]:
    """The page's data for one call, or consecutive calls, that were checked with these options."""
    result, facts = checked.result, checked.facts
    sources = sources or Sources(facts.calls)
    trace, words = facts.calls[0], facts.calls[0].wording
    tasks = list(map(Names(facts).witness, range(len(facts.graph.tasks))))
    steps = _steps(facts)
    buffers, strips = buffer_data(facts, sorted(facts.timeline, key=lambda move: steps[move.task]))
    return {
        "name": printable(result.name),
        "file": printable(trace.tasks_file or trace.file) if trace.file != "-" else "",
        "line": result.line if not trace.tasks_file else None,
        "status": result.status,
        "expect": result.expect,
        "ignored": sorted(options.ignored_in(facts.calls)),
        "calls": len(facts.calls),
        "about": result.description,
        "outcome": printable(outcome_text(result)),
        "ranks": result.ranks,
        "words": {
            "rank": words.rank,
            "stream": words.stream,
            "step": words.step,
            "chunk": words.chunk_size,
            "byName": words.streams_by_name,
            "threadKinds": THREAD_KINDS,
        },
        "diagnostics": diagnostic_data(checked, tasks, strips),
        "tasks": _tasks(facts, tasks, steps),
        "timing": _timing(facts, speeds),
        "buffers": buffers,
        "sources": sources.excerpts(result.diagnostics),
    }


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


def _tasks(facts: Facts, witnesses: Sequence[Witness], steps: list[int]) -> dict[str, Any]:
    graph, schedule = facts.graph, facts.schedule
    texts: dict[str, int] = {}
    stacks: dict[tuple[Stack, Frame | None], int] = {}
    return {
        "runs": [
            {
                "rank": run.stream.rank, "stream": run.stream.id, "call": run.call,
                "name": printable(facts.calls[0].wording.stream_name(run.stream)), "start": run.start, "end": run.end,
            }
            for run in graph.runs
        ],
        "kind": "".join(map(_kind, graph.tasks)),
        "text": [texts.setdefault(witness.action, len(texts)) for witness in witnesses],
        "texts": list(map(printable, texts)),
        "index": [witness.index for witness in witnesses],
        "line": [witness.line or 0 if witness.has_own_line else 0 for witness in witnesses],
        "stack": [stacks.setdefault((witness.stack, witness.focus), len(stacks)) for witness in witnesses],
        "stacks": [stack_data(stack, focus) for stack, focus in stacks],
        "step": steps,
        "stuck": [task for task in range(len(steps)) if not schedule.ran(task)],
        "arrows": [end for task in range(len(steps)) for cause in schedule.edges.into(task) for end in (cause, task)],
        "awaited": [end for pair in _awaited_posts(facts) for end in pair],
    }  # fmt: skip


def _awaited_posts(facts: Facts) -> Iterator[tuple[int, int]]:
    """(post, wait) for each wait that never finishes, with the post that it would take if all streams went on."""
    schedule, pairing = facts.schedule, facts.schedule.pairing
    waits: dict[int, list[int]] = defaultdict(list)  # by notify
    for task in range(len(facts.graph.tasks)):
        if pairing.is_wait(task) and not schedule.ran(task):
            waits[pairing.signal[task]].append(task)
    reached = set(schedule.stuck)
    for of_notify in waits.values():
        of_notify.sort(key=lambda wait: wait not in reached)
        posts = [post for post in pairing.posts_like(of_notify[0]) if pairing.wait_of[post] < 0]
        posts.sort(key=lambda post: not schedule.ran(post))
        yield from zip(posts, of_notify, strict=False)


def _kind(task: Task) -> str:
    """Reduce, transfer, copy, post, wait or nop, by its first letter."""
    match task.op:
        case Op.REDUCE | Op.READ_REDUCE | Op.WRITE_REDUCE:
            return "r"
        case Op.READ | Op.WRITE:
            return "t"
        case Op.COPY | Op.ZERO:
            return "c"
        case Op.POST | Op.WAIT | Op.NOP:
            return task.op[0]
    assert_never(task.op)


def _timing(facts: Facts, speeds: Speeds) -> dict[str, Any] | None:
    if not facts.graph.tasks or why_untimed(facts):
        return None
    network = network_for(facts.calls[0], speeds)
    timing = Timing(facts, network)
    legs = critical_legs(facts, network, timing)
    return {
        "start": list(map(_microseconds, timing.start)),
        "end": list(map(_microseconds, timing.end)),
        "total": _microseconds(timing.seconds),
        "path": [{"task": leg.number, "start": _microseconds(leg.start)} for leg in legs],
        "origin": printable(f"topology {network.topology}, speeds from {network.speeds.origin}"),
    }


def _microseconds(seconds: float) -> float:
    return round(seconds * 1e6, 4)
