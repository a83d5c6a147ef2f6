"""An edit of the source, and the text that it gives."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from enum import Enum, auto
from typing import NamedTuple

from hcclcheck.source_fixes.syntax import BLOCK, Node, SourceFile

# How tightly each operator binds.
LEVELS = {
    operator: level
    for level, operators in enumerate(
        ("?", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"), start=1
    )
    for operator in operators.split()
}
UNARY, TIGHTEST = 12, 13
# Readers do not know the levels of these by heart, and the compiler warns of that.
_UNCLEAR = frozenset({"<<", ">>", "&", "|", "^"})


class Code(NamedTuple):
    """An expression."""

    text: str
    level: int = TIGHTEST

    @staticmethod
    def of(node: Node) -> "Code":
        node = node.bare
        if node.kind == "binary_expression":
            return Code(node.text, LEVELS.get(node.operator, 0))
        if node.kind in ("conditional_expression", "assignment_expression", "comma_expression"):
            return Code(node.text, 1)
        is_unary = node.kind in ("unary_expression", "pointer_expression", "cast_expression")
        return Code(node.text, UNARY if is_unary else TIGHTEST)

    def at_least(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"

    def operand(self, operator: str, is_right: bool) -> str:
        if operator in _UNCLEAR and self.level != LEVELS[operator]:
            return self.at_least(UNARY)
        return self.at_least(LEVELS.get(operator, UNARY) + is_right)

    def join(self, operator: str, right: "Code") -> "Code":
        return Code(f"{self.operand(operator, False)} {operator} {right.operand(operator, True)}", LEVELS[operator])

    def in_place_of(self, node: Node) -> str:
        parent = node.parent
        if parent.kind == "binary_expression":
            return self.operand(parent.operator, is_right=node.role == "right")
        if parent.kind == "conditional_expression":
            return self.at_least(2)
        is_operand = node.role == "argument" or parent.kind == "cast_expression"
        is_whole_macro = node.statement.is_broken and node.kind == "parenthesized_expression"
        return self.at_least(TIGHTEST) if is_operand or is_whole_macro else self.text


class How(Enum):
    VALUE = auto()  # another expression takes the node's place
    STATEMENT = auto()  # other statements, or none, take its place
    BEFORE = auto()  # statements are added before it
    AFTER = auto()


class Change(NamedTuple):
    how: How
    node: Node
    text: str  # its further lines are indented as if the first one were not


class Edit(NamedTuple):
    kind: str
    chance: float  # that it is the fix, if its site is at fault; only the order matters
    site: Node
    changes: tuple[Change, ...]  # as they are written
    # What has the same effect behind a switch. If there is nothing, the edit needs a build of its own.
    switches: tuple[Change, ...]


def plain_edit(kind: str, chance: float, site: Node, *changes: Change) -> Edit:
    return Edit(kind, chance, site, changes, changes)


def lines_of(first: Node, last: Node | None = None) -> str:
    """The text of a run of statements, as `Change.text` has it."""
    text = first.file.text[first.start : (last or first).end]
    return re.sub(rf"\r?\n(?:{indent_of(first)})?", "\n", text)


def indent_of(node: Node) -> str:
    line = node.file.text[node.file.text.rfind("\n", 0, node.start) + 1 : node.start]
    return line[: len(line) - len(line.lstrip(" \t"))]


def edited_texts(edit: Edit) -> dict[SourceFile, str]:
    by_file: dict[SourceFile, list[tuple[int, int, str]]] = defaultdict(list)
    for change in edit.changes:
        by_file[change.node.file].append(_replacement(change))
    texts = {}
    for file, replacements in by_file.items():
        text = file.text
        for start, end, new in sorted(replacements, reverse=True):
            text = text[:start] + new + text[end:]
        texts[file] = text
    return texts


def _replacement(change: Change) -> tuple[int, int, str]:
    """The start, the end and the new text. A statement that has lines of its own takes its comment along."""
    how, node, text = change
    if how is How.VALUE:
        return node.start, node.end, text
    file, indent = node.file, indent_of(node)
    line_end = f" \\{file.line_end}" if node.inside("macro_body") else file.line_end
    text = text.replace("\n", line_end + indent)
    line_start = file.text.rfind("\n", 0, node.start) + 1
    next_line = file.text.find("\n", node.end) + 1 or len(file.text)
    is_alone = not (file.code[line_start : node.start] + file.code[node.end : next_line]).strip(" \t\r\n\\")
    if how is How.STATEMENT:
        is_needed = node.parent.kind != BLOCK
        if text or is_needed or not is_alone:
            return node.start, node.end, text or ("{}" if is_needed else "")
        return line_start, next_line, ""
    if not is_alone:
        return (node.start, node.start, f"{text} ") if how is How.BEFORE else (node.end, node.end, f" {text}")
    at = line_start if how is How.BEFORE else next_line
    return at, at, indent + text + line_end


def line_matcher(file: SourceFile, text: str) -> "SequenceMatcher[str]":
    """Compares the lines of a file with those of its edited text."""
    return SequenceMatcher(None, file.text.split("\n"), text.split("\n"), autojunk=False)
