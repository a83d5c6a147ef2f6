"""Tells a fix from an edit that only avoids the faulty code, by moving a limit or turning a path or an overlap off.

Every case passes with such an edit, but the bug stays.
"""

from collections.abc import Collection, Mapping

from hcclcheck.source_fixes.edits import Edit, How, edited_texts, line_matcher
from hcclcheck.source_fixes.gate import Passage
from hcclcheck.source_fixes.program import Program
from hcclcheck.source_fixes.slicing import Line, Slice
from hcclcheck.source_fixes.statements import only_prints
from hcclcheck.source_fixes.symbols import BOOL, Sort
from hcclcheck.source_fixes.syntax import BLOCK, LOOPS, Node, SourceFile
from hcclcheck.subjects.workshop import Coverage

_ORDERINGS = ("<", "<=", ">", ">=")


def does_less(passage: Passage) -> str | None:
    """How the edit makes the same work simpler or dearer, if it does."""
    for entry, before, after in passage.shapes:
        is_same_work = after.moved_bytes == before.moved_bytes
        if is_same_work and after.threads < before.threads:
            return "does the same work on fewer threads"
        has_fewer_moves = after.moves < before.moves and after.tasks != before.tasks
        if is_same_work and has_fewer_moves and (entry.case.size.is_large or entry.has_passed):
            return "cuts the same data into fewer pieces"
        if after.moved_bytes and after.dies < before.dies:
            return "does the work on fewer dies"
        if after.lanes < before.lanes:
            return "lets fewer transfers overlap"
        if entry.has_passed and after.channels > before.channels:
            return "takes channels that it does not need"
    return None


def lost_lines(program: Program, edit: Edit, before: Coverage, after: Coverage, cited: Collection[Line]) -> list[Line]:
    """The statements that ran without the edit and do not run with it, by their old lines."""
    new_lines = _new_lines(edit)
    lost = []
    for statement in (node for node in program.nodes if _does_work(node, cited)):
        path, lines = statement.file.path, range(statement.line, statement.last_line + 1)
        # A line that the edit changes has no twin.
        twins = [new_lines[path].get(line) if path in new_lines else line for line in lines]
        has_run = any(before.get(path, {}).get(line) for line in lines)
        runs = any(twin is None or after.get(path, {}).get(twin) for twin in twins)
        if has_run and not runs:
            lost += [(path, line) for line in lines]
    return lost


def steers(edit: Edit, program: Program, suspicion: Slice) -> bool:
    """Whether it can choose between two paths by a size or a flag. A test of which rank this is does not count."""
    if any(change.how is not How.VALUE for change in edit.changes):
        return edit.kind in ("condition", "assignment", "jump", "unwrap", "operator")
    tests = (node for part in suspicion.parts for node in part.walk() if _is_threshold(node, program))
    return any(
        node.holds(edit.site) or edit.site.holds(node) for test in tests for node in (test, *suspicion.behind(test))
    )


def _is_threshold(node: Node, program: Program) -> bool:
    if node.kind == "binary_expression":
        is_choice = node.operator in ("&&", "||") or (node.operator in _ORDERINGS and node.statement.kind not in LOOPS)
        return is_choice or any(map(program.is_constant, node.children))
    symbol = program.symbol(node) if node.kind in ("identifier", "field_expression") else None
    return symbol is not None and symbol.type == BOOL and symbol.sort is not Sort.FUNCTION


def _does_work(node: Node, cited: Collection[Line]) -> bool:
    """Whether it is a statement with an effect, and no part of giving up."""
    block = node.parent
    if node.kind not in ("expression_statement", "return_statement"):
        return False
    if only_prints(node):
        return (node.file.path, node.line) in cited
    last = block.children[-1] if block.kind == BLOCK else node
    gives_up = last.kind == "return_statement" and block.parent.kind == "if_statement"
    gives_up = gives_up and "(" not in last.text and "SUCCESS" not in last.text
    is_bare_return = node.kind == "return_statement" and "(" not in node.text
    return not (gives_up or is_bare_return or node.inside("macro_body"))


def _new_lines(edit: Edit) -> Mapping[str, Mapping[int, int]]:
    """For each edited file, the new number of each line that stays."""

    def kept(file: SourceFile, text: str) -> dict[int, int]:
        blocks = line_matcher(file, text).get_matching_blocks()
        return {old + step: new + step for old, new, size in blocks for step in range(1, size + 1)}

    return {file.path: kept(file, text) for file, text in edited_texts(edit).items()}
