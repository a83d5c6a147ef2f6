"""Builds many edits at once. Whatever breaks that build, or changes what it does with no edit on, is taken out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hcclcheck.source_fixes.edits import Edit
from hcclcheck.source_fixes.gate import Entry
from hcclcheck.source_fixes.switching import SwitchedText, switched_texts
from hcclcheck.source_fixes.syntax import Node
from hcclcheck.source_fixes.trials import MOST_STEPS, PER_SWITCH, Trials
from hcclcheck.subjects.workshop import Build, NotBuilt, Purpose

_MOST_ROUNDS = 6
# Each half of a broken batch is built by itself, down to this size.
_SMALLEST = 12


class Batch(NamedTuple):
    build: Build
    edits: Mapping[int, Edit]  # by the numbers that turn them on
    steps: int  # of the failing case, with no edit on


class Batches:
    def __init__(self, trials: Trials, probe: Entry, needs_checks: bool, most_work: int) -> None:
        self._trials, self._probe, self._most_work = trials, probe, most_work
        self._purpose = Purpose.SWITCHING_WITH_CHECKS if needs_checks else Purpose.SWITCHING
        self.unswitchable: list[Edit] = []  # each needs a build of its own

    def of(self, edits: Sequence[Edit]) -> Iterator[Batch]:
        """The first edits come in the first batch."""
        numbered = dict(enumerate(edits, 1))
        build = self._built(numbered)
        if build:
            most_steps = self._probe.most_steps if self._probe.is_cut_off else MOST_STEPS
            outcome, expected = self._trials.run(build, self._probe.case, 0, most_steps), self._probe.unedited
            if (outcome.status, outcome.errors, outcome.faults) == (expected.status, expected.errors, expected.faults):
                yield Batch(build, numbered, outcome.steps)
                return
        left = list(numbered.values())
        if self._trials.work > self._most_work:
            return
        if build and self._purpose is Purpose.SWITCHING:
            self._purpose = Purpose.SWITCHING_WITH_CHECKS
            yield from self.of(left)
        elif len(left) < _SMALLEST:
            self.unswitchable += left
        else:
            # By place, so that all switches at the spot that breaks fall into one half.
            by_place = sorted(left, key=lambda edit: (edit.site.file.path, edit.site.start))
            halves = [set(by_place[: len(left) // 2]), set(by_place[len(left) // 2 :])]
            for half in sorted(halves, key=lambda half: left[0] not in half):
                yield from self.of([edit for edit in left if edit in half])

    def _built(self, edits: dict[int, Edit]) -> Build | None:
        """Takes the edits that the compiler objects to out of `edits`."""
        for _ in range(_MOST_ROUNDS):
            if not edits or self._trials.work > self._most_work:
                break
            texts = {file.path: text for file, text in switched_texts(edits).items()}
            self._trials.work += PER_SWITCH * sum(len(edit.switches) for edit in edits.values())
            try:
                return self._trials.build(
                    {path: text.text.encode("latin-1") for path, text in texts.items()}, self._purpose
                )
            except NotBuilt as error:
                blamed = _blamed(error, texts, edits)
                if not blamed:
                    break
                for number in blamed:
                    del edits[number]
        return None


def _blamed(error: NotBuilt, texts: Mapping[str, SwitchedText], edits: Mapping[int, Edit]) -> set[int]:
    """For each complaint, the edit on one of its lines, or else all edits of the expression that it is in."""
    sure: set[int] = set()
    likely: set[int] = set()
    unknown: set[tuple[str, Node]] = set()
    for lines, unknown_name in error.complaints:
        places = [(texts[path], line) for path, line in lines if path in texts]
        likely.update(next((text.suspects[line] for text, line in places if text.suspects.get(line)), ()))
        for number in next((text.suspects[line] for text, line in places if line in text.own_lines), ()):
            sure.add(number)
            if unknown_name:
                unknown.add((unknown_name, edits[number].switches[-1].node.statement.parent))
    # An error away from any edit's own line often just follows from another.
    return sure.union(*(_naming(name, block, edits) for name, block in unknown)) or likely


def _naming(name: str, block: Node, edits: Mapping[int, Edit]) -> Iterator[int]:
    """The edits that bring this name into the block."""
    word = re.compile(rf"\b{name}\b")
    for number, edit in edits.items():
        if any(node.statement.parent is block and word.search(text) for _, node, text in edit.switches):
            yield number
