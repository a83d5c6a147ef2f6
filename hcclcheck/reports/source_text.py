"""A fix of the user's source as lines of styled text."""

from collections.abc import Sequence

from hcclcheck.base.phrases import plural
from hcclcheck.model.result import SourceFix
from hcclcheck.reports.task_text import GUTTER, labelled
from hcclcheck.reports.terminal import Lines


def fix_lines(fix: SourceFix) -> Lines:
    width = len(str(max(hunk.line + len(hunk.old) + len(hunk.new) for hunk in fix.hunks)))
    texts = [text.expandtabs(4) for hunk in fix.hunks for text in (*hunk.old, *hunk.new) if text.strip()]
    margin = min((len(text) - len(text.lstrip()) for text in texts), default=0)
    file = None
    for hunk in fix.hunks:
        if hunk.file != file:
            yield [("  --> ", GUTTER), f"{hunk.file}:{hunk.line}"]
        file = hunk.file
        for sign, style, lines in (("-", "red", hunk.old), ("+", "green", hunk.new)):
            for number, text in enumerate(lines, hunk.line):
                yield [(f"  {number:>{width}} ", GUTTER), (f"{sign} {text.expandtabs(4)[margin:]}", style)]
    yield labelled("help: ", f"{_step(fix)}; it was checked on {plural(fix.cases, 'case')}", "bold green")


def _step(fix: SourceFix) -> str:
    """The lines between the two ends of a move are not shown, so it is said in words."""
    added = [hunk for hunk in fix.hunks if not hunk.old]
    deleted = [hunk for hunk in fix.hunks if not hunk.new]
    if len(fix.hunks) != 2 or len(added) != 1 or len(deleted) != 1 or added[0].file != deleted[0].file:
        return "make this change"
    to, taken = added[0], deleted[0]
    if [text.strip() for text in to.new] != [text.strip() for text in taken.old]:
        return "make this change"
    lines = f"line {taken.line}" if len(taken.old) == 1 else f"lines {taken.line}-{taken.line + len(taken.old) - 1}"
    return f"move {lines} before line {to.line}"


def advice_lines(fix: SourceFix | None, notes: Sequence[str], removed: Sequence[str]) -> Lines:
    """For a failure that is on the screen already. `removed` has the code of each error that the fix removes."""
    if fix is None:
        yield [("[ SUSPECTS ] ", "yellow"), notes[0]]
        yield from (labelled("", note) for note in notes[1:])
        return
    errors = (
        f"the {removed[0]}" if len(removed) == 1 else f"{len(removed)} errors ({', '.join(dict.fromkeys(removed))})"
    )
    yield [("[   FIX    ] ", "bold green"), (f"one change removes {errors}", "bold")]
    yield from fix_lines(fix)
    yield from (labelled("note: ", note) for note in notes)
