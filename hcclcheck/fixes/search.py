"""Looks for a patch, one step at a time. A step is taken only after a copy of the trace with it has been checked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from hcclcheck.engine import Touch
from hcclcheck.fixes.budget import OutOfBudget
from hcclcheck.fixes.edits import Edit, Handshake, Relocation
from hcclcheck.fixes.lines import with_whole_lines
from hcclcheck.fixes.lone_moves import copy_first, match_operator, match_sizes, shorten
from hcclcheck.fixes.missing_moves import add_moves
from hcclcheck.fixes.move_changes import drops_data
from hcclcheck.fixes.ordering import add_handshake, fork_and_join, reorder, separate_notifies
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.signals import pair_signals
from hcclcheck.fixes.tidy import tidy
from hcclcheck.fixes.trial import Score, Trial
from hcclcheck.fixes.wrong_moves import change_moves
from hcclcheck.rules.races import Race

# A pass looks for one kind of mistake, and gives its likeliest proposals first.
Pass = Callable[[Trial], Iterator[Proposal]]

# What is wrong whatever the data is comes first.
_MENDING: tuple[Pass, ...] = (
    pair_signals,
    fork_and_join,
    match_operator,
    match_sizes,
    change_moves,
    copy_first,
    reorder,
    shorten,
    separate_notifies,
)
# These can make up for a mistake and leave it in place, so the others get the first try.
_ADDING: tuple[Pass, ...] = (add_moves, add_handshake)

_CLEAN = Score(hangs=0, wrong_data=0, errors=0)
_MOST_STEPS = 12
# In a round, each pass gives so many proposals. The first round that helps is the last of its step.
_PROPOSALS_OF_A_PASS = 6
_ROUNDS = 3


class Step(NamedTuple):
    """The proposal's edits name tasks as the editor does."""

    proposal: Proposal
    before: Trial
    after: Trial


class Search:
    def __init__(self, *, result_is_judged: bool) -> None:
        """`result_is_judged` says whether a check of the calls would notice lost data, if they do not hang."""
        self._result_is_judged = result_is_judged
        self._useless: set[frozenset[Edit]] = set()

    def steps(self, trial: Trial) -> list[Step]:
        """The steps to a trace that passes, or else to the least wrong one that was reached."""
        mended = self._descend(trial, _MENDING)
        if mended and mended[-1].after.score == _CLEAN:
            return mended
        added = self._descend(trial, _MENDING + _ADDING)
        return min(filter(None, (mended, added)), key=lambda steps: steps[-1].after.score, default=[])

    def _descend(self, trial: Trial, passes: Sequence[Pass]) -> list[Step]:
        steps: list[Step] = []
        with suppress(OutOfBudget):
            while trial.score != _CLEAN and len(steps) < _MOST_STEPS and (step := self._best_step(trial, passes)):
                steps.append(step)
                trial = step.after
        return steps

    def _best_step(self, trial: Trial, passes: Sequence[Pass]) -> Step | None:
        seen: set[frozenset[Edit]] = {frozenset()}
        sources = [self._allowed(trial, find(trial), seen) for find in passes]
        best: Step | None = None
        with suppress(OutOfBudget):
            for _ in range(_ROUNDS):
                for proposal in (proposal for source in sources for proposal in islice(source, _PROPOSALS_OF_A_PASS)):
                    all_edits = frozenset((*trial.edits, *proposal.edits))
                    if all_edits in self._useless:
                        continue
                    step = Step(proposal, trial, trial.with_more(proposal.edits))
                    if not _helps(step):
                        self._useless.add(all_edits)
                    elif (best is None or _rank(step) < _rank(best)) and _is_safe_twice(step):
                        best = step
                        if step.after.score == _CLEAN:
                            return best
                if best:
                    break
        return best

    def _allowed(self, trial: Trial, proposals: Iterator[Proposal], seen: set[frozenset[Edit]]) -> Iterator[Proposal]:
        """The proposals with their tasks named as the editor does, and without those in `seen`."""
        # Any fault goes away with its move, and only the result shows whether the move was needed.
        may_drop_data = self._result_is_judged and trial.facts.schedule.finished
        for proposal in proposals:
            trial.budget.spend(len(proposal.edits))
            if may_drop_data or not any(drops_data(trial.facts, edit) for edit in proposal.edits):
                edits = tidy(trial.editor, filter(None, map(trial.as_first_numbered, proposal.edits)))
                edits = with_whole_lines(trial.editor, edits)
                if frozenset(edits) not in seen:
                    seen.add(frozenset(edits))
                    yield proposal._replace(edits=edits)


def _helps(step: Step) -> bool:
    before, after = step.before, step.after
    if not after.adds_no_fault_to(before):
        return False
    if before.score.hangs or after.score == _CLEAN or step.proposal.mistake is not Mistake.ORDER:
        return after.score < before.score
    # Ordering two writes to one place only picks the loser.
    races = [error for error in before.errors if isinstance(error, Race)]
    if after.score.wrong_data and races and all(race.touches == {Touch.WRITE} for race in races):
        return False
    return any(before.problem(error) not in after.problems for error in before.errors)


def _is_safe_twice(step: Step) -> bool:
    """New order must not break the next call, even if only one was asked about."""
    before = step.before
    if len(before.calls) > 1 or before.facts.calls[0].isolated or before.score.hangs:
        return True
    if not any(isinstance(edit, Handshake | Relocation) for edit in step.proposal.edits):
        return True
    return step.after.twice.adds_no_fault_to(before.twice)


def _rank(step: Step) -> tuple[int, float, float]:
    """Less is better: the share of the wrong data and of the errors that is left, and then the size."""
    before, after = step.before.score, step.after.score
    still_wrong = after.wrong_data / max(1, before.wrong_data)
    return after.hangs, still_wrong + after.errors / max(1, before.errors), step.proposal.size
