"""Looks for a patch, one step at a time. A step is taken only after a copy of the trace with it has been checked."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hcclcheck.diagnose.folding import fold
from hcclcheck.engine import Touch
from hcclcheck.fixes.budget import Budget, OutOfBudget
from hcclcheck.fixes.data_edits import DataProposer
from hcclcheck.fixes.edits import Edit, Editor, Handshake, Relocation
from hcclcheck.fixes.lines import with_whole_lines
from hcclcheck.fixes.move_changes import drops_data
from hcclcheck.fixes.order_edits import OrderProposer
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.signal_edits import SignalProposer
from hcclcheck.fixes.slice_edits import operand_proposals, slice_proposals
from hcclcheck.fixes.tidy import tidy
from hcclcheck.fixes.trial import Score, Trial
from hcclcheck.rules.codes import PLACE_IN_REPORT
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.options import Options
from hcclcheck.rules.races import Race

_CLEAN = Score(0, 0, 0)
_MOST_STEPS = 24
_MOST_FAULTS = 6
_MOST_DATA_PROPOSALS = 40
# Once a proposal has helped, so many more are tried in the hope of one that helps more.
_PATIENCE = 8
_BETWEEN_TWO_TASKS = ("race", "unordered-reduce", "notify-reuse")


class Step(NamedTuple):
    """The proposal's edits name tasks as the editor does."""

    proposal: Proposal
    before: Trial
    after: Trial


class Search:
    def __init__(self, editor: Editor, options: Options, budget: Budget, *, result_is_judged: bool) -> None:
        """`result_is_judged` says whether a check of the calls would notice lost data, if they do not hang."""
        self._editor, self._options, self._budget = editor, options, budget
        self._result_is_judged = result_is_judged
        self.steps: list[Step] = []
        self.ran_out = False

    def run(self) -> "Search":
        try:
            trial = Trial(self._editor, [], self._editor.calls, self._options, self._budget)
            while trial.score != _CLEAN and len(self.steps) < _MOST_STEPS and (step := self._best_step(trial)):
                self.steps.append(step)
                trial = step.after
        except OutOfBudget:
            self.ran_out = True
        return self

    def _best_step(self, trial: Trial) -> Step | None:
        best: Step | None = None
        patience = _PATIENCE
        try:
            for proposal in self._distinct_proposals(trial):
                if best is not None:
                    patience -= 1
                if not (best and best.after.score == _CLEAN) or proposal.size < best.proposal.size:
                    step = Step(proposal, trial, trial.with_more(proposal.edits))
                    if self._helps(step) and (best is None or _rank(step) < _rank(best)) and self._is_safe_twice(step):
                        best = step
                if best and (patience <= 0 or _is_beyond_doubt(best)):
                    break
        except OutOfBudget:
            self.ran_out = True
        return best

    def _distinct_proposals(self, trial: Trial) -> Iterator[Proposal]:
        seen: set[frozenset[Edit]] = {frozenset()}
        # Any fault goes away with its move, and only the result shows whether the move was needed.
        may_drop_data = self._result_is_judged and trial.facts.schedule.finished
        for proposal in self._proposals(trial):
            self._budget.spend(len(proposal.edits))
            if not may_drop_data and any(drops_data(trial.facts, edit) for edit in proposal.edits):
                continue
            edits = tidy(self._editor, filter(None, map(trial.as_first_numbered, proposal.edits)))
            edits = with_whole_lines(self._editor, edits)
            if frozenset(edits) not in seen:
                seen.add(frozenset(edits))
                yield proposal._replace(edits=edits)

    def _proposals(self, trial: Trial) -> Iterator[Proposal]:
        """Wrong data can cause a race, and a race wrong data. New posts and waits are the last resort."""
        facts, budget = trial.facts, self._budget
        faults = fold(facts, sorted(trial.errors, key=lambda error: PLACE_IN_REPORT[error.code]))[:_MOST_FAULTS]
        signals, order = SignalProposer(facts, trial.findings, budget), OrderProposer(facts, budget)
        of_order = (
            Proposal(Mistake.ORDER, edits, fault.code)
            for fault in faults
            for edits in _of_order(fault.findings, signals, order)
        )
        # A shape or a count of posts is wrong whatever the data is.
        order_first = bool(faults) and faults[0].code in ("deadlock", "stream-shape", "unconsumed-post")
        if order_first:
            yield from islice(of_order, 4)
        for fault in faults:
            if fault.code in ("reduce-mismatch", "size-mismatch"):
                yield from slice_proposals(facts, fault.findings)
        if trial.wrong_ranges:
            proposer = DataProposer(trial, len(self._editor.traces), budget)
            likeliest = proposer.proposals()
            yield from islice(likeliest, 4)
            yield from islice(of_order, 4)
            yield from islice(likeliest, _MOST_DATA_PROPOSALS)
        if facts.schedule.finished:
            yield from operand_proposals(facts, trial.sums.replay.bad_operands)
        for fault in faults:
            yield from slice_proposals(facts, fault.findings)
        yield from of_order

    def _helps(self, step: Step) -> bool:
        before, after = step.before, step.after
        if not after.adds_no_fault_to(before):
            return False
        if before.score.hangs or after.score == _CLEAN:
            return after.score < before.score
        if step.proposal.mistake is not Mistake.ORDER:
            return after.score < before.score
        # Ordering two writes to one place only picks the loser.
        if after.score.wrong_data and step.proposal.kind == "race" and _only_overwrites(before.errors):
            return False
        return any(before.problem(finding) not in after.problems for finding in before.errors)

    def _is_safe_twice(self, step: Step) -> bool:
        """New order must not break the next call, even if only one was asked about."""
        edits, before = step.proposal.edits, step.before
        if len(before.calls) > 1 or before.facts.calls[0].isolated or before.score.hangs:
            return True
        if step.proposal.mistake is not Mistake.ORDER or not any(
            isinstance(edit, Handshake | Relocation) for edit in edits
        ):
            return True
        return step.after.called([0, 0]).adds_no_fault_to(before.called([0, 0]))


def _of_order(findings: Sequence[Finding], signals: SignalProposer, order: OrderProposer) -> Iterator[list[Edit]]:
    between_two = order.proposals(findings) if findings[0].code in _BETWEEN_TWO_TASKS else iter(())
    # Moving a task comes before changing a notify, and that before adding one.
    yield from islice(between_two, 5)
    yield from signals.proposals(findings)
    yield from between_two


def _rank(step: Step) -> tuple[int, float, float]:
    """Where order is missing, the data of one schedule says little."""
    score = step.after.score
    still_wrong = score.wrong_data / max(1, step.before.score.wrong_data) if not step.before.score.hangs else 0
    errors_left = score.errors / max(1, step.before.score.errors)
    return score.hangs, still_wrong + errors_left, step.proposal.size


def _is_beyond_doubt(step: Step) -> bool:
    """It fixes all, and no smaller fix is likely. Proposals for order come smallest first."""
    return step.after.score == _CLEAN and (step.proposal.mistake is Mistake.ORDER or not 1 < step.proposal.size <= 3)


def _only_overwrites(errors: list[Finding]) -> bool:
    return all(error.touches == {Touch.WRITE} for error in errors if isinstance(error, Race))
