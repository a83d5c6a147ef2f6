"""What `show` prints of a case: its tasks, its blocks or its addresses, each as text and as JSON."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from typing_extensions import assert_never

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts, Run
from hcclcheck.model.task import Op
from hcclcheck.model.trace import Trace
from hcclcheck.queries.addresses import Located, MappedBuffer
from hcclcheck.queries.contents import Block
from hcclcheck.reports.json_report import stack_key, task_object
from hcclcheck.reports.task_text import gutter, labelled, remark, stack_lines, task_lines
from hcclcheck.reports.terminal import Lines


def _style(op: Op) -> str:
    match op:
        case Op.POST:
            return "cyan"
        case Op.WAIT:
            return "yellow"
        case Op.NOP:
            return "dim"
        case Op.COPY | Op.REDUCE | Op.READ | Op.READ_REDUCE | Op.WRITE | Op.WRITE_REDUCE | Op.ZERO:
            return ""
    assert_never(op)


def tasks_text(facts: Facts, runs: Sequence[Run]) -> Lines:
    graph, schedule, names, words = facts.graph, facts.schedule, Names(facts), facts.calls[0].wording
    width = len(str(max((max(run.stream.lines, default=0) for run in runs), default=0) or ""))
    for run in runs:
        start, end, stream = run.start, run.end, run.stream
        unordered = "" if stream.ordered else ", ordered by edges alone"
        yield [(names.stream(start), "bold"), (f"  ({plural(end - start, 'task')}{unordered})", "dim")]
        digits = len(str(max(stream.steps, default=end - start - 1)))
        for task in range(start, end):
            earlier = schedule.edges.into(task) if stream.ordered else schedule.predecessors(task)
            witness, links = names.witness(task), [names.witness(cause).place for cause in earlier]
            said = f"after {', '.join(links)}" if links else ""
            if task == schedule.cursors[graph.lane[task]]:
                said = "never finishes"
            elif schedule.pairing.signal[task] > 0 and schedule.ran(task) and schedule.pairing.wait_of[task] < 0:
                said = f"no {words.wait} takes it"
            action = witness.action, _style(graph.tasks[task].op)
            yield [gutter(witness.line, width), f"{words.step}{witness.index:<{digits}}  ", action, *remark(said)]
            yield from stack_lines(witness.stack, width, full=True)


def tasks_json(facts: Facts, runs: Sequence[Run]) -> dict[str, Any]:
    graph, names = facts.graph, Names(facts)

    def described(task: int) -> dict[str, Any]:
        witness, op = names.witness(task), graph.tasks[task].op.value
        keys = {"index": witness.index, "line": witness.line, "op": op, "text": witness.action}
        return keys | stack_key(witness.stack)

    streams = [
        {"rank": run.stream.rank, "stream": run.stream.id, "tasks": list(map(described, range(run.start, run.end)))}
        for run in runs
    ]
    return {"streams": streams}


def blocks_text(trace: Trace, blocks: Sequence[Block]) -> Lines:
    words = trace.wording
    for rank, of_rank in groupby(blocks, key=lambda block: block.rank):
        rows = [(words.span(block.buffer, block.offset, block.size), block.text) for block in of_rank]
        width = max(len(span) for span, _ in rows)
        yield [(words.one_rank(rank), "bold")]
        for span, text in rows:
            yield [f"  {span:{width}}  ", (text, "green")]
    yield [("All other bytes are undefined." if blocks else "No byte is defined.", "dim")]


def blocks_json(trace: Trace, blocks: Sequence[Block]) -> dict[str, Any]:
    def described(block: Block) -> dict[str, Any]:
        sources = block.sources
        operator = (trace.params.reduce or "sum") if len(sources) > 1 else None
        place = {"rank": block.rank, "buffer": block.buffer, "offset": block.offset, "size": block.size}
        return {**place, "reduce": operator, "sources": sources}

    return {"blocks": list(map(described, blocks))}


def memory_text(trace: Trace, buffers: Sequence[MappedBuffer]) -> Lines:
    rows = [
        (
            f"{trace.wording.one_rank(home.rank)} {trace.wording.buffers.get(home.buffer, home.buffer)}",
            "no address" if home.address is None else f"[{home.address:#x},{home.address + home.size:#x})",
            byte_size(home.size),
        )
        for home in buffers
    ]
    names, spans, sizes = (max(map(len, column)) for column in zip(*rows, strict=True))
    for (name, span, size), home in zip(rows, buffers, strict=True):
        yield [f"  {name:{names}}  {span:{spans}}  {size:>{sizes}}", *remark(home.remark)]


def memory_json(buffers: Sequence[MappedBuffer]) -> dict[str, Any]:
    rows = [{"rank": home.rank, "buffer": home.buffer, "address": home.address, "size": home.size} for home in buffers]
    return {"memory": rows}


def address_text(trace: Trace, address: int, located: Sequence[Located]) -> Lines:
    for home, offset, tasks in located:
        name = f"{trace.wording.one_rank(home.rank)} {home.buffer}"
        yield [f"{address:#x} is ", (f"{name} + {offset:#x}", "bold"), f" (byte {offset})"]
        yield from task_lines(tasks)
        if offset >= home.size:
            yield labelled("note: ", f"that is past the end of {trace.wording.span(home.buffer, 0, home.size)}")
        elif not tasks:
            yield labelled("note: ", "no task touches that byte")


def address_json(address: int, located: Sequence[Located]) -> dict[str, Any]:
    places = [
        {"rank": home.rank, "buffer": home.buffer, "offset": offset, "in_bounds": offset < home.size}
        | {"tasks": list(map(task_object, tasks))}
        for home, offset, tasks in located
    ]
    return {"address": address, **places[0], "also": places[1:]}
