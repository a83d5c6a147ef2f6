"""A guess for writes that race for one place: each belongs in a place that lacks its data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from hcclcheck.engine import Facts
from hcclcheck.fixes.edits import Change, Edit


def separate_slots(facts: Facts, instances: Sequence[tuple[int, ...]]) -> list[Edit]:
    """The writes go to those places in the order of the ranks that their data comes from."""
    moves, spaces = facts.moves, facts.layout.spaces
    writers: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    for number in dict.fromkeys(number for pair in instances for number in pair):
        writers[moves[number].dst, moves[number].start, moves[number].end].append(number)
    # The starts of ranges, by space and size.
    wanted: dict[tuple[int, int], set[int]] = defaultdict(set)
    written: dict[tuple[int, int], set[int]] = defaultdict(set)
    for move in moves.values():
        wanted[move.src, move.src_size].add(move.src_start)
        written[move.dst, move.size].add(move.start)
    for _, _, required, space, start in facts.layout.required_ranges():
        wanted[space, required.size].add(start)
    edits: list[Edit] = []
    for (space, start, end), numbers in writers.items():
        slots = wanted[space, end - start] - (written[space, end - start] - {start})
        if len(slots) > len(numbers):
            slots.discard(start)
        if len(slots) != len(numbers):
            return []
        numbers.sort(key=lambda number: spaces[moves[number].src].rank)
        for number, slot in zip(numbers, sorted(slots), strict=True):
            task = facts.graph.tasks[number]
            if (space, slot) == (moves[number].src, moves[number].src_start):
                return []  # a copy onto itself is no write, which hides the race and mends nothing
            if slot != start and task.dst.offset + slot >= start:
                edits.append(
                    Change(number, replace(task, dst=task.dst._replace(offset=task.dst.offset + slot - start)))
                )
    return edits
