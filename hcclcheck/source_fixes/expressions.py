"""Other expressions for the place of one. Each kind is a slip that people make, with a guess of how often."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from hcclcheck.source_fixes.edits import TIGHTEST, UNARY, Code
from hcclcheck.source_fixes.program import (
    API_PREFIXES,
    BOOL,
    BYTES,
    CASTS,
    COMPARISONS,
    INT,
    INTEGER,
    LONG,
    NUMBERS,
    Program,
    Sort,
    Symbol,
    element_of,
)
from hcclcheck.source_fixes.supplies import (
    UNREAD,
    Supplies,
    Supply,
    likeness,
    place_of,
    renamed,
    shares,
    type_fit,
    words_of,
)
from hcclcheck.source_fixes.syntax import LOOPS, Node, callee, last_name

LEAVES = ("identifier", "qualified_identifier", "field_expression", "number_literal", "true", "false")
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


class Expressions:
    def __init__(self, program: Program, supplies: Supplies) -> None:
        self._program, self._supplies = program, supplies

    def others(self, site: Node) -> Iterator[Other]:
        node, type_name = site.bare, self._program.type_of(site)
        if self._is_status(site):
            yield from self._calls(node) if node.kind == "call_expression" else ()
            return
        yield from self._replacements(site)
        yield from self._parts(node)
        if node.kind == "binary_expression":
            yield from self._operators(node)
        elif node.kind == "call_expression":
            yield from self._calls(node)
        elif node.kind == "conditional_expression" and len(node.children) == 3:
            test, first, second = (Code.of(child).at_least(2) for child in node.children)
            yield Other("swap", Code(f"{test} ? {second} : {first}", 1), 0.06)
        elif node.kind == "sizeof_expression" and node.children:
            # Bytes where a count belongs.
            array = self._program.symbol(node.children[0].bare)
            if array and array.node.parent and (size := array.node.parent.child("size")):
                yield Other("count", Code.of(size), 0.2)
        if node.kind == "number_literal":
            # A test for 0 is seldom wrong.
            is_test = node.text == "0" and site.parent is not None and site.parent.operator in ("==", "!=")
            yield from (
                other._replace(chance=other.chance / (10 if is_test else 2)) for other in numbers_for(node.text)
            )
        if type_name == BOOL:
            yield from self._conditions(node)
        elif self.is_number(site):
            yield from self._arithmetic(site)
        elif type_name == "byte*":
            yield from self._offsets(site)

    def _is_status(self, site: Node) -> bool:
        """Whether it only tells success from failure, as the result of a call that does work."""
        type_name, parent = self._program.type_of(site), site.parent
        if site.role in ("consequence", "alternative") and parent and self._is_status(parent):
            return True
        if (
            type_name == "void"
            or type_name.endswith(("Result", "Error"))
            or (parent and parent.kind == "expression_statement")
        ):
            return True
        calls = (
            node.bare
            for node in (site, *site.bare.children[1:])
            if node is site or site.bare.kind == "conditional_expression"
        )
        is_checked = (
            parent is not None
            and parent.parent is not None
            and callee(parent.parent).isupper()
            and len(parent.children) == 1
        )
        is_checked = (
            is_checked and parent is not None and parent.parent is not None and parent.parent.parent is site.statement
        )
        return any(
            call.kind == "call_expression" and (is_checked or callee(call).startswith(API_PREFIXES)) for call in calls
        )

    def is_number(self, site: Node) -> bool:
        type_name = self._program.type_of(site)
        is_operand = site.parent is not None and site.parent.kind in ("binary_expression", "subscript_argument_list")
        return type_name in NUMBERS or (not type_name and (is_operand or site.bare.kind == "binary_expression"))

    def _replacements(self, site: Node) -> Iterator[Other]:
        node = site.bare
        target = self._target(site)
        type_name = self._program.type_of(site) or (target.type if target else "")
        # What has a field, or is assigned to, is no number just because its type is not known.
        if not type_name and (site.role == "argument" or site.statement.text.startswith(f"{site.text} = ")):
            return
        words = words_of(f"{node.text} {target.name if target else ''}")
        # The value may have the wrong type for its place, and that may be the slip.
        types = {type_name, *([target.type] if target and type_name in NUMBERS and target.type in NUMBERS else [])}
        same_place = self._supplies.uses[place_of(site)]

        # An index is often made of what its array's length is made of.
        indexed = site.parent.parent if site.parent and site.parent.kind == "subscript_argument_list" else None
        array = self._program.symbol(indexed.children[0]) if indexed else None
        lengths = {part.text for part in array.declaration.walk() if part.kind == "identifier"} if array else set()

        # The length itself is past the end.
        lengths = lengths if len(lengths) > 2 else set()

        def fitting(supplies: Iterable[Supply]) -> Iterator[tuple[Code, float]]:
            for code, given, weight, *_ in supplies:
                if fit := max(type_fit(wanted, given) for wanted in types):
                    known = 25 if code.text in lengths else 3 if same_place[code.text] else 1
                    yield code, weight * fit * likeness(words, code.text) * known

        is_leaf = node.kind in LEAVES
        siblings = list(fitting(self._supplies.siblings(node)))
        is_variable = is_leaf and not self._program.is_constant(node)
        yield from _others("constant", 0.3, siblings)
        yield from _others("name", 0.3 if is_variable else 0.15, fitting(self._supplies.names(site)))
        yield from _others("expression", 0.08 if is_leaf else 0.15, fitting(self._supplies.reused(site)))
        yield from _others("element", 0.03, fitting(self._elements(site)))
        if node.kind == "field_expression":
            yield from _others("field", 0.15, fitting(self._fields(node)))
        if siblings and type_name not in NUMBERS:
            yield from _others("cast", 0.15, self._casts(site, type_name))

    def _target(self, site: Node) -> Symbol | None:
        """The parameter or the variable that gets its value."""
        parent = site.parent
        if parent and parent.kind == "argument_list" and parent.parent:
            position = parent.children.index(site)
            return next((function.parameters[position] for function in self._program.called(parent.parent)), None)
        named = parent and site.role in ("value", "right") and parent.kind != "binary_expression" and parent.children[0]
        return self._program.symbol(named) if named else None

    def _fields(self, node: Node) -> Iterator[Supply]:
        base = node.children[0]
        for member in self._program.members_of(self._program.type_of(base).removesuffix("*")).values():
            if member.sort is Sort.FIELD:
                weight = 1 if self._program.reads(member) else UNREAD
                yield Supply(Code(node.text.removesuffix(last_name(node)) + member.name), member.type, weight)

    def _elements(self, site: Node) -> Iterator[Supply]:
        names = self._supplies.names(site)
        own = {part.text for part in site.walk()}
        indices = [name for name in names if name.type in NUMBERS and self._supplies.uses["[]"][name.code.text]]
        for array in names:
            element = element_of(array.type)
            for index in indices if element and element != "byte" else ():
                weight = array.weight * index.weight * (4 if index.code.text in own else 1)
                yield Supply(Code(f"{array.code.text}[{index.code.text}]"), element, weight)

    def _casts(self, site: Node, type_name: str) -> Iterator[tuple[Code, float]]:
        """A fixed value of an enum often stands where the caller's belongs, which has a like enum."""
        for name in self._supplies.names(site):
            members = self._program.members.get(name.type, {}).values()
            alike = likeness(words_of(type_name), name.type)
            if name.type != type_name and alike > 1 and any(member.sort is Sort.CONSTANT for member in members):
                yield Code(f"static_cast<{type_name}>({name.code.text})"), alike**2

    def _parts(self, node: Node) -> Iterator[Other]:
        """A term, a factor or a call that is too many."""
        type_name = self._program.type_of(node)
        parts = node.arguments if node.kind == "call_expression" else node.children
        if node.kind not in ("binary_expression", "call_expression", "conditional_expression", "unary_expression"):
            return
        for part in parts:
            if type_fit(type_name, self._program.type_of(part)) and (callee(node) not in CASTS or type_name == INT):
                yield Other("drop", Code.of(part), 0.06 if node.kind == "binary_expression" else 0.03)

    def _operators(self, node: Node) -> Iterator[Other]:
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
            yield Other("term", left.join("+", right).join("%", right), 0.05 if "-" in left.text else 0)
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

    def _arithmetic(self, site: Node) -> Iterator[Other]:
        node, code = site.bare, Code.of(site)
        around = site.parent.operator if site.parent and site.parent.kind == "binary_expression" else ""
        is_literal = node.kind == "number_literal"
        if not is_literal:
            # Within a sum, the same edit of the whole sum has the same effect.
            chance = 0.005 if around == "+" or (around == "-" and site.role == "left") else 0.04
            yield from (Other("off by one", code.join(sign, ONE), chance) for sign in "+-")
            yield from (Other("number", number, 0.015) for number in (ZERO, ONE))
            yield from (Other("factor", code.join(sign, Code("2")), 0.008) for sign in "*/")
        is_sum = around == "+"
        if not is_literal:
            yield from _others("unit", 0.5, self._in_other_units(site))
            yield from _others("rest", 0.5, self._rests(site))
        for operator, total in _TERMS.items() if not is_literal else ():
            is_repeated = (is_sum and operator in "+-") or (around == "*" and operator == "*")
            terms = ((code.join(operator, term), weight) for term, weight in self._operands(site, operator))
            yield from _others("term", total * (0.1 if is_repeated else 1), terms)
        if self._program.type_of(site) == LONG and not around:
            yield from _others("limit", 0.06, self._limits(site))
        if "<<" in node.text or (not around and "mask" in words_of(getattr(self._target(site), "name", ""))):
            yield from _others("mask", 0.15, self._masks(site))

    def _in_other_units(self, site: Node) -> Iterator[tuple[Code, float]]:
        """Elements stand where bytes belong, or bytes where elements do. The names tell."""
        symbol = self._program.symbol(site.bare)
        for name in self._supplies.names(site):
            is_twin = _is_product_of(name.symbol, site.text) or _is_product_of(symbol, name.code.text)
            if is_twin and name.type in NUMBERS and not _UNIT.search(name.code.text + site.text):
                yield name.code, 4
        target, parent = self._target(site), site.parent
        own, wanted = words_of(site.text), words_of(target.name if target else "")
        is_offset = parent is not None and parent.operator == "+" and self._program.type_of(parent) == BYTES
        if own & _OF_ELEMENTS and not own & _OF_BYTES and (is_offset or wanted & _OF_BYTES):
            operator = "*"
        elif own & _OF_BYTES and not own & _OF_ELEMENTS and wanted & _OF_ELEMENTS:
            operator = "/"
        else:
            return
        for name in (*self._supplies.names(site), *self._supplies.reused(site)):
            if name.type in NUMBERS and name.code.level == TIGHTEST and _UNIT.search(name.code.text):
                yield Code.of(site).join(operator, name.code), 10 * name.weight

    def _rests(self, site: Node) -> Iterator[tuple[Code, float]]:
        """In a loop, the smaller of a piece and the whole should be that of a piece and what is left."""
        call, loop = site.parent.parent if site.parent else None, site.inside(*LOOPS)
        if call and loop and callee(call) == "min" and " - " not in call.text:
            for name in self._supplies.names(site):
                if name.type in NUMBERS and name.symbol and loop.holds(name.symbol.node):
                    yield Code.of(site).join("-", name.code), 10 * name.weight

    def _offsets(self, site: Node) -> Iterator[Other]:
        code = Code.of(site)
        is_in_sum = site.parent is not None and site.parent.kind == "binary_expression"
        is_cast = site.parent is not None and site.parent.parent is not None and callee(site.parent.parent) in CASTS
        if not (is_in_sum or is_cast):
            terms = ((code.join("+", term), weight) for term, weight in self._operands(site, "+", wanted=LONG))
            yield from _others("term", 0.25, terms)

    def _operands(self, site: Node, operator: str, wanted: str = "") -> Iterator[tuple[Code, float]]:
        """Numbers for the right of this operator. Those that stand there elsewhere are likelier."""
        uses = self._supplies.uses[operator]
        wanted = wanted or self._program.type_of(site) or INT
        node = site.bare
        present = {part.bare.text for part in (node, *node.children) if part is node or node.operator == operator}
        # What the same statement has beside this operator is likelier still.
        beside = {part.bare.text for part in site.anchor.walk() if part.parent and part.parent.operator == operator}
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
                known = (1 + 3 * bool(factors[index.code.text])) * (1 + 3 * bool(factors[stride.code.text]))
                yield index.code.join("*", stride.code), index.weight * stride.weight * known

    def _limits(self, site: Node) -> Iterator[tuple[Code, float]]:
        """The last piece is shorter than the others."""
        code = Code.of(site)
        for loop in (node for node in site.ancestors() if node.kind in LOOPS):
            head = loop.child("condition")
            for test in head.walk() if head and not head.holds(site) else ():
                if test.kind == "binary_expression" and test.operator == "<":
                    rest = Code.of(test.children[1]).join("-", Code.of(test.children[0]))
                    yield _smaller(code, rest, site), 20 if self._program.type_of(test.children[0]) == LONG else 0.5
        for name in (*self._supplies.names(site), *self._supplies.reused(site)):
            if name.type == LONG:
                yield _smaller(code, name.code, site), name.weight * (3 if " - " in name.code.text else 0.5)

    def _masks(self, site: Node) -> Iterator[tuple[Code, float]]:
        own = {part.text for part in site.walk()}
        for name in self._supplies.names(site):
            if name.type == INT:
                weight = (
                    name.weight
                    * (5 if name.code.text in own else 1)
                    * (3 if self._supplies.uses["<<"][name.code.text] else 1)
                )
                yield ONE.join("<<", name.code), weight
                yield ONE.join("<<", name.code).join("-", ONE), weight

    def _conditions(self, node: Node) -> Iterator[Other]:
        code = Code.of(node)
        if node.operator not in (*COMPARISONS, "!"):
            negated = {"true": "false", "false": "true"}.get(code.text, f"!{code.at_least(TIGHTEST)}")
            yield Other("condition", Code(negated, UNARY), 0.04)
        if node.parent and node.parent.kind == "binary_expression":
            return
        clauses = [
            supply for supply in (*self._supplies.names(node), *self._supplies.reused(node)) if supply.type == BOOL
        ]
        for operator in ("&&", "||"):
            yield from _others(
                "condition", 0.05, ((code.join(operator, clause.code), clause.weight) for clause in clauses)
            )
        yield from _others("condition", 0.08, ((code.join("||", clause), 1) for clause in self._mirrored(node)))

    def _mirrored(self, node: Node) -> Iterator[Code]:
        """Both ends of a link have to agree, so a test of two ranks often needs its mirror image too."""
        for clause in (node, *(node.children if node.operator == "||" else ())):
            names = [symbol.name for symbol in self._supplies.variables_in(clause) if symbol.type == INT]
            for first, second in combinations(names, 2):
                yield Code.of(clause)._replace(text=renamed(clause.bare.text, {first: second, second: first}))

    def _calls(self, call: Node) -> Iterator[Other]:
        name, arguments, function = callee(call), call.arguments, call.child("function")
        if function is None or name in CASTS:
            return
        texts = [argument.text for argument in arguments]

        def written(name: str, texts: Iterable[str]) -> Code:
            called = re.sub(rf"\b{callee(call)}\b", name, function.text)
            return Code(f"{called}({', '.join(texts)})")

        if name in ("min", "max"):
            yield Other("callee", written("max" if name == "min" else "min", texts), 0.04)
            return
        types = list(map(self._program.type_of, arguments))
        for first, second in combinations(range(len(texts)), 2):
            if type_fit(types[first], types[second]) == 1:
                swapped = [
                    *texts[:first],
                    texts[second],
                    *texts[first + 1 : second],
                    texts[first],
                    *texts[second + 1 :],
                ]
                yield Other("swap", written(name, swapped), 0.06 / (second - first))
        for own in self._program.called(call)[:1]:
            others = ((written(other.name, texts), fit) for other, fit in self._like_functions(own, len(texts)))
            yield from _others("callee", 0.12, others)
            left_out = next(iter(own.parameters[len(texts) :]), None)
            if left_out and arguments and left_out.type in NUMBERS:
                values = (
                    self._masks(call) if "mask" in left_out.name.lower() else self._operands(call, "", left_out.type)
                )
                yield from _others(
                    "argument", 0.06, ((written(name, [*texts, value.text]), weight) for value, weight in values)
                )

    def _like_functions(self, own: Symbol, count: int) -> Iterator[tuple[Symbol, float]]:
        def types(function: Symbol) -> list[str]:
            return sorted(parameter.type if parameter else "" for parameter in function.parameters[:count])

        is_users = own.node.file in self._program.files
        for other in (functions[0] for functions in self._program.functions.values()):
            if (
                other.name != own.name
                and (other.node.file in self._program.files) == is_users
                and other.type == own.type
            ):
                has_count = len(other.parameters) == count or len(other.parameters) == len(own.parameters)
                if has_count and types(other) == types(own):
                    novelty = UNREAD if is_users and not self._program.reads(other) else 1
                    yield other, novelty * likeness(words_of(own.name), other.name) ** 2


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


def _others(kind: str, total: float, weighted: Iterable[tuple[Code, float]]) -> Iterator[Other]:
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
