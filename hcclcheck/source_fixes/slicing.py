"""How likely each part of the source is to be at fault: a backward slice, by names, from the lines of the tasks."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from hcclcheck.source_fixes.program import Program
from hcclcheck.source_fixes.symbols import API_PREFIXES, BYTES, LONG, Sort, Symbol
from hcclcheck.source_fixes.syntax import BLOCK, LOOPS, Node, callee, is_logging, last_name

Line = tuple[str, int]  # a file's path, and a line in it

SIMPLE = ("expression_statement", "declaration", "return_statement", "break_statement", "continue_statement")
_HEADED = ("if_statement", "switch_statement", *LOOPS)
_LEAVING = ("continue", "break", "SUCCESS", "return")
_LISTS = ("argument_list", "initializer_list")
_BODY_ROLES = ("body", "consequence", "alternative")
# What a step back keeps of the suspicion.
_TO_VALUE, _TO_CONDITION, _TO_FILLING_CALL, _TO_OTHER_CALLER = 0.94, 0.7, 0.5, 0.6
# By the call that receives a value in a CCU kernel, the call that sends it.
_CARRIERS = {"LoadArg": "HcommCcuKernelLaunch", "GetResByChannel": "WriteVariableWithNotify"}
_OF_A_CALLER, _OF_A_SKIPPED_BODY = 0.6, 0.85
# A function that has skipped its transfers may have no task that makes it suspect.
_LEAST_OF_A_SKIPPING_FUNCTION = 0.7
_LEAST, _LEAST_FOR_A_COMPUTATION = 0.02, 0.4
_MOST_LINES_OF_A_GUARD = 4


class _Whole(NamedTuple):
    """A variable with all its fields."""

    symbol: Symbol


class _Carried(NamedTuple):
    """All values that this call of the API hands to a CCU kernel."""

    sender: str


class Slice:
    def __init__(
        self,
        program: Program,
        seeds: Mapping[Line, float],
        innermost: frozenset[Line],
        run: Mapping[str, Collection[int]],
    ) -> None:
        """`run` has the lines that the failing case ran, by file. A file that it lacks is taken to have run whole."""
        self._program, self._seeds, self._run = program, seeds, run
        self._innermost = innermost
        self._sources: dict[Hashable, list[tuple[Hashable, float]]] = defaultdict(list)
        self._weights: dict[Hashable, float] = {}
        self._has_run: dict[Node, bool] = {}
        self.parts = [node for node in program.nodes if self._is_part(node) and self.has_run(node)]
        for node in (node for part in self.parts for node in _own_nodes(part)):
            self._note_flow(node)
        for symbol in program.symbols:
            self._note_value(symbol)
        seeded = {part: self._first_weight(part) for part in self.parts if self.seed_at(part)}
        self._spread(dict(self._acting_unseen(seeded)) | seeded)

    def has_run(self, node: Node) -> bool:
        """Whether its block was entered. A compiler gives some statements no code, and a macro's to its user."""
        block = node if node.kind == BLOCK else node.inside(BLOCK)
        lines = self._run.get(node.file.path)
        if block is None or lines is None or node.inside("macro_body"):
            return True
        if block not in self._has_run:
            self._has_run[block] = any(line in lines for part in block.children or [block] for line in part.code_lines)
        return self._has_run[block]

    def seed_at(self, node: Node) -> float:
        return max(self._seeds.get((node.file.path, line), 0) for line in node.code_lines)

    def of(self, node: Node) -> float:
        """The most that the node has, or a node round it within its statement."""
        weight = self._weights.get(node, _LEAST)
        return weight if node is node.statement else max(weight, self.of(node.parent))

    def within(self, statement: Node) -> float:
        return max(self.seed_at(statement), *(self._weights.get(node, _LEAST) for node in statement.walk()))

    def of_symbol(self, symbol: Symbol) -> float:
        return max(self._weights.get(key, _LEAST) for key in (_key(symbol), _Whole(symbol)))

    def computations(self) -> Iterator[Node]:
        """The parts in the slice that work out a size or an address."""
        for part in self.parts:
            sums = (node for node in _own_nodes(part) if node.kind == "binary_expression")
            is_computation = part.kind in SIMPLE and any(self._program.type_of(node) in (LONG, BYTES) for node in sums)
            if is_computation and self.within(part) > _LEAST_FOR_A_COMPUTATION:
                yield part

    def behind(self, start: Node) -> Iterator[Node]:
        """The values that flow into a node, the nearest first."""
        waiting: list[Hashable] = [start]
        for item in waiting:
            for source, kept in self._steps(item):
                if source not in waiting and kept > _TO_CONDITION:
                    waiting.append(source)
                    if isinstance(source, Node):
                        yield source

    def _is_part(self, node: Node) -> bool:
        """Whether it is a simple statement of a function, or stands in the head of another statement."""
        is_head = node.parent.kind in _HEADED and node.role not in (*_BODY_ROLES, "type", "declarator")
        is_simple = node.kind in (*SIMPLE, "field_initializer")
        return (is_head or is_simple) and node.function is not None and not self._program.is_in_a_check(node)

    def _first_weight(self, part: Node) -> float:
        """A call of the API is suspect as a whole. Of any other call, the slice finds the arguments that matter."""
        lines = ((part.file.path, line) for line in part.code_lines)
        return self.seed_at(part) * (_OF_A_CALLER if self._innermost.isdisjoint(lines) else 1)

    def _acting_unseen(self, seeded: Mapping[Node, float]) -> Iterator[tuple[Node, float]]:
        """The heads of branches and loops whose work was not done, in the functions that issue tasks.

        Also the objects that those functions make, as one such as a loop of the CCU acts by being made.
        """
        functions: dict[Node | None, float] = defaultdict(float)
        for part in seeded:
            functions[part.function] = max(functions[part.function], self.seed_at(part))
        for part in self.parts:
            values = (child.child("value") for child in part.children if child.kind == "init_declarator")
            if any(value and value.kind == "argument_list" for value in values):
                yield part, functions[part.function] * _OF_A_SKIPPED_BODY
        issuing = {path for path, _ in self._innermost}
        for head in (part for part in self.parts if part.parent.kind in _HEADED):
            body = head.parent.child("body") or head.parent.child("consequence")
            calls = [call for call in body.find("call_expression") if not is_logging(call)] if body else []
            if body is None or not calls:
                continue
            weight, has_tasks = functions[head.function], self.seed_at(body) > 0
            is_silent = not has_tasks and any(call.text.startswith(API_PREFIXES) for call in calls)
            if head.file.path in issuing and (is_silent or not self.has_run(body)):
                yield head, max(weight, _LEAST_OF_A_SKIPPING_FUNCTION) * _OF_A_SKIPPED_BODY
            elif weight and not has_tasks:
                yield head, weight * _OF_A_CALLER

    def _spread(self, seeds: Mapping[Node, float]) -> None:
        turns = count()
        waiting: list[tuple[float, int, Hashable]] = [(-weight, next(turns), node) for node, weight in seeds.items()]
        heapq.heapify(waiting)
        while waiting:
            negated, _, item = heapq.heappop(waiting)
            if item not in self._weights and -negated > _LEAST:
                self._weights[item] = -negated
                for source, kept in self._steps(item):
                    heapq.heappush(waiting, (negated * kept, next(turns), source))

    def _steps(self, item: Hashable) -> Iterator[tuple[Hashable, float]]:
        """What the item depends on, and how much of its suspicion goes there."""
        if not isinstance(item, Node):
            yield from self._sources.get(item, ())
            return
        for node in _own_nodes(item):
            yield from ((key, 1) for key in self._keys_read(node))
        yield from ((condition, _TO_CONDITION) for condition in _conditions(item))

    def _keys_read(self, node: Node) -> Iterator[Hashable]:
        if node.kind == "field_identifier":
            yield node.text
        elif node.kind == "call_expression":
            yield from self._program.called(node)
            if callee(node) in _CARRIERS:
                yield _Carried(_CARRIERS[callee(node)])
        elif node.kind in ("identifier", "qualified_identifier") and (symbol := self._program.symbol(node)):
            yield _key(symbol)
            if node.parent.kind != "field_expression":
                yield _Whole(symbol)

    def _keys_written(self, target: Node | None) -> Iterator[Hashable]:
        has_field = False
        while target and (target := target.bare).kind != "identifier":
            if target.kind == "field_expression" and not has_field:
                has_field = True
                yield last_name(target)
            # As in `args[ARG_BYTES] = ...`, which a kernel reads by the same constant.
            index = target.child("indices")
            constant = index and index.children and self._program.symbol(index.children[0])
            if constant and constant.sort is Sort.CONSTANT:
                yield constant
                return
            target = target.child("argument") or next(iter(target.arguments), None)
        if target and (symbol := self._program.symbol(target)):
            yield _Whole(symbol) if has_field else _key(symbol)

    def _note_flow(self, node: Node) -> None:
        if node.kind in ("assignment_expression", "update_expression"):
            for key in self._keys_written(node.child("left") or node.child("argument")):
                self._sources[key].append((node, _TO_VALUE))
        elif node.kind == "field_initializer":
            self._sources[node.children[0].text].append((node, _TO_VALUE))
        elif node.kind == "call_expression":
            self._note_call(node)
        elif node.kind == "init_declarator" and (listed := node.child("value")) and listed.kind in _LISTS:
            constructors = self._program.functions.get(last_name(node.statement.child("type")), ())
            for constructor in constructors:
                for parameter, argument in zip(constructor.parameters, listed.children, strict=False):
                    self._sources[parameter].append((argument, _TO_VALUE))

    def _note_call(self, call: Node) -> None:
        for function in self._program.called(call):
            kept = _TO_VALUE if self.seed_at(call) else _TO_OTHER_CALLER
            for parameter, argument in zip(function.parameters, call.arguments, strict=False):
                if parameter is None:
                    continue
                self._sources[parameter].append((argument, kept))
                is_filled = (parameter.is_reference or parameter.type.endswith("*")) and not parameter.is_const
                for key in self._keys_written(argument) if is_filled else ():
                    inner = [(parameter, _TO_VALUE), (_Whole(parameter), _TO_VALUE)]
                    self._sources[key] += [(call, _TO_FILLING_CALL), *inner]
        if callee(call) in _CARRIERS.values():
            self._sources[_Carried(callee(call))] += [(argument, _TO_VALUE) for argument in call.arguments]
        # A register is passed by value, and is filled all the same. The host's value is the likelier fault.
        if callee(call) == "LoadArg" and len(call.arguments) == 2:
            register, index = call.arguments
            for key in self._keys_written(register):
                self._sources[key] += [(call, _TO_CONDITION), *((sent, _TO_VALUE) for sent in self._keys_read(index))]
        method = call.child("function")
        if method and method.kind == "field_expression" and callee(call).startswith(("push", "emplace", "resize")):
            for key in self._keys_written(method.child("argument")):
                self._sources[key].append((call, _TO_VALUE))

    def _note_value(self, symbol: Symbol) -> None:
        if not self._program.is_users(symbol):
            return
        value = symbol.value
        if symbol.sort is not Sort.FUNCTION:
            values = [value or symbol.declaration] if symbol.sort is not Sort.PARAMETER or value else []
        elif value and value.kind == "macro_body":
            values = list(filter(self._is_part, value.walk()))
        else:
            values = value.find("return_statement") if value else []
        for node in filter(self.has_run, values):
            self._sources[_key(symbol)].append((node, _TO_VALUE))
            listed = node.children[0] if node.kind == "return_statement" and node.children else node
            if listed.kind == "initializer_list":
                for name, element in zip(self._program.members_of(symbol.type), listed.children, strict=False):
                    self._sources[name].append((element, _TO_VALUE))


def _key(symbol: Symbol) -> Hashable:
    """A field goes by its name, as the type of what holds it is often not known."""
    return symbol.name if symbol.sort is Sort.FIELD else symbol


def _own_nodes(part: Node) -> Iterator[Node]:
    """Without the bodies of lambdas, and without what is only printed."""

    def is_own(node: Node) -> bool:
        return node.kind != BLOCK and not is_logging(node)

    return filter(is_own, part.walk(enters=is_own))


def _conditions(node: Node) -> Iterator[Node]:
    """The heads that decide whether the node runs, and how often."""
    statement = node.statement
    if holder := statement.inside(*_HEADED):
        yield from (child for child in holder.children if child.role not in _BODY_ROLES)
    for earlier in statement.parent.children:
        is_guard = earlier.kind == "if_statement" and earlier.last_line - earlier.line < _MOST_LINES_OF_A_GUARD
        is_guard = is_guard and earlier.end <= statement.start and earlier.text.rstrip(" };").endswith(_LEAVING)
        if is_guard and (condition := earlier.child("condition")):
            yield condition
