"""All order between lanes, whether a notify or the trace itself gave it."""

from collections.abc import Iterable, Sequence

NONE = -1


class Edges:
    """Most tasks have one edge in and one out at most. So lists hold those, and dictionaries the rest."""

    def __init__(self, source: list[int], target: list[int], latest_source: list[int]) -> None:
        # For each task, the far end of an edge into it and of an edge out of it, or NONE if there is no such edge.
        self.source = source
        self.target = target
        self.more_sources: dict[int, list[int]] = {}
        self.more_targets: dict[int, list[int]] = {}
        # For each task that ran, the far end of the latest edge into its lane so far. Most order questions end there.
        self.latest_source = latest_source

    def with_more(self, pairs: Iterable[tuple[int, int]]) -> "Edges":
        """A copy that also has these edges, each (earlier, later)."""
        edges = Edges(list(self.source), list(self.target), self.latest_source)
        source, target = edges.source, edges.target
        for earlier, later in pairs:
            if source[later] == NONE:
                source[later] = earlier
            else:
                edges.more_sources.setdefault(later, []).append(earlier)
            if target[earlier] == NONE:
                target[earlier] = later
            else:
                edges.more_targets.setdefault(earlier, []).append(later)
        return edges

    def into(self, task: int) -> Sequence[int]:
        """The tasks directly before this one, apart from the one ahead of it in its lane."""
        first = self.source[task]
        if task in self.more_sources:
            return first, *self.more_sources[task]
        return () if first == NONE else (first,)

    def out_of(self, task: int) -> Sequence[int]:
        """The tasks directly after this one, apart from the next in its lane."""
        first = self.target[task]
        if task in self.more_targets:
            return first, *self.more_targets[task]
        return () if first == NONE else (first,)
