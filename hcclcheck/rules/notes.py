"""Why a case cannot be judged in full."""

from collections.abc import Sequence

from hcclcheck.engine import Facts
from hcclcheck.model.collectives import Collective
from hcclcheck.model.stack import Stack
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.notifies import LeftOverPost

_OVERLAPS = frozenset({"self-overlap", "race", "unordered-reduce", "in-flight"})


class Incomplete(Finding):
    code: str = "incomplete-trace"
    reason: str  # as the trace states it
    stack: Stack = ()
    # Where tasks only may be missing: a fault that the trace has if none is.
    if_whole: Finding | None = None
    notes: Sequence[str] = ()


class Unconfirmed(Finding):
    """The call is right for parameters that are only guesses."""

    call: int


class UnknownResult(Finding):
    collective: Collective | None
    withheld: Sequence[str]  # parameters that are not known because inference is off


def without_curable(facts: Facts, findings: list[Finding], ignored: frozenset[str]) -> list[Finding]:
    """Where tasks are missing, a note takes the place of all that they could cure."""
    cut = next((trace for trace in facts.calls if trace.params.incomplete is not None), None)
    doubt = next((trace.maybe_incomplete for trace in facts.calls if trace.maybe_incomplete), None)
    counted = (finding for finding in findings if finding.code not in ignored or finding.code == "deadlock")
    if_whole = None if cut else next(filter(_may_be_a_loss, counted), None)
    if cut is None and (doubt is None or if_whole is None):
        return findings
    note = Incomplete(
        reason=(cut.params.incomplete if cut else doubt) or "",
        stack=cut.incomplete_at if cut else (),
        if_whole=if_whole,
        notes=next((doubt.notes for trace in facts.calls for doubt in trace.doubts), ()),
    )
    return [*(finding for finding in findings if not finding.curable), note]


def _may_be_a_loss(finding: Finding) -> bool:
    """A lost last wait leaves no error, only its post."""
    return finding.curable and (finding.severity == "error" or isinstance(finding, LeftOverPost))


def without_guessed(facts: Facts, findings: list[Finding]) -> list[Finding]:
    """Where it is not known which bytes the input and the output share, faults in those two are not certain."""
    layout = facts.layout
    if not any(collective.alias_is_guessed for collective in layout.collectives):
        return findings

    def rests_on_the_guess(finding: Finding) -> bool:
        if finding.code.startswith("reduce-"):
            return True
        moves = [facts.moves[task] for task in finding.tasks if task in facts.moves]
        spaces = [layout.spaces[space] for move in moves for space in (move.reading.space, move.dst)]
        return finding.code in _OVERLAPS and not all(space.is_scratch for space in spaces)

    return [finding for finding in findings if not rests_on_the_guess(finding)]


def unknown_results(facts: Facts, withheld: Sequence[str]) -> list[Finding]:
    unknown = next((collective for collective in facts.layout.collectives if not collective.known), None)
    if not withheld and (unknown is None or unknown.params.incomplete is not None):
        return []
    return [UnknownResult(code="unknown-collective", collective=unknown, withheld=withheld)]


def reasons_not_to_pass(facts: Facts, findings: Sequence[Finding]) -> list[Finding]:
    """The notes that are due if the tasks have no error, but for those whose code the findings have already."""
    doubts = dict.fromkeys(doubt for trace in facts.calls for doubt in trace.doubts)
    notes: list[Finding] = [Incomplete(reason=doubt.reason, stack=doubt.stack, notes=doubt.notes) for doubt in doubts]
    guessed = next((call for call, trace in enumerate(facts.calls) if trace.unconfirmed), None)
    codes = {finding.code for finding in findings}
    if guessed is not None and not notes and "incomplete-trace" not in codes:
        notes.append(Unconfirmed(code="unknown-collective", call=guessed))
    return [note for note in notes if note.code not in codes]
