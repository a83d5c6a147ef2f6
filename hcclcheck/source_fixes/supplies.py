"""What an edit can put at a place: the names in scope there, and expressions from elsewhere whose names are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple, TypeVar

from hcclcheck.source_fixes.edits import Code
from hcclcheck.source_fixes.program import Program, class_of
from hcclcheck.source_fixes.symbols import BOOL, CASTS, INT, LONG, NUMBERS, Sort, Symbol, element_of
from hcclcheck.source_fixes.syntax import LOOPS, Node, SourceFile, callee, is_logging

_Item = TypeVar("_Item")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_REUSABLE = (
    "binary_expression", "call_expression", "subscript_expression", "conditional_expression", "pointer_expression",
    "field_expression",
)  # fmt: skip
_LONGEST_REUSED = 90
_MOST_REUSED = 200
_MOST_CONSTANTS = 60
# A name that is declared and never read is often the one that a slip has left out.
UNREAD = 8
_OF_ONE_FAMILY = 3


class Supply(NamedTuple):
    code: Code
    type: str
    weight: float
    symbol: Symbol | None = None  # if it is a name or a field
    is_fixed: bool = False  # it is a field of something const

    @property
    def text(self) -> str:
        return self.code.text

    def fit_for(self, symbol: Symbol) -> float:
        """How well it stands for that variable or parameter, by its type and its words."""
        return type_fit(symbol.type, self.type) * likeness(words_of(symbol.name), self.text) ** 2 * self.weight


@cache
def words_of(text: str) -> frozenset[str]:
    """`slot` and `byte` for `chunk.slotBytes`, with `chunk`."""
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(text))


@cache
def likeness(words: frozenset[str], text: str) -> float:
    """1 if the text shares no word."""
    others = words_of(text)
    return 1 + 8 * len(words & others) / (len(words | others) or 1)


def _family(name: str) -> str:
    """`slot` for `kSlotToken` and for `SLOT_TOKEN`."""
    return next((word.lower() for word in _WORD.findall(name) if len(word) > 1), "")


def type_fit(wanted: str, given: str) -> float:
    if wanted == given:
        return 1
    if {wanted, given} <= NUMBERS:
        return 0.4
    return 0.3 if not (wanted and given) and (wanted or given) in NUMBERS else 0


def shares(
    total: float, weighted: Iterable[tuple[_Item, float]], most: int = 25, doubt: float = 0
) -> list[tuple[_Item, float]]:
    """The heaviest items, each with its share of the total. `doubt` is the weight of "none of these"."""
    listed = sorted((pair for pair in weighted if pair[1]), key=itemgetter(1), reverse=True)
    whole = doubt + sum(weight for _, weight in listed)
    return [(item, total * weight / whole) for item, weight in listed[:most]]


def renamed(text: str, names: Mapping[str, str]) -> str:
    """A field of the same name stays."""
    return re.sub(r"(?<![\w.])(?<!->)(?<!::)\w+", lambda match: names.get(match[0], match[0]), text) if names else text


def place_of(site: Node) -> str:
    """Where an argument or an index stands, as `Supplies.uses` names it."""
    parent = site.parent
    if parent.kind == "argument_list":
        return f"{callee(parent.parent)} {parent.children.index(site)}"
    return "[]" if parent.kind == "subscript_argument_list" else ""


class Supplies:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._names = cache(lambda anchor: list(self._all_names(anchor)))
        self._reused = cache(self._all_reused)
        self.siblings = cache(self._siblings)
        self.variables_in = cache(self._variables_in)
        self._methods_in = cache(self._methods_called)
        self._expressions: dict[SourceFile, list[Node]] = defaultdict(list)
        # How often each text is an operand of an operator, an index, or an argument at a place of a function.
        self.uses: dict[str, Counter[str]] = defaultdict(Counter)
        for node in program.nodes:
            self._note(node)

    def names(self, at: Node) -> list[Supply]:
        """Variables, their fields, and the user's constants."""
        return self._names(at.anchor)

    def reused(self, at: Node) -> list[Supply]:
        """Expressions from nearby."""
        return self._reused(at.anchor)

    def values(self, at: Node) -> list[Supply]:
        return self.names(at) + self.reused(at)

    def _all_reused(self, anchor: Node) -> list[Supply]:
        nearest = sorted(self._expressions[anchor.file], key=lambda node: abs(node.start - anchor.start))
        supplies: dict[str, Supply] = {}
        for node in nearest[:_MOST_REUSED]:
            for names, fit in self.adaptations([node], anchor):
                code = Code.of(node)._replace(text=renamed(node.text, names))
                weight = fit * (1 if node.function is anchor.function else 0.4)
                supplies.setdefault(code.text, Supply(code, self._program.type_of(node), weight))
        named = {supply.text for supply in self.names(anchor)}
        return [supply for text, supply in supplies.items() if text not in named]

    def _siblings(self, node: Node) -> list[Supply]:
        """For a constant, the others of its enum, or those that are declared next to it."""
        symbol = self._program.symbol(node)
        if symbol is None or symbol.sort is not Sort.CONSTANT:
            return []
        prefix = node.text.removesuffix(symbol.name)
        siblings = []
        for other in self._program.symbols:
            is_near = other.node.file is symbol.node.file and abs(other.node.line - symbol.node.line) < 12
            is_kin = other.owner == symbol.owner and other.scope is symbol.scope and (symbol.owner or is_near)
            if other.sort is Sort.CONSTANT and other is not symbol and is_kin:
                kinship = _OF_ONE_FAMILY if _family(other.name) == _family(symbol.name) else 1
                siblings.append(Supply(Code(prefix + other.name), other.type, kinship * self.novelty(other), other))
        return siblings

    def _variables_in(self, node: Node) -> list[Symbol]:
        """The local variables and the members that it names, and that are declared outside it."""
        named = dict.fromkeys(map(self._program.symbol, node.find("identifier")))
        outer = (symbol for symbol in named if symbol and not node.holds(symbol.node))
        return [symbol for symbol in outer if symbol.scope or symbol.sort is Sort.FIELD]

    def adaptations(self, nodes: Sequence[Node], at: Node) -> Iterator[tuple[dict[str, str], float]]:
        """Ways to put this code at another place: the names to change, and how likely that is."""
        visible = self._program.visible(at)
        if any(method not in visible for node in nodes for method in self._methods_in(node)):
            return
        missing = [
            symbol
            for symbol in dict.fromkeys(symbol for node in nodes for symbol in self.variables_in(node))
            if symbol.name not in visible or not type_fit(symbol.type, visible[symbol.name].type)
        ]
        if not missing:
            yield {}, 1
        elif len(missing) == 1:
            (symbol,) = missing
            fits = ((name.text, name.fit_for(symbol)) for name in self.names(at))
            yield from (({symbol.name: name}, fit) for name, fit in shares(1, fits, most=2))

    def _methods_called(self, node: Node) -> list[str]:
        """Those that it calls on `this`."""
        members = self._program.members_of(class_of(node))
        calls = (call for call in node.find("call_expression") if callee(call) in members)
        return [callee(call) for call in calls if call.text.startswith(callee(call))]

    def _note(self, node: Node) -> None:
        parent = node.parent
        if not node.function:
            return
        if parent.kind in ("binary_expression", "assignment_expression"):
            operator = parent.operator if parent.kind == "binary_expression" else parent.operator[:-1]
            if node.role == "right" or operator in ("*", "+"):
                self.uses[operator][node.bare.text] += 1
        elif place := place_of(node):
            self.uses[place][node.text] += 1
        if node.kind in _REUSABLE and self._is_reusable(node):
            self._expressions[node.file].append(node)

    def _is_reusable(self, node: Node) -> bool:
        """Whether it is short, and gives a value with no other effect."""
        if node.is_broken or node.role == "function" or len(node.text) > _LONGEST_REUSED or node.inside("macro_body"):
            return False
        if node.find("assignment_expression", "update_expression", "lambda_expression", "string_literal"):
            return False
        return all(map(self._only_computes, node.find("call_expression"))) and bool(self._program.type_of(node))

    def _only_computes(self, call: Node) -> bool:
        if callee(call) in (*CASTS, "min", "max", "size"):
            return True
        function = next(iter(self._program.called(call)), None)
        if function is None or not self._program.is_users(function) or is_logging(call):
            return False
        return function.type != "void" and not function.type.endswith("Result")

    def _all_names(self, at: Node) -> Iterator[Supply]:
        program = self._program
        for symbol in program.visible(at).values():
            if symbol.sort is not Sort.FUNCTION:
                is_counter = symbol.scope is not None and symbol.scope.kind in LOOPS
                weight = self.novelty(symbol) * (2 if is_counter else 1)
                yield from self._with_fields(Supply(Code(symbol.name), symbol.type, weight, symbol), depth=2)
        constants = [
            symbol
            for symbols in program.globals.values()
            for symbol in symbols
            if symbol.sort is not Sort.FUNCTION and program.is_users(symbol) and program.is_in_sight(symbol, at)
        ]
        constants.sort(key=lambda symbol: symbol.node.file is not at.file)
        for symbol in constants[:_MOST_CONSTANTS]:
            # An enum that is no class gives numbers, such as the count that ends it.
            if symbol.owner:
                yield Supply(Code(symbol.name), INT, 0.15 * self.novelty(symbol), symbol)
            yield Supply(Code(symbol.name), symbol.type, 0.25 * self.novelty(symbol), symbol)

    def _with_fields(self, supply: Supply, depth: int) -> Iterator[Supply]:
        yield supply
        text, owner = supply.text, supply.type.removesuffix("*")
        is_fixed = supply.is_fixed or bool(supply.symbol and supply.symbol.is_const)
        # Of an array, `->` would name only the first element.
        is_array = supply.symbol and supply.symbol.is_array
        weight = min(supply.weight, 1) * 0.7
        if owner.endswith("[]") and element_of(owner):
            yield Supply(Code(f"{text}.size()"), LONG, weight / 2)
        members = self._program.members_of(owner).values() if depth and not is_array else ()
        for member in (member for member in members if member.is_public):
            path = f"{text}{'->' if supply.type.endswith('*') else '.'}{member.name}"
            is_users = self._program.is_users(member)
            is_getter = member.sort is Sort.FUNCTION and not member.parameters
            if member.sort is Sort.FIELD and (is_users or member.name != "handle"):
                share = self.novelty(member) if is_users else 0.3
                field = Supply(Code(path), member.type, weight * share, member, is_fixed)
                yield from self._with_fields(field, depth - 1 if is_users else 0)
            elif is_getter and is_users and member.type in (*NUMBERS, BOOL):
                yield Supply(Code(f"{path}()"), member.type, weight)

    def novelty(self, symbol: Symbol) -> float:
        return UNREAD if self._program.is_users(symbol) and not self._program.reads(symbol) else 1
