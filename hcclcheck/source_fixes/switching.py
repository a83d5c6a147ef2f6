"""The text in which many edits stand at once, each behind a switch. runtime/switch.h has the words that it uses."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hcclcheck.source_fixes.edits import Edit, How
from hcclcheck.source_fixes.syntax import Node, SourceFile

# At one node, from the outermost switch to the innermost.
_NESTING = (How.BEFORE, How.AFTER, How.STATEMENT, How.VALUE)


class SwitchedText(NamedTuple):
    text: str
    # By line, the edits that an error there may come from. Each has lines of its own, so that is often just one.
    suspects: Mapping[int, Sequence[int]]
    own_lines: frozenset[int]


class _Piece(NamedTuple):
    text: str
    number: int = 0  # of the edit that it belongs to


class _Mark(NamedTuple):
    """Where the switch of a node opens or closes. Marks sort into the order of the text."""

    offset: int
    opens: bool
    order: tuple[int, int]
    pieces: Sequence[_Piece]
    numbers: Sequence[int]


def switched_texts(edits: Mapping[int, Edit]) -> dict[SourceFile, SwitchedText]:
    """`edits` are by their numbers, which start at 1."""
    choices: dict[tuple[Node, How], list[_Piece]] = defaultdict(list)
    for number, edit in edits.items():
        for how, node, text in edit.switches:
            choices[node, how].append(_Piece(text, number))
    marks: dict[SourceFile, list[_Mark]] = defaultdict(list)
    for (node, how), listed in choices.items():
        marks[node.file] += _marks(node, how, listed)
    return {file: _woven(file, sorted(of_file)) for file, of_file in marks.items()}


def _marks(node: Node, how: How, choices: Sequence[_Piece]) -> Iterator[_Mark]:
    line_end = " \\\n" if node.inside("macro_body") else "\n"

    def lines(form: str) -> list[_Piece]:
        pieces = []
        for text, number in choices:
            line = form.format(on=f"HCCLCHECK_ON({number})", new=text.replace("\n", line_end), old=node.text)
            pieces.append(_Piece(line_end + line, number))
        return pieces

    opening, closing = [], []
    if how is How.VALUE:
        chosen = lines("{on} ? (::hcclcheck_switch::Like<decltype(({old}))>)({new}) :")
        opening, closing = [_Piece("("), *chosen, _Piece(f"{line_end}(")], [_Piece(f")){line_end}")]
    elif how is How.STATEMENT:
        opening, closing = [_Piece("{"), *lines("if ({on}) {{ {new} }} else"), _Piece(f"{line_end}{{")], [_Piece("}}")]
    elif how is How.BEFORE:
        opening = [*lines("if ({on}) {{ {new} }}"), _Piece(line_end)]
    else:
        closing = [*lines("if ({on}) {{ {new} }}"), _Piece(line_end)]
    size, depth, numbers = node.end - node.start, _NESTING.index(how), [choice.number for choice in choices]
    yield _Mark(node.start, True, (-size, depth), opening, numbers)
    yield _Mark(node.end, False, (size, -depth), closing, numbers)


def _woven(file: SourceFile, marks: Sequence[_Mark]) -> SwitchedText:
    parts: list[str] = []
    suspects: dict[int, list[int]] = defaultdict(list)
    owners: dict[int, list[int]] = {}
    open_marks: list[_Mark] = []
    line, done = 1, 0
    for mark in marks:
        between = file.text[done : mark.offset]
        parts.append(between)
        for spanned in range(line, line + between.count("\n") + 1) if open_marks and between.strip() else ():
            suspects[spanned] += open_marks[-1].numbers
        line, done = line + between.count("\n"), mark.offset
        suspects[line] += mark.numbers if mark.pieces else ()
        for text, number in mark.pieces:
            parts.append(text)
            if number:
                owners |= {line + step + 1: [number] for step in range(text.count("\n"))}
            line += text.count("\n")
        if mark.opens:
            open_marks.append(mark)
        else:
            open_marks.pop()
    return SwitchedText("".join(parts) + file.text[done:], {**suspects, **owners}, frozenset(owners))
