"""The answers of `why` and `order`, each as text and as JSON."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from hcclcheck.queries.ordering import Ordering
from hcclcheck.queries.provenance import Node, Provenance
from hcclcheck.reports.json_report import task_object
from hcclcheck.reports.task_text import GUTTER, gutter, labelled, remark, stack_lines, task_lines
from hcclcheck.reports.terminal import Lines

_MOST_TREE_LINES = 60
_MOST_INDENT = 24


def ordering_text(ordering: Ordering, full: bool) -> Lines:
    first, second = ordering.first.place, ordering.second.place
    if ordering.order == "concurrent":
        yield [f"{first} and {second} are ", ("concurrent", "bold yellow"), ": either can run first"]
        yield from task_lines([ordering.first, ordering.second])
    else:
        yield [f"{first} is ", (ordering.order, "bold green"), f" {second}"]
        yield from task_lines(ordering.chain, full=full)
    yield from (labelled("note: ", note) for note in ordering.notes)


def ordering_json(ordering: Ordering) -> dict[str, Any]:
    return {"order": ordering.order, "chain": list(map(task_object, ordering.chain)), "notes": ordering.notes}


def provenance_text(story: Provenance, full: bool) -> Lines:
    holds = " is " if story.actual == "undefined" else " holds "
    yield [
        (story.text, "bold"),
        holds,
        (story.actual, "red" if story.expected not in (None, story.actual) else "green"),
    ]
    if story.expected == story.actual:
        yield labelled("note: ", "that is the required result")
    elif story.expected is not None:
        yield labelled("expected: ", story.expected, style="green")
    yield from (labelled("note: ", note) for note in story.notes)
    if not story.writes:
        yield labelled("note: ", "no task has written these bytes")
        return
    yield []
    yield [("Where it comes from, the last move first:", "bold")]
    yield [("  --> ", GUTTER), story.writes[-1].task.file]
    rows = _tree_lines(story.nodes)
    yield from islice(rows, None if full else _MOST_TREE_LINES)
    if left_out := sum(1 for _ in rows):
        yield [f"  ... {left_out} more lines; -v shows them"]
    if any(write.overwrites for write in story.writes):
        yield []
        yield [("What overwrote what, the first write first:", "bold")]
        told = [
            replace(task, remark=(f"overwrites {old.place} with " if old else "leaves ") + result)
            for task, result, old in story.writes
        ]
        yield from task_lines(told, full=full)


def _tree_lines(nodes: Sequence[Node]) -> Lines:
    """A copy's source stands straight below it. Only a reduce branches, and its longer side comes last."""
    width = max(len(str((node.task and node.task.line) or "")) for node in nodes)
    weights = [0] * len(nodes)
    for number in reversed(range(len(nodes))):
        weights[number] = min(len(nodes), 1 + sum(weights[part] for part in nodes[number].parts))
    seen: set[int] = set()
    pending = [(0, "", "")]
    while pending:
        number, lead, indent = pending.pop()
        node, task = nodes[number], nodes[number].task
        if task is None:
            leaf = (node.text, "green") if node.source or node.is_zeros else (f"{node.text}, which is undefined", "red")
            yield [gutter(None, width), lead, leaf]
            continue
        again = number in seen
        seen.add(number)
        yield [gutter(task.line, width), f"{lead}{task.place}  {task.action}", *remark("as above" if again else "")]
        yield from () if again else stack_lines(task.stack, width, full=False)
        parts = [] if again else sorted(node.parts, key=weights.__getitem__)
        if len(parts) == 2:
            pending.append((parts[1], f"{indent}`- ", f"{indent}   " if len(indent) < _MOST_INDENT else indent))
            pending.append((parts[0], f"{indent}|- ", f"{indent}|  "))
        elif parts:
            pending.append((parts[0], indent, indent))


def provenance_json(story: Provenance) -> dict[str, Any]:
    return {
        "rank": story.rank,
        "buffer": story.buffer,
        "offset": story.offset,
        "size": story.size,
        "actual": story.actual,
        "expected": story.expected,
        "nodes": [
            {
                "rank": node.rank,
                "buffer": node.buffer,
                "offset": node.offset,
                "task": node.task and task_object(node.task),
                "source": node.source,
                "parts": node.parts,
            }
            for node in story.nodes
        ],
        "writes": [
            {"task": task_object(task), "result": result, "overwrites": old and task_object(old)}
            for task, result, old in story.writes
        ],
        "notes": story.notes,
    }
