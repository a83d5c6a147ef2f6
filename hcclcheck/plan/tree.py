"""A call tree, and the memory that reversing it takes. All arithmetic is exact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

Cost = int | Fraction
# For each call, whether it is checkpointed.
Marks = Sequence[bool]


@dataclass
class CallTree:
    """Parallel lists, with calls numbered in the order in which they start. The root is 0.

    The `memory` of a call is the `lead` of each of its callees, then its own `tail`.
    """

    names: list[str] = field(default_factory=list)
    parent: list[int] = field(default_factory=list)
    lead: list[int] = field(default_factory=list)
    tail: list[int] = field(default_factory=list)
    checkpoint: list[int] = field(default_factory=list)
    cost: list[Cost] = field(default_factory=list)
    parameters: list[int] = field(default_factory=list)
    channels: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.names)

    def copy_last(self, first: int, leads: Sequence[int]) -> None:
        """While the tree is built: repeats the subtree of `first`, which ends the lists, once for each lead."""
        inner_parents, inner_leads = self.parent[first + 1 :], self.lead[first + 1 :]
        for lead in leads:
            shift = len(self.parent) - first
            self.parent += [self.parent[first], *(parent + shift for parent in inner_parents)]
            self.lead += [lead, *inner_leads]
        self.names += self.names[first:] * len(leads)
        for column in (self.tail, self.checkpoint, self.parameters, self.channels):
            column.extend(column[first:] * len(leads))

    def times(self, samples: int) -> "CallTree":
        """The tree of a device that holds so many samples."""
        columns = self.lead, self.tail, self.checkpoint
        lead, tail, checkpoint = ([size * samples for size in column] for column in columns)
        return replace(self, lead=lead, tail=tail, checkpoint=checkpoint)

    @cached_property
    def end(self) -> list[int]:
        """The calls below `call` are `range(call + 1, end[call])`."""
        end = list(range(1, len(self) + 1))
        for call in range(len(self) - 1, 0, -1):
            end[self.parent[call]] = max(end[self.parent[call]], end[call])
        return end

    @cached_property
    def returns(self) -> list[int]:
        """The calls in the order in which they return."""
        return sorted(range(len(self) - 1, -1, -1), key=self.end.__getitem__)

    def callees(self, call: int) -> Iterator[int]:
        callee = call + 1
        while callee < self.end[call]:
            yield callee
            callee = self.end[callee]

    def reversal(self) -> Iterator[tuple[int, bool]]:
        """The way back: (call, False) as a call's reversal starts, and (call, True) as it ends."""
        inside: list[int] = []
        for call in reversed(self.returns):
            while inside and inside[-1] != self.parent[call]:
                yield inside.pop(), True
            inside.append(call)
            yield call, False
        while inside:
            yield inside.pop(), True

    def stored(self, marks: Marks) -> list[int]:
        """What each call has stored after a forward run that stores."""
        stored, parent, lead, checkpoint = self.tail.copy(), self.parent, self.lead, self.checkpoint
        for call in range(len(self) - 1, 0, -1):
            stored[parent[call]] += lead[call] + (checkpoint[call] if marks[call] else stored[call])
        return stored

    def heights(self, marks: Marks, stored: Sequence[int] | None = None) -> list[int]:
        """The height of the stack just before each call is reversed. The peak is one of these."""
        stored = stored or self.stored(marks)
        parent, lead, checkpoint = self.parent, self.lead, self.checkpoint
        reached, heights = [0] * len(self), list(stored)
        for call in range(1, len(self)):
            caller = parent[call]
            reached[call] = base = reached[caller] + lead[call]
            reached[caller] = base + (checkpoint[call] if marks[call] else stored[call])
            heights[call] += base
        return heights

    def peak(self, marks: Marks) -> int:
        return max(self.heights(marks))

    def leanest(self) -> list[bool]:
        """The marks that make every height as low as it can be: a checkpoint wherever it is smaller than what it saves.

        A call's own mark changes no height inside it, only what it leaves to its caller.
        """
        stored, marks = self.tail.copy(), [False] * len(self)
        for call in range(len(self) - 1, 0, -1):
            marks[call] = self.checkpoint[call] < stored[call]
            stored[self.parent[call]] += self.lead[call] + min(self.checkpoint[call], stored[call])
        return marks

    def effects(self, marks: Marks) -> tuple[list[int], list[int]]:
        """For each call, were its mark alone turned over: the change in the peak, and in what it leaves stored.

        The change reaches the calls that return after it, as far as the nearest checkpointed call around it.
        """
        stored = self.stored(marks)
        heights = self.heights(marks, stored)
        parent, checkpoint, count = self.parent, self.checkpoint, len(self)
        around = [0] * count
        for call in range(1, count):
            around[call] = parent[call] if marks[parent[call]] else around[parent[call]]
        # The greatest height up to each call's return, and after it.
        before, after, peak = [0] * count, [0] * count, 0
        for call in self.returns:
            before[call] = peak = heights[call] if heights[call] > peak else peak
        peak_change, stored_change = [0] * count, [0] * count
        later, open_calls, reach = heights[0], [0], [heights[0]]
        for call in reversed(self.returns[:-1]):
            while open_calls[-1] != around[call]:
                open_calls.pop()
                reach.append(max(reach.pop(), reach.pop()))
            change = stored[call] - checkpoint[call] if marks[call] else checkpoint[call] - stored[call]
            stored_change[call] = change
            peak_change[call] = max(before[call], reach[-1] + change, after[around[call]]) - peak
            after[call], height = later, heights[call]
            if height > later:
                later = height
            if marks[call]:
                open_calls.append(call)
                reach.append(height)
            elif height > reach[-1]:
                reach[-1] = height
        return peak_change, stored_change
