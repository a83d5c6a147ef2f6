"""Which frame of a task's call stack to point at."""

import re
from collections import Counter, defaultdict

from hcclcheck.engine import Facts
from hcclcheck.model.stack import Frame, Stack

# A function that issues tasks from more lines than this is a part of the algorithm.
_MOST_LINES_IN_HELPER = 2
# On a vector core one move takes a load and a store, and a helper often has a twin that reduces.
_MOST_LINES_IN_VECTOR_HELPER = 5
# A file that is named so serves all algorithms of a library, however many lines its functions have.
_WRAPPERS = re.compile(r"wrappers?\.\w+$")


class Foci:
    def __init__(self, facts: Facts) -> None:
        self._stacks_of_rank: dict[int, dict[int, Stack]] = defaultdict(dict)
        for run in facts.graph.runs:
            self._stacks_of_rank[run.stream.rank].update((id(task.source), task.source) for task in run.stream.tasks)
        stacks = {stack for known in self._stacks_of_rank.values() for stack in known.values() if stack}
        frames = {frame for stack in stacks for frame in stack}
        self._lines_in_function = Counter((frame.file, frame.function) for frame in frames)
        self._starts: dict[int, Counter[Stack]] = {}
        has_cores = any(run.stream.core == "vector" for run in facts.graph.runs)
        self._most_lines = _MOST_LINES_IN_VECTOR_HELPER if has_cores else _MOST_LINES_IN_HELPER
        files = Counter(stack[0].file for stack in stacks)
        self.main_file = max(sorted(files), key=files.__getitem__, default="")

    def of(self, stack: Stack, rank: int) -> Frame:
        """The innermost frame that is not in a mere wrapper, nor in a small helper that the rank calls from several
        places."""
        if rank not in self._starts:
            stacks = set(self._stacks_of_rank[rank].values())
            self._starts[rank] = Counter(known[:depth] for known in stacks for depth in range(1, len(known) + 1))
        telling = []
        for depth, frame in enumerate(stack, 1):
            if depth < len(stack) and _WRAPPERS.search(frame.file):
                continue
            lines = self._lines_in_function[frame.file, frame.function]
            tells = self._starts[rank][stack[:depth]] <= 1
            if lines > self._most_lines or (tells and lines > 1):
                return frame
            if tells:
                telling.append(frame)
        return telling[0] if telling else stack[-1]
