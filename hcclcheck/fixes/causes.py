"""Puts each bug's diagnostic first, with its cause and its fix, and marks the others as its effects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.fixes.bugs import Bug, Patch
from hcclcheck.fixes.edits import Handshake
from hcclcheck.fixes.headlines import headline
from hcclcheck.fixes.wording import EditWords
from hcclcheck.model.result import Diagnostic
from hcclcheck.rules.codes import DATA_CODES

_TOO_LARGE = "the search for a fix stopped early, as the trace is large; --fixes lets it go on"


class Explained(NamedTuple):
    fault: int  # the index of the diagnostic that it was made from
    diagnostic: Diagnostic


def explain(facts: Facts, names: Names, diagnostics: Sequence[Diagnostic], patch: Patch) -> list[Explained]:
    words = EditWords(facts, names, several_calls=len(patch.traces) > 1)
    groups: list[list[Explained]] = []
    hidden: list[Bug] = []
    for bug in patch.bugs:
        faults = sorted(bug.faults, key=lambda at: (diagnostics[at].severity != "error", diagnostics[at].known))
        own = [Explained(at, diagnostics[at]) for at in faults]
        if not own or own[0].diagnostic.severity != "error":
            # Its findings are folded into another bug's fault, or show only once that is fixed.
            shared = next((at for at, it in enumerate(diagnostics) if it.code in bug.codes), None)
            if shared is None or headline(facts, names, bug) is None:
                hidden.append(bug)
                continue
            like = diagnostics[shared]
            ranks = (facts.graph.rank_of(bug.task),)
            own.insert(0, Explained(shared, Diagnostic(like.code, "error", "", ranks, known=like.known)))
        own[0] = own[0]._replace(diagnostic=_with_fix(facts, names, words, own[0].diagnostic, bug))
        groups.append(own)
    if hidden and groups:
        first = groups[0][0]
        groups[0][0] = first._replace(diagnostic=_with_more_edits(words, first.diagnostic, hidden))
    explained = {at for bug in patch.bugs if bug not in hidden for at in bug.faults}
    rest = [Explained(at, it) for at, it in enumerate(diagnostics) if at not in explained]
    groups += [[it] for it in _without_fix(names, rest, patch)]
    ordered: list[Explained] = []
    for cause, *effects in sorted(groups, key=lambda group: group[0].fault):
        index = len(ordered)
        ordered += [cause, *(it._replace(diagnostic=replace(it.diagnostic, effect_of=index)) for it in effects)]
    return ordered


def _with_fix(facts: Facts, names: Names, words: EditWords, found: Diagnostic, bug: Bug) -> Diagnostic:
    # New posts and waits change no task, so the fault's own first task stays in front.
    cause = found.tasks[0] if found.tasks and isinstance(bug.edits[0], Handshake) else words.cause(bug)
    if said := headline(facts, names, bug):
        result = [f"as a result, {found.message}"] * bool(found.message)
        # The old notes look for a cause that is now known.
        found = replace(found, message=said.message, notes=(*said.notes, *result))
    edits = bug.edits
    return replace(
        found,
        tasks=found.tasks or (cause,),
        cause=cause,
        help=words.help(edits),
        edits=words.sentences(edits),
        diff=words.diff(edits),
    )


def _with_more_edits(words: EditWords, found: Diagnostic, bugs: Sequence[Bug]) -> Diagnostic:
    edits = [edit for bug in bugs for edit in bug.edits]
    note = f"the fix has a second part, for a fault that shows after the first: {words.help(edits)}"
    return replace(
        found,
        notes=(*found.notes, note),
        edits=found.edits + words.sentences(edits),
        diff=found.diff + words.diff(edits),
    )


def _without_fix(names: Names, rest: list[Explained], patch: Patch) -> list[Explained]:
    """The cause is then the likeliest task."""
    errors = [at for at, it in enumerate(rest) if it.diagnostic.severity == "error" and it.diagnostic.tasks]
    for at in errors:
        found = rest[at].diagnostic
        # The witness of wrong data goes back to where the bytes were taken.
        cause = found.tasks[-1 if found.code == "wrong-source" else 0]
        if patch.suspect is not None and found.code in DATA_CODES:
            cause = names.witness(patch.suspect, "a change here makes the result less wrong")
        notes = (*found.notes, *[_TOO_LARGE] * (patch.ran_out and at == errors[0]))
        rest[at] = rest[at]._replace(diagnostic=replace(found, cause=cause, notes=notes))
    return rest
