"""Edits of whole statements: one is in the wrong place, is missing, or is one too many."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hcclcheck.source_fixes.edits import Change, Edit, How, lines_of, plain_edit
from hcclcheck.source_fixes.program import Program
from hcclcheck.source_fixes.slicing import Slice
from hcclcheck.source_fixes.supplies import Supplies, shares
from hcclcheck.source_fixes.symbols import BOOL, BYTES, CCU_TEST, NUMBERS, REGISTERS, Sort
from hcclcheck.source_fixes.syntax import BLOCK, LOOPS, Node, is_logging

_ENDINGS = ("return_statement", "break_statement", "continue_statement")
_MOVABLE = ("expression_statement", "if_statement", *LOOPS)
_LONGEST_MOVED = 6  # lines
_FARTHEST_MOVE = 10  # statements
_ASSIGNMENTS = {"=": ("+=", "|="), "+=": ("=", "-="), "-=": ("+=",), "|=": ("=",), "<<=": (">>=",), ">>=": ("<<=",)}
_IFS = {BOOL: "if ", CCU_TEST: "CCU_IF"}
# From this weight on, a line is one that a diagnostic cites.
CITED = 0.65


class Gap(NamedTuple):
    """A place for a statement."""

    how: How
    node: Node

    def filled(self, text: str) -> Change:
        return Change(self.how, self.node, text)

    def filled_by(self, kind: str, text: str, chance: float) -> Edit:
        return plain_edit(kind, chance, self.node, self.filled(text))

    def among_statements(self) -> tuple[list[Node], int]:
        """The statements of its block, and how many of them stand before it."""
        siblings = statements_of(self.node.parent)
        return siblings, siblings.index(self.node) + (self.how is How.AFTER)


def statements_of(block: Node) -> list[Node]:
    return [child for child in block.children if not child.kind.startswith("preproc") and not child.is_broken]


def gaps_of(block: Node) -> list[Gap]:
    statements = statements_of(block)
    gaps = [Gap(How.BEFORE, statement) for statement in statements]
    return gaps + [Gap(How.AFTER, last) for last in statements[-1:] if last.kind not in _ENDINGS]


def only_prints(statement: Node) -> bool:
    return statement.kind == "expression_statement" and any(map(is_logging, statement.children))


class Statements:
    def __init__(self, program: Program, supplies: Supplies, suspicion: Slice) -> None:
        self._program, self._supplies, self._suspicion = program, supplies, suspicion

    def edits(self, statement: Node) -> Iterator[Edit]:
        """Of a statement that stands in a block."""
        is_short = statement.last_line - statement.line < _LONGEST_MOVED
        if statement.kind in _MOVABLE and is_short and not only_prints(statement):
            yield from self._moves(statement)
        for kind, text, chance in self._replacements(statement):
            yield plain_edit(kind, chance, statement, Change(How.STATEMENT, statement, text))

    def _moves(self, statement: Node) -> Iterator[Edit]:
        siblings = statements_of(statement.parent)
        position = siblings.index(statement)
        runs = [(siblings[position : position + 1], 0.35)]
        if [sibling.kind for sibling in siblings[position : position + 2]] == ["expression_statement"] * 2:
            runs.append((siblings[position : position + 2], 0.08))
        for run, total in runs:
            text = lines_of(run[0], run[-1])
            removals = [Change(How.STATEMENT, moved, "") for moved in run]
            for gap, chance in shares(total, self._destinations(run, siblings)):
                yield plain_edit("move", chance, statement, *removals, gap.filled(text))
        loop = statement.parent.parent
        if loop.kind in ("for_statement", "for_range_loop") and statement is siblings[-1] and position:
            yield from self._split(loop, statement)

    def _destinations(self, run: Sequence[Node], siblings: Sequence[Node]) -> Iterator[tuple[Gap, float]]:
        block = run[0].parent
        first, last = siblings.index(run[0]), siblings.index(run[-1])
        weighted = []
        for at, gap in enumerate(gaps_of(block)):
            passed = siblings[at:first] if at < first else siblings[last + 1 : at]
            # To pass a declaration alone seldom changes a task.
            nearest_to_gap = passed[:1] if at < first else passed[-1:]
            if passed and len(passed) <= _FARTHEST_MOVE and not only_prints(nearest_to_gap[0]):
                weight = 0.2 if nearest_to_gap[0].kind == "declaration" else 1
                weighted.append((gap, weight * max(map(self._suspicion.within, passed)) / len(passed) ** 0.7))
        holder = block.parent.parent if block.parent.kind == "else_clause" else block.parent
        if holder.parent.kind == BLOCK:
            weighted.append((Gap(How.BEFORE, holder), 0.5 if first == 0 else 0.15))
            weighted.append((Gap(How.AFTER, holder), 0.5 if last == len(siblings) - 1 else 0.15))
        for neighbour in (*siblings[max(first - 1, 0) : first], *siblings[last + 1 : last + 2]):
            inner = neighbour.child("body") or neighbour.child("consequence")
            gaps = gaps_of(inner) if inner and inner.kind == BLOCK else []
            nearest = gaps[-1:] if neighbour.start < run[0].start else gaps[:1]
            weighted += [(gap, 0.5 if gap in nearest else 0.1) for gap in gaps]
        needed = [symbol for moved in run for symbol in self._supplies.variables_in(moved)]
        for gap, weight in weighted:
            visible = self._program.visible(gap.node)
            if all(visible.get(symbol.name) is symbol for symbol in needed):
                yield gap, weight

    def _split(self, loop: Node, last: Node) -> Iterator[Edit]:
        """The last statement gets a loop of its own, so that it runs after all turns of the others."""
        body = last.parent
        if loop.parent.kind == BLOCK:
            needed = (symbol for symbol in self._supplies.variables_in(last) if body.holds(symbol.node))
            declarations = dict.fromkeys(symbol.declaration.text for symbol in needed if symbol.sort is Sort.VARIABLE)
            head = loop.file.code[loop.start : body.start].strip()
            text = "\n    ".join([f"{head} {{", *declarations, last.text]) + "\n}"
            yield plain_edit("move", 0.04, last, Change(How.STATEMENT, last, ""), Change(How.AFTER, loop, text))

    def _replacements(self, statement: Node) -> Iterator[tuple[str, str, float]]:
        inner = statement.children[0] if statement.children else statement
        if statement.kind in ("break_statement", "continue_statement"):
            yield "jump", "break;" if statement.kind == "continue_statement" else "continue;", 0.3
        elif statement.kind == "return_statement" and statement.inside(*LOOPS):
            yield "jump", "continue;", 0.05
        elif statement.kind == "if_statement":
            yield from self._unwrapped(statement)
        elif statement.kind == "expression_statement":
            if inner.kind == "assignment_expression":
                for operator in self._other_operators(inner):
                    text = f"{inner.text_of('left')} {operator} {inner.text_of('right')};"
                    yield "operator", text, 0.01 if operator == "|=" else 0.1
            yield from self._guarded(statement)
        # Any other statement may be there for a need of the hardware that no rule knows.
        is_short = statement.last_line - statement.line < _LONGEST_MOVED
        is_cited = self._suspicion.seed_at(statement) >= CITED
        if statement.kind in ("expression_statement", "if_statement") and is_short and is_cited:
            yield "deletion", "", 0.012 if statement.kind == "if_statement" else 0.01

    def _other_operators(self, assignment: Node) -> Sequence[str]:
        left, right = map(self._program.type_of, assignment.children[:2])
        others = _ASSIGNMENTS.get(assignment.operator, ())
        if left in REGISTERS:
            return [operator for operator in others if operator in ("=", "+=")]
        # Only a number can be added.
        is_number = left in (*NUMBERS, BYTES, "") and right in NUMBERS
        return others if is_number or assignment.operator != "=" else ()

    def _unwrapped(self, test: Node) -> Iterator[tuple[str, str, float]]:
        body = test.child("consequence")
        if body and not test.child("alternative"):
            inner = statements_of(body) if body.kind == BLOCK else [body]
            if inner and inner[-1].kind not in _ENDINGS:
                yield "unwrap", lines_of(inner[0], inner[-1]), 0.1

    def _guarded(self, statement: Node) -> Iterator[tuple[str, str, float]]:
        heads = (
            (f"{_IFS[test.type]}({test.text})", test.weight)
            for test in self._supplies.reused(statement)
            if test.type in _IFS and re.search(r"[=!]=|>", test.text)
        )
        body = lines_of(statement).replace("\n", "\n    ")
        for head, chance in shares(0.03, heads, most=6):
            yield "condition", f"{head} {{\n    {body}\n}}", chance
