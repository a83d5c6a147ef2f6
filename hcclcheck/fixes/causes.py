"""Puts each bug's diagnostic first, with its cause and its fix, and marks the others as its effects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.fixes.bugs import Bug, Patch
from hcclcheck.fixes.edits import Change, Handshake
from hcclcheck.fixes.headlines import headline
from hcclcheck.fixes.wording import EditWords
from hcclcheck.model.result import Diagnostic

_TOO_LARGE = "the search for a fix stopped early, as the trace is large; --fixes lets it go on"


class Explained(NamedTuple):
    fault: int  # the index of the diagnostic that it was made from
    diagnostic: Diagnostic


def explain(facts: Facts, names: Names, diagnostics: Sequence[Diagnostic], patch: Patch) -> list[Explained]:
    words = EditWords(facts, names, several_calls=len(patch.traces) > 1)
    groups: list[list[Explained]] = []
    hidden: list[Bug] = []
    for bug in patch.bugs:
        group = [Explained(at, diagnostics[at]) for at in bug.faults]
        group.sort(key=lambda entry: _precedence(bug, entry.diagnostic))
        if not group or group[0].diagnostic.severity != "error":
            # Its findings are folded into another bug's fault, or show only once that is fixed.
            shared = next((at for at, diagnostic in enumerate(diagnostics) if diagnostic.code in bug.codes), None)
            if shared is None or headline(facts, names, bug) is None:
                hidden.append(bug)
                continue
            like, ranks = diagnostics[shared], (facts.graph.rank_of(bug.task),)
            group.insert(0, Explained(shared, Diagnostic(like.code, "error", "", ranks, known=like.known)))
        group[0] = group[0]._replace(diagnostic=_with_fix(facts, names, words, group[0].diagnostic, bug))
        groups.append(group)
    if hidden and groups:
        first = groups[0][0]
        groups[0][0] = first._replace(diagnostic=_with_more_edits(words, first.diagnostic, hidden))
    explained = {at for bug in patch.bugs if bug not in hidden for at in bug.faults}
    rest = [Explained(at, diagnostic) for at, diagnostic in enumerate(diagnostics) if at not in explained]
    groups += [[entry] for entry in _without_fix(rest, patch)]
    ordered: list[Explained] = []
    for cause, *effects in sorted(groups, key=lambda group: group[0].fault):
        index = len(ordered)
        ordered += [cause, *(Explained(at, replace(effect, effect_of=index)) for at, effect in effects)]
    return ordered


def _precedence(bug: Bug, diagnostic: Diagnostic) -> tuple[bool, bool, bool]:
    """The least is the bug's cause. A reused notify causes other faults only if another notify is what fixes them."""
    is_bystander = diagnostic.code == "notify-reuse" and not all(isinstance(edit, Change) for edit in bug.edits)
    return diagnostic.severity != "error", diagnostic.known, is_bystander


def _with_fix(facts: Facts, names: Names, words: EditWords, diagnostic: Diagnostic, bug: Bug) -> Diagnostic:
    # New posts and waits change no task, so the fault's own first task stays in front.
    cause = diagnostic.tasks[0] if diagnostic.tasks and isinstance(bug.edits[0], Handshake) else words.cause(bug)
    if said := headline(facts, names, bug):
        # The old notes look for a cause that is now known.
        notes = (*said.notes, f"as a result, {diagnostic.message}") if diagnostic.message else said.notes
        diagnostic = replace(diagnostic, message=said.message, notes=notes)
    return replace(
        diagnostic,
        tasks=diagnostic.tasks or (cause,),
        cause=cause,
        help=words.help(bug.edits),
        edits=words.sentences(bug.edits),
        diff=words.diff(bug.edits),
    )


def _with_more_edits(words: EditWords, diagnostic: Diagnostic, bugs: Sequence[Bug]) -> Diagnostic:
    edits = [edit for bug in bugs for edit in bug.edits]
    note = f"the fix has a second part, for a fault that shows after the first: {words.help(edits)}"
    return replace(
        diagnostic,
        notes=(*diagnostic.notes, note),
        edits=diagnostic.edits + words.sentences(edits),
        diff=diagnostic.diff + words.diff(edits),
    )


def _without_fix(rest: list[Explained], patch: Patch) -> Iterator[Explained]:
    """The cause is then the likeliest task. The first error says if the search stopped early."""
    notes = [_TOO_LARGE] if patch.ran_out else []
    for at, diagnostic in rest:
        if diagnostic.severity == "error" and diagnostic.tasks:
            # The witness of wrong data goes back to where the bytes were taken.
            cause = diagnostic.tasks[-1 if diagnostic.code == "wrong-source" else 0]
            yield Explained(at, replace(diagnostic, cause=cause, notes=(*diagnostic.notes, *notes)))
            notes = []
        else:
            yield Explained(at, diagnostic)
