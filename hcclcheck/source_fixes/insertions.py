"""Statements that may be missing: a copy of one from elsewhere, a call, or an assignment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hcclcheck.source_fixes.edits import Code, How, lines_of
from hcclcheck.source_fixes.program import Program
from hcclcheck.source_fixes.slicing import Line, Slice
from hcclcheck.source_fixes.statements import Gap, only_prints, statements_of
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
from hcclcheck.source_fixes.symbols import BYTES, INT, LONG, NUMBERS, REGISTERS, Sort, Symbol
from hcclcheck.source_fixes.syntax import BLOCK, FUNCTIONS, LOOPS, Node, callee, checks_a_call

_LONGEST_COPIED = 5  # lines
_MOST_MODELS = 80
# Calls that come in pairs.
_TWINS = (("Record", "Wait"), ("Wait", "Record"), ("Start", "End"), ("End", "Start"))
_CALLS_OF_A_CORE = {"PipeBarrier<PIPE_ALL>()": 0.4, "SyncAll<true>()": 0.25, "SetAtomicNone()": 0.4}
# A register of the CCU takes values of other types too.
_FITS_OF_REGISTERS = {("Variable", INT): 0.3, ("Variable", LONG): 0.3, ("Address", "Variable"): 1}
_TAKING_NUMBERS = (*NUMBERS, "Variable")
_QUALIFIERS = 40  # characters before a function's type, which the parser does not see


class _Model(NamedTuple):
    """One statement or two that could be copied."""

    statements: Sequence[Node]
    weight: float


class Insertions:
    """`calls`, `copies` and `assignments` give the texts that may fill a gap, each with its chance."""

    def __init__(self, program: Program, supplies: Supplies, suspicion: Slice, wanted: Collection[Line]) -> None:
        """`wanted` are the lines that issue tasks of the kind that the fault may lack."""
        self._program, self._supplies, self._suspicion, self._wanted = program, supplies, suspicion, wanted
        blocks = [node for node in program.nodes if node.kind == BLOCK and not node.inside("macro_body")]
        self._models = [model for block in blocks for model in self._models_in(block)]
        self._with_lambdas = {node for block in blocks for node in block.children if node.find("lambda_expression")}
        self._unused = [
            symbol
            for symbol in program.symbols
            if symbol.sort is Sort.FUNCTION and symbol.value and symbol.value.kind == BLOCK
            and program.is_users(symbol) and not program.reads(symbol)
            and symbol.declaration.child("type")  # a constructor has none
            and not any(symbol.value.holds(part) for part in suspicion.parts)
        ]  # fmt: skip
        self._writes = Counter(
            (node.function, written)
            for node in program.nodes
            if node.kind == "assignment_expression" and node.operator == "="
            for written in {node.text_of("left"), node.text_of("left").partition(".")[0]}
        )

    def calls(self, gap: Gap) -> list[tuple[str, float]]:
        return [*shares(0.1, self._twins(gap)), *self._calls_of_unused(gap), *self._of_a_core(gap)]

    def _models_in(self, block: Node) -> Iterator[_Model]:
        statements = statements_of(block)
        weights = list(map(self._worth, statements))
        for at, statement in enumerate(statements):
            if weights[at]:
                yield _Model([statement], weights[at])
            pair = statements[at : at + 2]
            if [part.kind for part in pair] == ["expression_statement"] * 2 and min(weights[at : at + 2]) >= 1:
                yield _Model(pair, 1)

    def _worth(self, statement: Node) -> float:
        if statement.last_line - statement.line >= _LONGEST_COPIED or only_prints(statement):
            return 0
        is_wanted = any((statement.file.path, line) in self._wanted for line in statement.code_lines)
        if statement.kind == "expression_statement":
            return 1 if is_wanted else 0.15
        if statement.kind == "return_statement":
            return 0.7 if is_wanted and any(value.kind == "call_expression" for value in statement.children) else 0
        return 0.4 if is_wanted and statement.kind in (*LOOPS, "if_statement") else 0

    def copies(self, gap: Gap) -> list[tuple[str, float]]:
        node = gap.node
        # In a template each lambda is a new type. A copy that calls the template would be instantiated without end.
        is_generic = node.inside("template_declaration") or any(
            "auto" in outer.text_of("declarator") for outer in node.ancestors() if outer.kind in FUNCTIONS
        )
        models = [model for model in self._models if model.statements[0].file is node.file]
        if is_generic:
            models = [model for model in models if self._with_lambdas.isdisjoint(model.statements)]
        models.sort(key=lambda model: abs(model.statements[0].start - node.start))
        dropped = self._dropped_at(gap)
        weights: dict[str, float] = defaultdict(float)
        for statements, weight in models[:_MOST_MODELS]:
            first = statements[0]
            text = lines_of(first, statements[-1])
            if first.kind == "return_statement":
                text = self._as_statement(first.children[0].text, self._program.type_of(first.children[0]), node)
            nearness = 1 if first.function is node.function else 0.5
            is_next_to_it = first.parent is node.parent and abs(first.line - node.line) <= len(statements)
            for names, fit in self._supplies.adaptations(statements, node):
                base = weight * nearness * fit * (6 if dropped & set(self._supplies.variables_in(first)) else 1)
                weights[renamed(text, names)] += base * (0.2 if is_next_to_it else 1)
                for old, new, chance in self._variations(statements, node, is_next_to_it):
                    weights[renamed(text, {old: new, **names})] += base * chance
        return shares(0.3, weights.items(), most=30, doubt=3)

    def _dropped_at(self, gap: Gap) -> set[Symbol]:
        """The events that the statement before the gap names, and no later one of its block."""
        siblings, at = gap.among_statements()
        before, *later = [set(self._supplies.variables_in(statement)) for statement in siblings[max(at - 1, 0) :]]
        return {symbol for symbol in before.difference(*later) if at and "Event" in symbol.type}

    def _variations(self, statements: Sequence[Node], at: Node, with_objects: bool) -> Iterator[tuple[str, str, float]]:
        """A name of the model, another in its place, and how likely that is beside the plain copy."""
        names = {part.text: part for statement in statements for part in statement.find("identifier")}
        for old, part in names.items():
            words = words_of(old)
            for sibling in self._supplies.siblings(part):
                if words & words_of(sibling.text) or sibling.weight >= UNREAD:
                    # A notify that is posted and that no call like this one waits for, or the other way round.
                    is_lacking = place_of(part) and not self._supplies.uses[place_of(part)][sibling.text]
                    weight = sibling.weight * (10 if is_lacking else 1)
                    yield old, sibling.text, 0.08 * weight * likeness(words, sibling.text)
            symbol = self._program.symbol(part)
            if with_objects and symbol and symbol.scope and symbol.type not in NUMBERS:
                others = (name for name in self._supplies.names(at) if name.type == symbol.type and name.text != old)
                yield from ((old, other.text, 0.8 * other.weight) for other in others)

    def _twins(self, gap: Gap) -> Iterator[tuple[str, float]]:
        """The other half of a pair whose one half stands next to the gap."""
        siblings, at = gap.among_statements()
        for statement in siblings[max(at - 2, 0) : at + 1]:
            is_simple = statement.kind in ("expression_statement", "return_statement")
            for call in statement.find("call_expression") if is_simple else ():
                names = (callee(call).replace(one, other) for one, other in _TWINS if one in callee(call))
                for twin in (function for name in names for function in self._program.functions.get(name, ())[:1]):
                    prefix = call.text_of("function").removesuffix(callee(call))
                    for arguments, weight in self._fillings(twin, gap.node, call.arguments):
                        yield self._as_statement(f"{prefix}{twin.name}({arguments})", twin.type, gap.node), weight

    def _of_a_core(self, gap: Gap) -> Iterator[tuple[str, float]]:
        """The calls with no arguments that an AIV kernel often lacks."""
        function = gap.node.function
        if function and "__aicore__" in function.file.code[max(function.start - _QUALIFIERS, 0) : gap.node.start]:
            prefix = "" if "using namespace AscendC" in function.file.code else "AscendC::"
            for call, chance in _CALLS_OF_A_CORE.items():
                if call != "SetAtomicNone()" or "SetAtomic" in function.text:
                    yield f"{prefix}{call};", chance

    def _calls_of_unused(self, gap: Gap) -> Iterator[tuple[str, float]]:
        for function in self._unused:
            if self._program.lookup(function.name, gap.node):
                for arguments, chance in shares(0.5, self._fillings(function, gap.node), most=6):
                    yield self._as_statement(f"{function.name}({arguments})", function.type, gap.node), chance

    def _fillings(self, function: Symbol, at: Node, given: Sequence[Node] = ()) -> Iterator[tuple[str, float]]:
        """The likeliest arguments, and those that differ from them in one place. `given` ones are likelier."""
        offered = [Supply(Code.of(node), self._program.type_of(node), 30) for node in given]
        offered += self._supplies.values(at)
        choices: list[list[tuple[str, float]]] = []
        for place, parameter in enumerate(function.parameters):
            if parameter is None:
                return
            if parameter.value and place >= len(given):
                break
            elsewhere = self._supplies.uses[f"{function.name} {place}"]
            taken = {choice[0][0] for choice in choices}
            fits = []
            for value in offered:
                fit = value.fit_for(parameter) * (4 if elsewhere[value.text] else 1)
                fits.append((value.text, fit * (0.01 if value.text in taken else 1)))
            choices.append(shares(1, fits, most=3))
            if not choices[-1]:
                return
        best = [choice[0][0] for choice in choices]
        yield ", ".join(best), 1
        for place, choice in enumerate(choices):
            for text, share in choice[1:]:
                yield ", ".join([*best[:place], text, *best[place + 1 :]]), share / choice[0][1]

    def _as_statement(self, call: str, result: str, at: Node) -> str:
        """Its result is checked as the calls near it check theirs."""
        checks = [
            (self._program.type_of(node.arguments[0]) != result, abs(node.start - at.start), callee(node))
            for node in (at.function or at).walk()
            if checks_a_call(node)
        ]
        return f"{min(checks)[2]}({call});" if checks and result != "void" else f"{call};"

    def assignments(self, gap: Gap) -> Iterator[tuple[str, float]]:
        for target in self._supplies.names(gap.node):
            symbol = target.symbol
            if symbol is None or not self._is_assignable(target, symbol):
                continue
            suspicion = self._suspicion.of_symbol(symbol)
            if chance := self._chance_of_unset(target.text, symbol, gap):
                for value, share in shares(chance * suspicion, self._values_for(target, gap.node), most=8):
                    yield f"{target.text} = {value};", share
            for step, share in shares(0.15 * suspicion, self._steps_for(target, symbol, gap), most=8, doubt=10):
                yield f"{target.text} += {step};", share

    def _values_for(self, target: Supply, at: Node) -> list[tuple[str, float]]:
        words = words_of(target.text)
        fits = []
        for value in self._supplies.values(at):
            fit = type_fit(target.type, value.type) or _FITS_OF_REGISTERS.get((target.type, value.type), 0)
            if value.text != target.text:
                fits.append((value.text, value.weight * likeness(words, value.text) ** 2 * fit))
        return [("0", sum(fit for _, fit in fits) / 3 or 1), *fits] if target.type in _TAKING_NUMBERS else fits

    def _steps_for(self, target: Supply, symbol: Symbol, gap: Gap) -> Iterator[tuple[str, float]]:
        """What may be added to a variable from before a loop, at the end of each turn."""
        loop = gap.node.parent.parent
        ends_turn = gap.how is How.AFTER and loop.kind in LOOPS and not loop.holds(symbol.node)
        is_variable = symbol.sort is Sort.VARIABLE or "." in target.text
        if ends_turn and is_variable and target.type in (*_TAKING_NUMBERS, BYTES):
            for name in self._supplies.names(gap.node):
                if name.symbol and name.type in NUMBERS:
                    yield name.text, name.weight * (3 if loop.holds(name.symbol.node) else 1)

    def _is_assignable(self, name: Supply, symbol: Symbol) -> bool:
        is_const = symbol.sort is Sort.CONSTANT or (symbol.is_const and not symbol.type.endswith("*"))
        if is_const or name.is_fixed or symbol.is_array or not symbol.type:
            return False
        if any(member.sort is Sort.FIELD for member in self._program.members_of(name.type).values()):
            # A struct is filled field by field. A register of the CCU is not, though it has a field.
            return name.type in REGISTERS
        return symbol.sort is not Sort.PARAMETER or symbol.is_reference

    def _chance_of_unset(self, text: str, symbol: Symbol, gap: Gap) -> float:
        """That the assignment of this variable is missing just here."""
        node = gap.node
        siblings, at = gap.among_statements()
        previous = siblings[at - 1] if at else None
        is_unset = not self._writes[node.function, text]
        if symbol.sort is Sort.PARAMETER:
            return 0.5 if node.kind == "return_statement" else 0
        if symbol.sort is Sort.VARIABLE:
            if previous is symbol.declaration and symbol.value is None:
                return 1 if is_unset else 0.2
            return 0.03 if at == 0 and not node.parent.holds(symbol.node) else 0
        base = text.removesuffix(symbol.name)
        follows_a_field = base and previous and previous.text.startswith(base)
        precedes_a_field = gap.how is How.BEFORE and node.text.startswith(base)
        if follows_a_field and not precedes_a_field and is_unset:
            return 0.6 if self._program.is_users(symbol) else 0.3
        return 0
