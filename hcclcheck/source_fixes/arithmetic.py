"""Other numbers and addresses for the place of one: an operator, a term or a unit is wrong."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hcclcheck.source_fixes.edits import TIGHTEST, Code
from hcclcheck.source_fixes.program import INTEGER, Program
from hcclcheck.source_fixes.supplies import (
    Supplies,
    shares,
    type_fit,
    words_of,
)
from hcclcheck.source_fixes.symbols import (
    BOOL,
    BYTES,
    CASTS,
    COMPARISONS,
    INT,
    LONG,
    NUMBERS,
    Symbol,
)
from hcclcheck.source_fixes.syntax import LOOPS, Node, callee

ONE, ZERO = Code("1"), Code("0")
_TERMS = {"+": 0.1, "*": 0.08, "-": 0.03, "/": 0.03, "%": 0.02}
_OPERATORS = {
    "+": {"-": 0.04, "*": 0.02},
    "-": {"+": 0.05},
    "*": {"+": 0.02, "/": 0.015},
    "/": {"%": 0.05, "*": 0.03},
    "%": {"/": 0.05},
    "<<": {">>": 0.03},
    ">>": {"<<": 0.03},
    "&": {"|": 0.05, "^": 0.02},
    "|": {"&": 0.02, "^": 0.01},
    "^": {"|": 0.02, "+": 0.02, "&": 0.01},
    "&&": {"||": 0.05},
    "||": {"&&": 0.05},
    "<": {"<=": 0.08, ">": 0.02, ">=": 0.02, "!=": 0.02},
    "<=": {"<": 0.15, ">=": 0.02, ">": 0.02},
    ">": {">=": 0.08, "<": 0.02, "<=": 0.02, "!=": 0.02},
    ">=": {">": 0.1, "<": 0.02, "<=": 0.02},
    "==": {"!=": 0.06, "<": 0.01, ">=": 0.01},
    "!=": {"==": 0.06, "<": 0.01},
}
_OF_ELEMENTS = frozenset({"count", "cnt", "elem", "element"})
_OF_BYTES = frozenset({"byte", "size", "offset", "off", "len", "length", "stride"})
_UNIT = re.compile(r"(?i)(type|data|elem(ent)?)_?(size|bytes|width)|unit|sizeof")
# A larger number is a size or a limit. To raise one only puts a fault off.
_LARGEST_COUNT = 64
# Where few names are in scope, the right one is often not among them.
_DOUBT = 8


class Other(NamedTuple):
    kind: str
    code: Code
    chance: float


class Arithmetic:
    def __init__(self, program: Program, supplies: Supplies) -> None:
        self._program, self._supplies = program, supplies

    def operators(self, node: Node) -> Iterator[Other]:
        if len(node.children) != 2 or node.operator not in _OPERATORS:
            return
        first, second = (child.bare for child in node.children)
        left, right, operator = Code.of(first), Code.of(second), node.operator
        is_pointer = self._program.type_of(first).endswith("*")
        for other, chance in _OPERATORS[operator].items():
            if not (is_pointer and other == "*"):
                yield Other("operator", left.join(other, right), chance)
        if operator in ("-", "/", "%", "<<") and not is_pointer:
            yield Other("swap", right.join(operator, left), 0.02)
        if operator == "/" and f"+ {right.text} - 1" not in left.text:
            yield Other("round", left.join("+", right).join("-", ONE).join("/", right), 0.08)
        if operator in ("/", "%") and first.kind == "binary_expression":
            yield from (Other("round", Code.of(part).join(operator, right), 0.02) for part in _first_terms(first))
        if operator == "%":
            if "-" in left.text:
                yield Other("term", left.join("+", right).join("%", right), 0.05)
            yield from (Other("direction", turned.join("%", right), 0.1) for turned in _turned(first, right))
        if operator in COMPARISONS or self._program.type_of(node) == BOOL or is_pointer:
            return
        # Parentheses in the wrong place.
        if first.kind == "binary_expression" and first.operator in _OPERATORS:
            one, two = map(Code.of, first.children)
            yield Other("grouping", one.join(first.operator, two.join(operator, right)), 0.03)
        if second.kind == "binary_expression" and second.operator in _OPERATORS:
            one, two = map(Code.of, second.children)
            yield Other("grouping", left.join(operator, one).join(second.operator, two), 0.06)

    def numbers(self, site: Node) -> Iterator[Other]:
        node, code = site.bare, Code.of(site)
        around = site.parent.operator if site.parent.kind == "binary_expression" else ""
        if node.kind != "number_literal":
            # Within a sum, the same edit of the whole sum has the same effect.
            chance = 0.005 if around == "+" or (around == "-" and site.role == "left") else 0.04
            yield from (Other("off by one", code.join(sign, ONE), chance) for sign in "+-")
            yield from (Other("number", number, 0.015) for number in (ZERO, ONE))
            yield from (Other("factor", code.join(sign, Code("2")), 0.008) for sign in "*/")
            yield from shared("unit", 0.5, self._in_other_units(site))
            yield from shared("rest", 0.5, self._rests(site))
            for operator, total in _TERMS.items():
                is_repeated = (around == "+" and operator in "+-") or (around == "*" and operator == "*")
                terms = ((code.join(operator, term), weight) for term, weight in self.operands(site, operator))
                yield from shared("term", total * (0.1 if is_repeated else 1), terms)
        if self._program.type_of(site) == LONG and not around:
            yield from shared("limit", 0.06, self._limits(site))
        if "<<" in node.text or (not around and "mask" in self._words_of_target(site)):
            yield from shared("mask", 0.15, self.masks(site))

    def _words_of_target(self, site: Node) -> frozenset[str]:
        target = self._program.target_of(site)
        return words_of(target.name if target else "")

    def _in_other_units(self, site: Node) -> Iterator[tuple[Code, float]]:
        """Elements stand where bytes belong, or bytes where elements do. The names tell."""
        symbol = self._program.symbol(site.bare)
        for name in self._supplies.names(site):
            is_twin = _is_product_of(name.symbol, site.text) or _is_product_of(symbol, name.text)
            if is_twin and name.type in NUMBERS and not _UNIT.search(name.text + site.text):
                yield name.code, 4
        given, wanted = words_of(site.text), self._words_of_target(site)
        is_offset = site.parent.operator == "+" and self._program.type_of(site.parent) == BYTES
        if given & _OF_ELEMENTS and not given & _OF_BYTES and (is_offset or wanted & _OF_BYTES):
            operator = "*"
        elif given & _OF_BYTES and not given & _OF_ELEMENTS and wanted & _OF_ELEMENTS:
            operator = "/"
        else:
            return
        for name in self._supplies.values(site):
            if name.type in NUMBERS and name.code.level == TIGHTEST and _UNIT.search(name.text):
                yield Code.of(site).join(operator, name.code), 10 * name.weight

    def _rests(self, site: Node) -> Iterator[tuple[Code, float]]:
        """In a loop, the smaller of a piece and the whole should be that of a piece and what is left."""
        call, loop = site.parent.parent, site.inside(*LOOPS)
        if loop and callee(call) == "min" and " - " not in call.text:
            for name in self._supplies.names(site):
                if name.type in NUMBERS and name.symbol and loop.holds(name.symbol.node):
                    yield Code.of(site).join("-", name.code), 10 * name.weight

    def offsets(self, site: Node) -> Iterator[Other]:
        code = Code.of(site)
        if site.parent.kind != "binary_expression" and callee(site.parent.parent) not in CASTS:
            terms = ((code.join("+", term), weight) for term, weight in self.operands(site, "+", wanted=LONG))
            yield from shared("term", 0.25, terms)

    def operands(self, site: Node, operator: str, wanted: str = "") -> Iterator[tuple[Code, float]]:
        """Numbers for the right of this operator. Those that stand there elsewhere are likelier."""
        uses = self._supplies.uses[operator]
        wanted = wanted or self._program.type_of(site) or INT
        node = site.bare
        present = {part.bare.text for part in (node, *node.children) if part is node or node.operator == operator}
        # What the same statement has beside this operator is likelier still.
        beside = {part.bare.text for part in site.anchor.walk() if part.parent.operator == operator}
        for code, given, weight, *_ in self._supplies.names(site):
            if given in NUMBERS and code.text not in present:
                fit = (1 if operator == "*" else type_fit(wanted, given)) * (3 if code.text in beside else 1)
                yield code, weight * fit * (1 + 4 * min(uses[code.text], 2))
        for code, given, weight, *_ in self._supplies.reused(site):
            if given in NUMBERS:
                yield code, weight * type_fit(wanted, given) * (3 if uses[code.text] else 0.15)
        if operator == "+" and wanted == LONG:
            yield from shares(4, self._products(site), most=12)

    def _products(self, site: Node) -> Iterator[tuple[Code, float]]:
        """An index times a stride."""
        factors = self._supplies.uses["*"]
        names = [name for name in self._supplies.names(site) if name.weight >= 0.5]
        for index in (name for name in names if name.type == INT):
            for stride in (name for name in names if name.type == LONG):
                known = (4 if factors[index.text] else 1) * (4 if factors[stride.text] else 1)
                yield index.code.join("*", stride.code), index.weight * stride.weight * known

    def _limits(self, site: Node) -> Iterator[tuple[Code, float]]:
        """The last piece is shorter than the others."""
        code = Code.of(site)
        for loop in (node for node in site.ancestors() if node.kind in LOOPS):
            head = loop.child("condition")
            for test in head.find("binary_expression") if head and not head.holds(site) else ():
                if test.operator == "<":
                    rest = Code.of(test.children[1]).join("-", Code.of(test.children[0]))
                    yield _smaller(code, rest, site), 20 if self._program.type_of(test.children[0]) == LONG else 0.5
        for name in self._supplies.values(site):
            if name.type == LONG:
                yield _smaller(code, name.code, site), name.weight * (3 if " - " in name.text else 0.5)

    def masks(self, site: Node) -> Iterator[tuple[Code, float]]:
        present, shifts = {part.text for part in site.walk()}, self._supplies.uses["<<"]
        for name in self._supplies.names(site):
            if name.type == INT:
                weight = name.weight * (5 if name.text in present else 1) * (3 if shifts[name.text] else 1)
                yield ONE.join("<<", name.code), weight
                yield ONE.join("<<", name.code).join("-", ONE), weight


def numbers_for(literal: str) -> Iterator[Other]:
    match = INTEGER.fullmatch(literal)
    if match is None:
        return
    value = int(match[1], 0)
    chances = {value // 2: 0.03, value - 1: 0.02}
    if value <= _LARGEST_COUNT:
        chances = {
            value * 2: 0.03,
            value // 2: 0.03,
            value + 2: 0.02,
            0: 0.04,
            1: 0.04,
            value - 1: 0.1,
            value + 1: 0.12,
        }
    form = "{:#x}" if "x" in literal.lower() else "{}"
    for other, chance in chances.items():
        if other >= 0 and other != value:
            yield Other("number", Code(form.format(other) + match[2]), chance)


def shared(kind: str, total: float, weighted: Iterable[tuple[Code, float]]) -> Iterator[Other]:
    """Each with its share of the total chance."""
    return (Other(kind, code, chance) for code, chance in shares(total, weighted, doubt=_DOUBT))


def _is_product_of(symbol: Symbol | None, factor: str) -> bool:
    value = symbol.value if symbol else None
    return value is not None and value.operator in ("*", "/") and any(part.text == factor for part in value.children)


def _turned(place: Node, ranks: Code) -> Iterator[Code]:
    """The other way round a ring: `rank + step` and `rank + ranks - step` for each other."""
    if place.kind != "binary_expression" or len(place.children) != 2:
        return
    start, step = (child.bare for child in place.children)
    if place.operator == "+" and step.text != ranks.text:
        yield Code.of(start).join("+", ranks).join("-", Code.of(step))
    elif place.operator == "+" and start.operator == "-":
        yield Code.of(start.children[0]).join("+", Code.of(start.children[-1]))
    elif place.operator == "-" and start.operator == "+" and start.children[-1].text == ranks.text:
        yield Code.of(start.children[0]).join("+", Code.of(step))


def _first_terms(node: Node) -> Iterator[Node]:
    while node.kind == "binary_expression" and node.operator in ("+", "-"):
        node = node.children[0].bare
        yield node


def _smaller(first: Code, second: Code, site: Node) -> Code:
    """The file may not include <algorithm>."""
    if re.search(r"std::m(in|ax)\b|<algorithm>", site.file.code):
        return Code(f"std::min<uint64_t>({first.text}, {second.text})")
    return Code(f"{first.join('<', second).text} ? {first.at_least(2)} : {second.at_least(2)}", 1)
