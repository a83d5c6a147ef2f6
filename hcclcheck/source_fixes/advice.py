"""From what a search has learnt to what a report says: the lines, the fix, and notes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.phrases import plural
from hcclcheck.model.result import Location, Result, SourceFix, SourceHunk
from hcclcheck.model.stack import line_text
from hcclcheck.source_fixes.clues import new_errors
from hcclcheck.source_fixes.edits import Edit, edited_texts, line_matcher
from hcclcheck.source_fixes.search import Findings
from hcclcheck.source_fixes.slicing import Line
from hcclcheck.source_fixes.syntax import Node, SourceFile

_MOST_SUSPECTS, _MOST_SHOWN, _MOST_COMPUTATIONS = 8, 3, 2
_MOST_SHOWN_CHARS = 100
_Shown = Callable[[str], str]


class Advice(NamedTuple):
    suspects: tuple[Location, ...]
    notes: tuple[str, ...]
    fix: SourceFix | None = None

    def added_to(self, result: Result, left: frozenset[str] | None) -> Result:
        """`left` has the codes of the errors that the case keeps with the fix, or is None if that was not tried."""
        cause, *others = new_errors(result)
        if left is None or cause.code in left:
            notes = (*cause.notes, *self.notes) if self.fix is None and left is not None else cause.notes
            lead = replace(cause, suspects=self.suspects, notes=notes)
            return replace(result, diagnostics=tuple(lead if old is cause else old for old in result.diagnostics))
        lead = replace(cause, suspects=self.suspects, source_fix=self.fix, notes=(*cause.notes, *self.notes))
        effects = [other for other in others if other.code not in left]
        rest = [other for other in result.diagnostics if all(other is not taken for taken in (cause, *effects))]
        return replace(result, diagnostics=(lead, *(replace(effect, effect_of=0) for effect in effects), *rest))


def advice_from(findings: Findings, shown: _Shown) -> Advice:
    """`shown` spells a path as reports do."""
    lines = list(dict.fromkeys(_suspects(findings)))[:_MOST_SUSPECTS]
    suspects = tuple(Location(shown(path), line) for path, line in lines)
    if fix := findings.fix:
        notes = []
        if others := sorted(fix.passage.other_faults):
            notes.append(f"with this change, some cases still fail as they did before, with {', '.join(others)}")
        if fix.edit.kind == "deletion":
            notes.append("check that the device does not need what this deletes")
        return Advice(suspects, tuple(notes), SourceFix(tuple(hunks_of(fix.edit, shown)), len(fix.passage.outcomes)))
    return Advice(suspects, tuple(_notes_with_no_fix(findings, lines, shown)))


def hunks_of(edit: Edit, shown: _Shown) -> Iterator[SourceHunk]:
    for file, text in edited_texts(edit).items():
        old, new = file.text.split("\n"), text.split("\n")
        for tag, old_start, old_end, new_start, new_end in line_matcher(file, text).get_opcodes():
            if tag != "equal":
                yield SourceHunk(
                    file=shown(file.path),
                    line=old_start + 1,
                    old=tuple(map(_readable, old[old_start:old_end])),
                    new=tuple(map(_readable, new[new_start:new_end])),
                )


def _suspects(findings: Findings) -> Iterator[Line]:
    for edit in [findings.fix.edit, *findings.rivals[:2]] if findings.fix else ():
        yield from ((hunk.file, hunk.line) for hunk in hunks_of(edit, shown=str))
    avoiding = {edit.site for edit, _ in findings.avoiders}
    promise = {site: value for site, value in findings.odds.promise.items() if site not in avoiding}
    hopeful = list(dict.fromkeys(map(_line_of, sorted(promise, key=lambda site: -promise[site]))))
    passing = [line for line in hopeful if any(_line_of(site) == line and promise[site] >= 1 for site in promise)]
    # A line where an edit made the case pass says most. Else the lists take turns, as each is right about as often.
    yield from passing[:2]
    # The callers in other files only launch the kernel.
    issuing = {path for path, _ in findings.clues.innermost.intersection(findings.clues.cited)}
    cited = [line for line in findings.clues.cited if line[0] in issuing]
    lists = [findings.clues.foci, hopeful, _computations(findings), cited]
    for turn in range(_MOST_SUSPECTS):
        yield from (listed[turn] for listed in lists if turn < len(listed))
    suspicion = findings.suspicion
    parts = sorted(suspicion.parts, key=lambda part: (part.file.path not in issuing, -suspicion.within(part)))
    yield from map(_line_of, parts)


def _computations(findings: Findings) -> list[Line]:
    """The lines that work out an offset or a size for the faulty tasks, the likeliest first."""
    statements = findings.suspicion.computations() if findings.clues.is_of_data else ()
    return list(map(_line_of, sorted(statements, key=findings.suspicion.within, reverse=True)))


def _notes_with_no_fix(findings: Findings, lines: list[Line], shown: _Shown) -> Iterator[str]:
    files = {part.file.path: part.file for part in findings.suspicion.parts}

    def quoted(path: str, line: int) -> str:
        text = _text_at(files[path], line) if path in files else ""
        return f"{shown(path)}:{line}: {text}".rstrip(": ")

    yield f"no fix was found among {plural(findings.tried, 'small edit')} of the source, so these lines are guesses"
    yield from (f"suspect: {quoted(*line)}" for line in lines[:_MOST_SHOWN])
    computed = [line for line in _computations(findings) if line not in lines[:_MOST_SHOWN]]
    for line in list(dict.fromkeys(computed))[:_MOST_COMPUTATIONS]:
        yield f"an offset or a size of these tasks is computed at {quoted(*line)}"
    for edit, avoidance in findings.avoiders[:1]:
        place = f"{shown(edit.site.file.path)}:{edit.site.line}"
        yield f"an edit at {place} passes every case, but it only {avoidance}, so it is no fix"


def _line_of(node: Node) -> Line:
    return node.file.path, node.line


def _text_at(file: SourceFile, line: int) -> str:
    text = _readable(file.code.split("\n")[line - 1]).strip()
    return text if len(text) <= _MOST_SHOWN_CHARS else f"{text[:_MOST_SHOWN_CHARS]}..."


def _readable(line: str) -> str:
    return line_text(line.encode("latin-1")).removesuffix("\r")
