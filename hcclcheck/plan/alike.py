"""Calls that are alike, such as the layers of a network."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby

from hcclcheck.plan.tree import CallTree, Marks


def shapes(tree: CallTree, labels: Sequence[Hashable]) -> list[int]:
    """A number for each call. Two calls share it if their subtrees have the same sizes and labels."""
    numbers: dict[Hashable, int] = {}
    shape = [0] * len(tree)
    for call in reversed(range(len(tree))):
        callees = tuple((tree.lead[callee], shape[callee]) for callee in tree.callees(call))
        key = labels[call], tree.checkpoint[call], tree.tail[call], callees
        shape[call] = numbers.setdefault(key, len(numbers))
    return shape


def mostly_alike(tree: CallTree) -> bool:
    return 2 * len(set(shapes(tree, tree.cost))) <= len(tree)


def runs(calls: Iterable[int], shape: Sequence[int]) -> list[list[int]]:
    """The calls, cut into runs of neighbours that have one shape."""
    return [list(run) for _, run in groupby(calls, shape.__getitem__)]


def grouped(tree: CallTree, marks: Marks) -> list[bool]:
    """The same plan, with neighbours that are alike trading marks so that equal marks stand together.

    The cost stays. The peak cannot rise, because the calls that need the most above what they leave go first.
    """
    shape = shapes(tree, list(zip(tree.names, tree.cost, strict=True)))
    result, stored = list(marks), tree.stored(marks)
    left = [tree.checkpoint[call] if marks[call] else stored[call] for call in range(len(tree))]
    peak = [0] * len(tree)
    for caller in reversed(range(len(tree))):
        height = 0
        for run in runs(tree.callees(caller), shape):
            ordered = sorted((left[call] - peak[call], result[call : tree.end[call]], call) for call in run)
            for place, (_, moved_marks, call) in zip(run, ordered, strict=True):
                result[place : tree.end[place]] = moved_marks
                height += tree.lead[place]
                peak[caller] = max(peak[caller], height + peak[call])
                height += left[call]
        peak[caller] = max(peak[caller], stored[caller])
    return result
