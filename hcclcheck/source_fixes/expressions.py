"""Other expressions for the place of one. Each kind is a slip that people make, with a guess of how often."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from hcclcheck.source_fixes.arithmetic import Arithmetic, Other, numbers_for, shared
from hcclcheck.source_fixes.edits import TIGHTEST, UNARY, Code
from hcclcheck.source_fixes.program import Program
from hcclcheck.source_fixes.supplies import (
    UNREAD,
    Supplies,
    Supply,
    likeness,
    place_of,
    renamed,
    type_fit,
    words_of,
)
from hcclcheck.source_fixes.symbols import (
    API_PREFIXES,
    BOOL,
    BYTES,
    CASTS,
    COMPARISONS,
    INT,
    NUMBERS,
    Sort,
    Symbol,
    element_of,
)
from hcclcheck.source_fixes.syntax import Node, callee, calls_giving, checks_a_call, last_name

LEAVES = ("identifier", "qualified_identifier", "field_expression", "number_literal", "true", "false")


class Expressions:
    def __init__(self, program: Program, supplies: Supplies) -> None:
        self._program, self._supplies = program, supplies
        self._arithmetic = Arithmetic(program, supplies)

    def others(self, site: Node) -> Iterator[Other]:
        node, type_name = site.bare, self._program.type_of(site)
        if self._is_status(site):
            yield from self._calls(node) if node.kind == "call_expression" else ()
            return
        yield from self._replacements(site)
        yield from self._parts(node)
        if node.kind == "binary_expression":
            yield from self._arithmetic.operators(node)
        elif node.kind == "call_expression":
            yield from self._calls(node)
        elif node.kind == "conditional_expression" and len(node.children) == 3:
            test, first, second = (Code.of(child).at_least(2) for child in node.children)
            yield Other("swap", Code(f"{test} ? {second} : {first}", 1), 0.06)
        elif node.kind == "sizeof_expression" and node.children:
            # Bytes where a count belongs.
            array = self._program.symbol(node.children[0].bare)
            if array and (size := array.node.parent.child("size")):
                yield Other("count", Code.of(size), 0.2)
        if node.kind == "number_literal":
            # A test for 0 is seldom wrong.
            is_test = node.text == "0" and site.parent.operator in ("==", "!=")
            for other in numbers_for(node.text):
                yield other._replace(chance=other.chance / (10 if is_test else 2))
        if type_name == BOOL:
            yield from self._conditions(node)
        elif self._is_number(site):
            yield from self._arithmetic.numbers(site)
        elif type_name == BYTES:
            yield from self._arithmetic.offsets(site)

    def _is_status(self, site: Node) -> bool:
        """Whether it only tells success from failure, as the result of a call that does work."""
        type_name, parent = self._program.type_of(site), site.parent
        if site.role in ("consequence", "alternative") and self._is_status(parent):
            return True
        if type_name == "void" or type_name.endswith(("Result", "Error")) or parent.kind == "expression_statement":
            return True
        return checks_a_call(parent.parent) or any(callee(call).startswith(API_PREFIXES) for call in calls_giving(site))

    def _is_number(self, site: Node) -> bool:
        type_name = self._program.type_of(site)
        is_operand = site.parent.kind in ("binary_expression", "subscript_argument_list")
        return type_name in NUMBERS or (not type_name and (is_operand or site.bare.kind == "binary_expression"))

    def _replacements(self, site: Node) -> Iterator[Other]:
        node = site.bare
        target = self._program.target_of(site)
        type_name = self._program.type_of(site) or (target.type if target else "")
        # What has a field, or is assigned to, is no number just because its type is not known.
        if not type_name and (site.role == "argument" or site.statement.text.startswith(f"{site.text} = ")):
            return
        words = words_of(f"{node.text} {target.name if target else ''}")
        # The value may have the wrong type for its place, and that may be the slip.
        types = {type_name, *([target.type] if target and type_name in NUMBERS and target.type in NUMBERS else [])}
        same_place = self._supplies.uses[place_of(site)]

        # An index is often made of what its array's length is made of.
        is_index = site.parent.kind == "subscript_argument_list"
        array = self._program.symbol(site.parent.parent.children[0]) if is_index else None
        lengths = {name.text for name in array.declaration.find("identifier")} if array else set()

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
        yield from shared("constant", 0.3, siblings)
        yield from shared("name", 0.3 if is_variable else 0.15, fitting(self._supplies.names(site)))
        yield from shared("expression", 0.08 if is_leaf else 0.15, fitting(self._supplies.reused(site)))
        yield from shared("element", 0.03, fitting(self._elements(site)))
        if node.kind == "field_expression":
            yield from shared("field", 0.15, fitting(self._fields(node)))
        if siblings and type_name not in NUMBERS:
            yield from shared("cast", 0.15, self._casts(site, type_name))

    def _fields(self, node: Node) -> Iterator[Supply]:
        base = node.children[0]
        for member in self._program.members_of(self._program.type_of(base).removesuffix("*")).values():
            if member.sort is Sort.FIELD:
                weight = 1 if self._program.reads(member) else UNREAD
                yield Supply(Code(node.text.removesuffix(last_name(node)) + member.name), member.type, weight)

    def _elements(self, site: Node) -> Iterator[Supply]:
        names = self._supplies.names(site)
        present = {part.text for part in site.walk()}
        indices = [name for name in names if name.type in NUMBERS and self._supplies.uses["[]"][name.text]]
        for array in names:
            element = element_of(array.type)
            for index in indices if element and element != "byte" else ():
                weight = array.weight * index.weight * (4 if index.text in present else 1)
                yield Supply(Code(f"{array.text}[{index.text}]"), element, weight)

    def _casts(self, site: Node, type_name: str) -> Iterator[tuple[Code, float]]:
        """A fixed value of an enum often stands where the caller's belongs, which has a like enum."""
        for name in self._supplies.names(site):
            members = self._program.members.get(name.type, {}).values()
            alike = likeness(words_of(type_name), name.type)
            if name.type != type_name and alike > 1 and any(member.sort is Sort.CONSTANT for member in members):
                yield Code(f"static_cast<{type_name}>({name.text})"), alike**2

    def _parts(self, node: Node) -> Iterator[Other]:
        """A term, a factor or a call that is too many."""
        type_name = self._program.type_of(node)
        parts = node.arguments if node.kind == "call_expression" else node.children
        if node.kind not in ("binary_expression", "call_expression", "conditional_expression", "unary_expression"):
            return
        for part in parts:
            if type_fit(type_name, self._program.type_of(part)) and (callee(node) not in CASTS or type_name == INT):
                yield Other("drop", Code.of(part), 0.06 if node.kind == "binary_expression" else 0.03)

    def _conditions(self, node: Node) -> Iterator[Other]:
        code = Code.of(node)
        if node.operator not in (*COMPARISONS, "!"):
            negated = {"true": "false", "false": "true"}.get(code.text, f"!{code.at_least(TIGHTEST)}")
            yield Other("condition", Code(negated, UNARY), 0.04)
        if node.parent.kind == "binary_expression":
            return
        clauses = [supply for supply in self._supplies.values(node) if supply.type == BOOL]
        for operator in ("&&", "||"):
            joined = ((code.join(operator, clause.code), clause.weight) for clause in clauses)
            yield from shared("condition", 0.05, joined)
        yield from shared("condition", 0.08, ((code.join("||", clause), 1) for clause in self._mirrored(node)))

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
                swapped = list(texts)
                swapped[first], swapped[second] = texts[second], texts[first]
                yield Other("swap", written(name, swapped), 0.06 / (second - first))
        for called in self._program.called(call)[:1]:
            others = ((written(other.name, texts), fit) for other, fit in self._like_functions(called, len(texts)))
            yield from shared("callee", 0.12, others)
            left_out = next(iter(called.parameters[len(texts) :]), None)
            if left_out and arguments and left_out.type in NUMBERS:
                is_mask = "mask" in left_out.name.lower()
                values = self._arithmetic.masks(call) if is_mask else self._arithmetic.operands(call, "", left_out.type)
                longer = ((written(name, [*texts, value.text]), weight) for value, weight in values)
                yield from shared("argument", 0.06, longer)

    def _like_functions(self, called: Symbol, count: int) -> Iterator[tuple[Symbol, float]]:
        """Those that could take the same `count` arguments, each with its weight."""

        def signature(function: Symbol) -> object:
            types = sorted(parameter.type if parameter else "" for parameter in function.parameters[:count])
            return self._program.is_users(function), function.type, types

        for other, *_ in self._program.functions.values():
            has_count = len(other.parameters) in (count, len(called.parameters))
            if other.name != called.name and has_count and signature(other) == signature(called):
                yield other, self._supplies.novelty(other) * likeness(words_of(called.name), other.name) ** 2
