"""A guess for writes that race for one place: each belongs in a place that lacks its data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from hcclcheck.analysis.execution import Execution
from hcclcheck.explain.edits import Edit, Replacement


def separate_slots(execution: Execution, instances: Sequence[tuple[int, ...]]) -> list[Edit]:
    """The writes go to those places in the order of the ranks that their data comes from."""
    moves, spaces = execution.moves.by_task, execution.layout.spaces
    writers: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    for number in dict.fromkeys(number for pair in instances for number in pair):
        writers[moves[number][4:7]].append(number)
    # The starts of ranges, by space and size.
    wanted: dict[tuple[int, int], set[int]] = defaultdict(set)
    written: dict[tuple[int, int], set[int]] = defaultdict(set)
    for _, src, src_start, src_end, dst, start, end, _ in moves.values():
        wanted[src, src_end - src_start].add(src_start)
        written[dst, end - start].add(start)
    for _, _, required, space, start in execution.layout.required_ranges():
        wanted[space, required.size].add(start)
    edits: list[Edit] = []
    for (space, start, end), numbers in writers.items():
        slots = wanted[space, end - start] - (written[space, end - start] - {start})
        if len(slots) > len(numbers):
            slots.discard(start)
        if len(slots) != len(numbers):
            return []
        numbers.sort(key=lambda number: spaces[moves[number][1]].rank)
        for number, slot in zip(numbers, sorted(slots), strict=True):
            task = execution.graph.tasks[number]
            if (space, slot) == moves[number][1:3]:
                return []  # a copy onto itself is no write, which hides the race and mends nothing
            if slot != start and task.dst.offset + slot >= start:
                edits.append(
                    Replacement(number, replace(task, dst=task.dst._replace(offset=task.dst.offset + slot - start)))
                )
    return edits
