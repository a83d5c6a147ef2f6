"""Work that can happen outside the call: streams that are not forked and joined, and buffers touched from afar."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Findings
from hcclcheck.analysis.graph import Run


class _Visit(NamedTuple):
    task: int
    space: int
    start: int
    end: int
    writes: bool


def check_stream_shapes(execution: Execution, findings: Findings) -> None:
    graph, signals, moves = execution.graph, execution.schedule.signal, execution.moves.by_task
    tasks, words = graph.tasks, graph.wording
    for first, end, _, stream in graph.runs:
        if not stream.id:
            continue
        while first < end and not signals[first] and first not in moves:
            first += 1
        if first == end:
            continue
        last = end - 1
        while not signals[last] and last not in moves:
            last -= 1
        local = (None, stream.rank)
        opens = signals[first] < 0 and tasks[first].peer in local
        if not opens and (fault := findings.add("stream-shape", "opens", [stream.rank], (first,))):
            fault.message = f"{graph.stream_name(first)} does not open with a local {words.wait}"
            fault.witness = [(first, "its first task")]
            fault.notes.append("nothing holds it back until the main stream starts it")
            fault.curable = not graph.traces[0].order_complete
        closes = signals[last] > 0 and tasks[last].peer in local
        if not closes and (fault := findings.add("stream-shape", "closes", [stream.rank], (last,))):
            fault.message = f"{graph.stream_name(last)} does not close with a local {words.post}"
            fault.witness = [(last, "its last task")]
            fault.notes.append("nothing tells the main stream that it has finished")


def check_outside_call(execution: Execution, findings: Findings) -> None:
    graph, spaces = execution.graph, execution.layout.spaces
    visits = list(_doubtful_visits(execution))
    if not visits:
        return
    early, late = _outside(execution, visits, forward=True), _outside(execution, visits, forward=False)
    lost: dict[int, _Visit] = {}
    for visit in visits:
        if visit not in early and visit not in late:
            continue
        owner, buffer, _ = spaces[visit.space]
        local, harmful = graph.rank_of(visit.task) == owner, visit.writes and visit in late
        if harmful:
            lost.setdefault(graph.run_of(visit.task).start, visit)
        cause = (local, graph.site(visit.task))
        if fault := findings.add("outside-call", cause, [owner], (visit.task,), "error" if harmful else "warning"):
            name, span = graph.wording.one_rank(owner), execution.span(*visit[1:4])
            did = "written" if visit.writes else "read"
            fault.where = (buffer, visit.start, visit.end - visit.start)
            if visit in late:
                fault.message = f"{name} can return from the call before its {span} has been {did}"
                fault.notes.append(f"the main stream of {name} waits for nothing that comes after this task")
            if visit in early:
                fault.message = fault.message or f"{name} {span} can be {did} before {name} has entered the call"
                fault.notes.append(f"this task waits for nothing that the main stream of {name} does")
    for fault in findings:
        if fault.code in ("stream-shape", "unconsumed-post"):
            task = fault.instances[0][0]
            run = graph.run_of(task)
            if task == run.end - 1 and (unjoined := lost.get(run.start)):
                output = execution.owned_span(*unjoined[1:4])
                fault.notes.append(f"the call can return without {output}, which {graph.cite(unjoined.task)} writes")


def _doubtful_visits(execution: Execution) -> Iterator[_Visit]:
    """Accesses to inputs and outputs, apart from those that are plainly inside the call."""
    graph, schedule, spaces = execution.graph, execution.schedule, execution.layout.spaces
    run, enclosed = None, False
    for task, src, src_start, src_end, dst, start, end, _ in execution.moves.visitors:
        if not schedule.finished and not schedule.ran(task):
            continue
        if run is None or task >= run.end:
            run = graph.run_of(task)
            enclosed = run.stream.id == 0 or _forked_and_joined_by_main(execution, run)
        for space, first, last, writes in ((dst, start, end, True), (src, src_start, src_end, False)):
            owner, _, call = spaces[space]
            exists = call is not None and first < last and owner < graph.call_ranks[call]
            if exists and not (enclosed and owner == run.stream.rank):
                yield _Visit(task, space, first, last, writes)


def _forked_and_joined_by_main(execution: Execution, run: Run) -> bool:
    main = execution.graph.find_run(run.stream.rank, 0, run.call)
    signals, partner = execution.schedule.signal, execution.schedule.partner
    return (
        main is not None
        and run.stream.ordered
        and signals[run.start] < 0 < signals[run.end - 1]
        and main.start <= partner[run.start] < main.end
        and main.start <= partner[run.end - 1] < main.end
    )


def _outside(execution: Execution, visits: list[_Visit], forward: bool) -> set[_Visit]:
    """Forward, the visits that are after no task of their owner's main stream; else those that are before none."""
    graph, schedule, spaces = execution.graph, execution.schedule, execution.layout.spaces
    bits: dict[tuple[int, int], int] = {}
    probes: dict[int, list[tuple[_Visit, int]]] = {}
    for visit in visits:
        owner, _, call = spaces[visit.space]
        probes.setdefault(visit.task, []).append((visit, bits.setdefault((owner, call or 0), len(bits))))
    seeds, stuck = {}, set()
    for (owner, call), bit in bits.items():
        if main := graph.find_run(owner, 0, call):
            tasks = range(main.start, main.end)
            ends = [tasks[0 if forward else -1]] if main.stream.ordered else tasks
            seeds.update(dict.fromkeys(ends, 1 << bit))
            # A call that never ends has nothing after its end.
            if not forward and not all(map(schedule.ran, ends)):
                stuck.add(bit)
    reached = execution.order.flow(schedule.order if forward else schedule.order[::-1], seeds, probes, forward)
    return {
        visit for task, known in reached for visit, bit in probes[task] if not known >> bit & 1 and bit not in stuck
    }
