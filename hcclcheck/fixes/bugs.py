"""Sorts the steps of a patch into bugs, and works out which of the reported faults each bug causes."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hcclcheck.diagnose.folding import Fault
from hcclcheck.engine import Facts, analyse
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.edits import Change, Edit, Edited, Editor, Handshake, Insertion, Removal
from hcclcheck.fixes.move_changes import drops_data
from hcclcheck.fixes.patterns import is_one_bug
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.search import Search
from hcclcheck.fixes.tidy import tidy
from hcclcheck.fixes.trial import Trial
from hcclcheck.model.stack import Stack
from hcclcheck.model.trace import Trace
from hcclcheck.model.vocabulary import TEST_FAILED
from hcclcheck.rules.codes import DATA_CODES, NOTE_CODES
from hcclcheck.rules.data import WrongResult
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.options import Options
from hcclcheck.rules.verdict import judge

# Past so many, bugs of one kind of mistake are taken for one, as each costs a check.
_MOST_BUGS = 6


@dataclass
class Bug:
    """One wrong thing that the author did."""

    mistake: Mistake
    kind: Hashable
    edits: list[Edit]
    faults: list[int] = field(default_factory=list)  # the reported ones that it causes, by their indices
    # The codes of the errors that it gives when all other bugs are fixed.
    codes: Sequence[str] = ()

    @property
    def task(self) -> int:
        """The task to change, or the one beside which a task is missing."""
        return task_of(self.edits[0])


class Patch(NamedTuple):
    """It has been checked as a whole. `bugs` is empty if no fix was found."""

    bugs: Sequence[Bug] = ()
    traces: Sequence[Trace] = ()
    ran_out: bool = False


def task_of(edit: Edit) -> int:
    if isinstance(edit, Handshake):
        return edit.wait.task
    return edit.gap.task if isinstance(edit, Insertion) else edit.task


def find_patch(facts: Facts, distinct: int, options: Options, faults: Sequence[Fault]) -> Patch:
    """The calls of `facts` are its first `distinct` over and over."""
    if not all(map(_is_editable, facts.calls)):
        return Patch()
    budget, editor = Budget(options.fix_any_size), Editor(facts, distinct)
    if not budget.allows_a_search(len(facts.graph.tasks)):
        return Patch(ran_out=True)
    trial = Trial(editor, [], editor.calls, options, budget)
    steps = Search(result_is_judged=_result_is_judged(facts, options, faults)).steps(trial)
    bugs, no_patch = _as_bugs(editor, [step.proposal for step in steps]), Patch(ran_out=budget.ran_out)
    edits = [edit for bug in bugs for edit in bug.edits]
    # Only a right result shows that what a fix takes away was not needed.
    if not edits or (steps[-1].after.score.wrong_data and any(drops_data(facts, edit) for edit in edits)):
        return no_patch
    patched = _Outcome(editor, options, edits)
    real = {at: fault for at, fault in enumerate(faults) if fault.first.severity != "note"}
    marks = {at: _marks(trial.edited, facts, fault.findings) for at, fault in real.items()}
    removed = {at: of_fault for at, of_fault in marks.items() if of_fault.isdisjoint(patched.marks)}
    removes_an_error = any(options.severity(faults[at].first) == "error" for at in removed)
    if not removes_an_error or _misleads(faults, edits, patched):
        return no_patch
    bugs = _joined_by_line(facts, _share_out(editor, options, bugs, removed, patched), faults)
    return Patch(bugs, [_as_untested(trace) for trace in patched.traces], ran_out=budget.ran_out)


def _as_untested(trace: Trace) -> Trace:
    """What a log says of its test, and of its lines, was said of the tasks before the fix."""
    doubts = tuple(doubt for doubt in trace.doubts if doubt.reason != TEST_FAILED)
    return replace(trace, doubts=doubts, may_misprint_reads=False)


def _result_is_judged(facts: Facts, options: Options, faults: Sequence[Fault]) -> bool:
    """Whether each call has a required result, and no note or ignored code keeps it from being judged."""
    ignored = options.ignore.union(*(trace.params.allow or () for trace in facts.calls))
    return (
        all(collective.known and collective.params.outputs != () for collective in facts.layout.collectives)
        and all(fault.first.severity != "note" for fault in faults)
        and ignored.isdisjoint((*DATA_CODES, *NOTE_CODES))
    )


def _misleads(faults: Sequence[Fault], edits: Sequence[Edit], patched: "_Outcome") -> bool:
    """Whether the patch leaves a hang, a new kind of error or a fault in a changed task. The bug is then elsewhere."""
    if not set(patched.codes) <= {fault.code for fault in faults} - {"deadlock"}:
        return True
    changed = (edit.task for edit in edits if isinstance(edit, Change))
    return any((code, task) in patched.marks for task in changed for code in patched.codes)


def _is_editable(trace: Trace) -> bool:
    """Where one step of a file is several tasks, or edges give all order, moving a task is no edit of the file."""
    plain = all(stream.ordered and not stream.steps for stream in trace.streams)
    return plain and trace.params.incomplete is None and not trace.incidents and not trace.edges_from_before


def _as_bugs(editor: Editor, proposals: Iterable[Proposal]) -> list[Bug]:
    bugs: list[Bug] = []
    for proposal in proposals:
        if same := next((bug for bug in bugs if _belongs_to(editor.facts, bug, proposal)), None):
            same.edits += proposal.edits
        else:
            bugs.append(Bug(proposal.mistake, proposal.kind, list(proposal.edits)))
    if len(bugs) > _MOST_BUGS:
        merged: dict[Mistake, Bug] = {}
        for bug in bugs:
            merged.setdefault(bug.mistake, Bug(bug.mistake, bug.kind, [])).edits += bug.edits
        bugs = list(merged.values())
    for bug in bugs:
        bug.edits = list(tidy(editor, _last_of_each_task(bug.edits)))
    return [bug for bug in bugs if bug.edits]


def _last_of_each_task(edits: Sequence[Edit]) -> list[Edit]:
    """A later change of a task includes the earlier ones."""
    return list({edit.task if isinstance(edit, Change | Removal) else edit: edit for edit in edits}.values())


def _belongs_to(facts: Facts, bug: Bug, proposal: Proposal) -> bool:
    tasks = facts.graph.tasks
    of_bug, proposed = set(map(task_of, bug.edits)), set(map(task_of, proposal.edits))
    shared_stacks = {tasks[task].source for task in of_bug} & {tasks[task].source for task in proposed}
    if not of_bug.isdisjoint(proposed) or any(shared_stacks):
        return True
    if (bug.mistake, bug.kind) != (proposal.mistake, proposal.kind) or bug.mistake is Mistake.ORDER:
        return False
    return is_one_bug(facts, [*bug.edits, *proposal.edits])


def _share_out(
    editor: Editor, options: Options, bugs: list[Bug], removed: dict[int, set[Hashable]], patched: "_Outcome"
) -> list[Bug]:
    """Gives each removed fault to a bug that shows it when all the others are fixed."""
    shown: list[set[Hashable]] = []
    for bug in bugs if len(bugs) > 1 else ():
        alone = _Outcome(editor, options, [edit for other in bugs if other is not bug for edit in other.edits])
        shown.append(alone.marks - patched.marks)
        bug.codes = alone.codes if shown[-1] else ()
    for at, marks in removed.items():
        causing = [bug for bug, bug_marks in zip(bugs, shown, strict=False) if marks & bug_marks] or bugs[:1]
        min(causing, key=lambda bug: len(bug.faults)).faults.append(at)
    # A step that is harmless by itself only made way for another.
    kept = [bug for bug in bugs if bug.faults or bug.codes]
    kept[0].edits += [edit for bug in bugs if not (bug.faults or bug.codes) for edit in bug.edits]
    return kept


def _joined_by_line(facts: Facts, bugs: list[Bug], faults: Sequence[Fault]) -> list[Bug]:
    """Missing order at one line of source is one bug, even if each direction takes a step of its own."""
    joined: list[tuple[Bug, set[Stack]]] = []
    for bug in bugs:
        tasks = (task for at in bug.faults for task in faults[at].first.tasks if bug.mistake is Mistake.ORDER)
        lines = {facts.graph.tasks[task].source for task in tasks} - {()}
        if same := next((other for other, theirs in joined if theirs & lines), None):
            same.edits += bug.edits
            same.faults = sorted(same.faults + bug.faults)
        else:
            joined.append((bug, lines))
    return [bug for bug, _ in joined]


class _Outcome:
    """The full verdict on the calls with some edits made."""

    def __init__(self, editor: Editor, options: Options, edits: Sequence[Edit]) -> None:
        edited = editor.apply(edits)
        self.traces = edited.traces
        facts = analyse(*(edited.traces[index] for index in editor.calls))
        findings = judge(facts, options).findings
        self.codes = list(dict.fromkeys(finding.code for finding in findings if options.severity(finding) == "error"))
        self.marks = _marks(edited, facts, findings)


def _marks(edited: Edited, facts: Facts, findings: Iterable[Finding]) -> set[Hashable]:
    """A finding before an edit and one after it are the same fault if they share one of these."""
    marks: set[Hashable] = set()
    for finding in findings:
        if isinstance(finding, WrongResult):
            marks.add((facts.layout.spaces[finding.wrong.space].rank, finding.wrong.required.offset))
        else:
            origins = [edited.entry(facts, task).origin for task in finding.tasks]
            marks.update((finding.code, origin) for origin in origins or [None])
    return marks
