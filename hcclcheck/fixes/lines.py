"""Edits as the author of a program can make them: to a line of source, and so to all the tasks that it issues."""

from collections.abc import Sequence

from hcclcheck.engine import Facts
from hcclcheck.fixes.edits import Edit, Editor, Gap, Relocation
from hcclcheck.model.stack import Stack


def is_in_program(facts: Facts, task: int) -> bool:
    """Whether the task has a line of source, and none in a trace file."""
    return bool(facts.graph.tasks[task].source) and not facts.graph.run_of(task).stream.lines


def parting(one: Stack, other: Stack) -> Stack:
    """`one` from its line in the innermost function that both come from, outward. Empty if it is the same line."""
    for depth, (mine, theirs) in enumerate(zip(reversed(one), reversed(other), strict=False), 1):
        if mine != theirs:
            return one[-depth:]
    return ()


def with_whole_lines(editor: Editor, edits: Sequence[Edit]) -> list[Edit]:
    """A line that moves takes all its tasks along. Moving only some can fix a trace that the program cannot give."""
    graph = editor.facts.graph
    moves = {
        edit.task: edit for edit in edits if isinstance(edit, Relocation) and is_in_program(editor.facts, edit.task)
    }
    examples = {graph.tasks[task].source: move for task, move in moves.items()}
    more: list[Edit] = []
    for run in (run for run in graph.runs if examples and 0 <= run.call < len(editor.traces)):
        for task in range(run.start, run.end):
            example = examples.get(graph.tasks[task].source)
            if example is None or task in moves:
                continue
            is_back = example.gap.task < example.task
            onward = range(task - 1, run.start - 1, -1) if is_back else range(task + 1, run.end)
            if gap := _like(editor.facts, example, onward, passes=is_back != example.gap.after):
                more.append(Relocation(task, gap))
    return [*edits, *more]


def _like(facts: Facts, example: Relocation, onward: range, passes: bool) -> Gap | None:
    """The gap at the example's line, among these tasks. With `passes`, it lies beyond all tasks of that line."""
    tasks = facts.graph.tasks
    line = parting(tasks[example.gap.task].source, tasks[example.task].source)
    gap = None
    for task in onward if line else ():
        if tasks[task].source[-len(line) :] == line:
            gap = Gap(task, example.gap.after)
        elif gap:
            break
        if gap and not passes:
            break
    return gap
