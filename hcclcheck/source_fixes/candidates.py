"""All edits that are worth a try, the likeliest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from hcclcheck.source_fixes.arithmetic import Other, numbers_for
from hcclcheck.source_fixes.clues import Clues
from hcclcheck.source_fixes.edits import Change, Code, Edit, How
from hcclcheck.source_fixes.expressions import LEAVES, Expressions
from hcclcheck.source_fixes.insertions import Insertions
from hcclcheck.source_fixes.program import INTEGER, Program
from hcclcheck.source_fixes.slicing import Slice
from hcclcheck.source_fixes.statements import Statements, gaps_of, statements_of
from hcclcheck.source_fixes.supplies import Supplies
from hcclcheck.source_fixes.symbols import BOOL, BYTES, CASTS, INT, LONG, NUMBERS, Sort, Symbol
from hcclcheck.source_fixes.syntax import BLOCK, Node, is_logging, is_macro_statement

_SITES = (
    *LEAVES, "binary_expression", "call_expression", "subscript_expression", "conditional_expression",
    "parenthesized_expression", "unary_expression", "pointer_expression", "cast_expression", "sizeof_expression",
)  # fmt: skip
# Nothing in these is a value that a switch could choose.
_CLOSED = (
    "qualified_identifier", "sizeof_expression", "type_descriptor", "lambda_capture_specifier", "parameter_list",
    "static_assert_declaration", "decltype", "array_declarator", "template_type", BLOCK,
)  # fmt: skip
_MOST_SITES, _MOST_STATEMENTS, _MOST_GAPS, _MOST_USES = 400, 60, 90, 40
# No search gets as far as an edit with less of a chance.
_LEAST_CHANCE = 0.0002
_GIVING_A_PLACE = ("name", "field", "element")
_NARROW_TYPES = {"uint32_t": "uint64_t", "int32_t": "int64_t", "int": "int64_t", "u32": "u64", "uint16_t": "uint32_t"}


class Candidates:
    def __init__(self, program: Program, suspicion: Slice, clues: Clues) -> None:
        self._program, self._suspicion, self._clues = program, suspicion, clues
        self._supplies = Supplies(program)
        self._expressions = Expressions(program, self._supplies)
        self._sites = list(dict.fromkeys(site for part in suspicion.parts for site in _sites_in(part)))
        self._constants = {
            symbol.value: symbol
            for symbol in program.symbols
            if symbol.sort is Sort.CONSTANT and symbol.value and program.is_users(symbol)
        }
        self._uses: dict[Symbol, list[Node]] = defaultdict(list)
        for site in dict.fromkeys([*self._sites, *(site for value in self._constants for site in _sites_in(value))]):
            if (symbol := program.symbol(site)) and symbol.sort is Sort.CONSTANT:
                self._uses[symbol].append(site)

    def ranked(self) -> list[Edit]:
        """The chance of each is now that of its site too."""
        edits: dict[tuple[Change, ...], Edit] = {}
        for edit in (*self._of_expressions(), *self._of_constants(), *self._of_statements(), *self._of_declarations()):
            if edit.chance > (edits[edit.changes].chance if edit.changes in edits else 0):
                edits[edit.changes] = edit
        return sorted(edits.values(), key=lambda edit: -edit.chance)

    def _weight(self, site: Node) -> float:
        """Bytes and addresses matter more to wrong data, and threads and notifies more to a wrong order."""
        type_name = self._program.type_of(site)
        is_of_data = type_name in (LONG, BYTES)
        is_of_order = type_name.endswith("Handle") or "Event" in type_name
        fit = 0.4 if (is_of_data and self._clues.is_of_order) or (is_of_order and self._clues.is_of_data) else 1
        return fit * self._suspicion.of(site) ** 2

    def _of_expressions(self) -> Iterator[Edit]:
        sites = [site for site in self._sites if self._constant_around(site) is None]
        twins: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        for site in sites:
            twins[site.statement.parent, site.text].append(site)
        for site in sorted(sites, key=lambda site: -self._weight(site))[:_MOST_SITES]:
            weight, same = self._weight(site), twins[site.statement.parent, site.text]
            # Nobody declares a constant that they never use.
            symbol = self._program.symbol(site)
            weight /= 3 if symbol and symbol.sort is Sort.CONSTANT and self._program.reads(symbol) == 1 else 1
            # A slip is often copied, as into the post and the wait of one notify.
            next_twin = same[same.index(site) + 1 :][:1]
            is_paired = next_twin and next_twin[0].statement is not site.statement and next_twin[0].line - site.line < 4
            for kind, code, chance in self._others(site):
                if weight * chance < _LEAST_CHANCE:
                    continue
                change = Change(How.VALUE, site, code.in_place_of(site))
                if switch := self._switch(change):
                    yield Edit(kind, weight * chance * (0.3 if _is_place(site) else 1), site, (change,), (switch,))
                if switch and is_paired and kind in ("constant", "number", "name", "off by one"):
                    second = Change(How.VALUE, next_twin[0], code.in_place_of(next_twin[0]))
                    if second_switch := self._switch(second):
                        share = 0.8 if self._program.is_constant(site) else 0.2
                        yield Edit(kind, weight * chance * share, site, (change, second), (switch, second_switch))

    def _others(self, site: Node) -> Iterator[Other]:
        others = (other for other in self._expressions.others(site) if other.code.text != site.bare.text)
        # A zero there turns a mask or a size off.
        if site.parent.operator == "*" or (site.parent.operator == "<<" and site.role == "left"):
            others = (other for other in others if other.code.text.rstrip("uUlL") != "0")
        return (other for other in others if other.kind in _GIVING_A_PLACE) if _is_place(site) else others

    def _switch(self, change: Change) -> Change | None:
        """A number or a pointer is chosen where it stands. For anything else, a copy of its statement is more exact."""
        site, statement = change.node, change.node.statement
        type_name = self._program.type_of(site)
        is_scalar = type_name in (*NUMBERS, BOOL) or type_name.endswith(("*", "Handle"))
        is_plain = is_scalar or self._program.is_constant(site)
        is_fixed = _is_place(site) or site.inside("template_argument_list") is not None
        is_status = site.kind == "call_expression" and type_name.endswith(("Result", "void"))
        is_whole = is_status or site.parent is statement
        is_copyable = statement.kind in ("expression_statement", "return_statement") and not statement.is_broken
        if is_copyable and (is_fixed or is_whole or not is_plain) and "[&" not in statement.text:
            return Change(How.STATEMENT, statement, statement.text_with(site, change.text))
        return None if is_fixed else change

    def _constant_around(self, site: Node) -> Symbol | None:
        return next(filter(None, map(self._constants.get, (site, *site.ancestors()))), None)

    def _of_constants(self) -> Iterator[Edit]:
        for value, symbol in self._constants.items():
            weight = self._suspicion.of(value) ** 2
            # To lower a count of slots, lanes or threads ends a race only by turning the overlap off.
            is_count = any(use.parent.operator in ("*", "/", "%", "<") for use in self._uses[symbol])
            taken = {other.text for other in self._constants if other.file is value.file and _is_next(other, value)}
            for site, (kind, code, chance) in self._others_in(value, weight):
                if is_count and self._clues.is_of_order and code.text.rstrip("uUlL") in ("0", "1"):
                    continue
                if symbol.type == LONG and not symbol.scope and not _lowers(site, code.text):
                    chance = 0 if kind in ("number", "term", "factor", "off by one") else chance / 5
                # Two notifies with one number may pass, but then the slip is at a use of one of them.
                if site is value and code.text in taken and not is_count:
                    chance /= 20
                change = Change(How.VALUE, site, code.in_place_of(site))
                new_value = value.text_with(site, change.text).partition("//")[0].strip("{} ")
                switches = tuple(self._at_uses(symbol, new_value))
                if kind == "number":
                    share = 0.3 if symbol.type == LONG or "MAX" in symbol.name else 3
                else:
                    share = 1 if symbol.scope else 0.3
                if 0 < len(switches) <= _MOST_USES:
                    yield Edit(kind, weight * chance * share, site, (change,), switches)

    def _others_in(self, value: Node, weight: float) -> Iterator[tuple[Node, Other]]:
        """For the value of a constant. That of a #define is only text, with a number in it."""
        if value.kind == "preproc_arg":
            literal = value.text.partition("//")[0].strip()
            for other in numbers_for(literal):
                yield value, other._replace(code=Code(value.text.replace(literal, other.code.text, 1)))
        elif weight > 0.01:
            yield from ((site, other) for site in _sites_in(value) for other in self._others(site))

    def _at_uses(self, constant: Symbol, text: str) -> Iterator[Change]:
        """The compiler works a constant out, so a switch has to stand wherever it is used."""
        for use in self._uses[constant]:
            dependent = self._constant_around(use)
            if dependent is None and not use.inside("template_argument_list"):
                yield Change(How.VALUE, use, text)
            elif dependent and dependent.value and dependent.node.start != constant.node.start:
                yield from self._at_uses(dependent, dependent.value.text_with(use, f"({text})"))

    def _of_statements(self) -> Iterator[Edit]:
        statements = Statements(self._program, self._supplies, self._suspicion)
        blocks = dict.fromkeys(block for part in self._suspicion.parts if (block := part.inside(BLOCK)))
        weights = {node: self._suspicion.within(node) for block in blocks for node in statements_of(block)}
        scale = 0.7 if self._clues.is_of_order else 0.15 if self._clues.is_of_data else 0.5
        # A wait has no value that a slice could follow, so it is as suspect as what it should come before.
        near = {
            statement: max(weights[statement], *(0.85 * weights[other] for other in listed[max(at - 2, 0) : at + 3]))
            for listed in map(statements_of, blocks)
            for at, statement in enumerate(listed)
        }
        for statement in sorted(near, key=lambda node: -near[node])[:_MOST_STATEMENTS]:
            # A jump has no value, so only its condition shows that it matters.
            guard = statement.inside("if_statement") if not statement.children else None
            weight = self._suspicion.within(guard) if guard else weights[statement]
            for edit in statements.edits(statement):
                factor = scale * near[statement] ** 2 if edit.kind == "move" else weight**2
                yield edit._replace(chance=edit.chance * factor)
        yield from self._of_gaps(blocks, weights, scale * (5 if self._clues.lacks_a_signal else 1))

    def _of_gaps(self, blocks: Iterable[Node], weights: Mapping[Node, float], scale: float) -> Iterator[Edit]:
        insertions = Insertions(self._program, self._supplies, self._suspicion, self._clues.wanted)
        gaps = {}
        for block in blocks:
            of_block = [weights[statement] for statement in statements_of(block)]
            for at, gap in enumerate(gaps_of(block)):
                gaps[gap] = max(*of_block[max(at - 1, 0) : at + 1], 0.6 * max(of_block))
        likeliest = sorted(gaps, key=lambda gap: -gaps[gap])
        for gap in likeliest[:_MOST_GAPS]:
            weight = scale * gaps[gap] ** 2
            yield from (gap.filled_by("copy", text, chance * weight) for text, chance in insertions.copies(gap))
            yield from (gap.filled_by("call", text, chance * weight) for text, chance in insertions.calls(gap))
        # The variable is the suspect here, and not the place.
        for gap in likeliest[:_MOST_SITES]:
            yield from (gap.filled_by("assignment", text, chance / 2) for text, chance in insertions.assignments(gap))

    def _of_declarations(self) -> Iterator[Edit]:
        """A type that is too narrow, and an array that is too short. No switch can change those."""
        for symbol in filter(self._program.is_users, self._program.symbols):
            written = symbol.declaration.child("type")
            if written is None or not self._suspicion.has_run(symbol.node):
                continue
            weight = self._suspicion.of_symbol(symbol) ** 2
            value = symbol.value if symbol.sort is Sort.VARIABLE else None
            is_narrowed = value is not None and self._program.type_of(value) == LONG
            is_for_bytes = any(word in symbol.name.lower() for word in ("byte", "offset", "len", "stride", "done"))
            is_narrow = written.text in _NARROW_TYPES and symbol.type == INT and symbol.sort is not Sort.CONSTANT
            if self._clues.is_huge and is_narrow and (is_narrowed or is_for_bytes):
                chance = (0.5 if is_narrowed else 0.2) * weight
                yield Edit("type", chance, written, (Change(How.VALUE, written, _NARROW_TYPES[written.text]),), ())
            if self._clues.is_overrun and symbol.is_array and (size := symbol.node.parent.child("size")):
                limits = [name.text for name in self._supplies.names(size) if name.symbol and _is_limit(name.symbol)]
                for text in (*limits[:2], f"{size.text} + 1"):
                    if text != size.text:
                        yield Edit("size", 0.2 * weight, size, (Change(How.VALUE, size, text),), ())


def _sites_in(part: Node) -> Iterator[Node]:
    """The expressions that an edit may replace."""
    if is_logging(part) or part.role == "type" or (part.is_broken and not part.inside("macro_body")):
        return
    is_value = part.kind in _SITES and part.role not in ("function", "declarator", "name")
    is_inner = part.parent.kind in ("parenthesized_expression", "reference_declarator")
    if is_value and not (is_inner or is_macro_statement(part) or part.find("lambda_expression", "string_literal")):
        yield part
    if part.kind not in _CLOSED and not (part.kind == "template_function" and part.text_of("name") in CASTS):
        for child in part.children:
            yield from _sites_in(child)


def _is_limit(symbol: Symbol) -> bool:
    return symbol.name.isupper() and "MAX" in symbol.name


def _is_next(one: Node, other: Node) -> bool:
    return abs(one.line - other.line) == 1


def _lowers(site: Node, text: str) -> bool:
    """A large constant is a size or a limit. To raise one only puts a fault off."""
    old, new = INTEGER.fullmatch(site.text), INTEGER.fullmatch(text)
    return old is not None and new is not None and int(new[1], 0) < int(old[1], 0)


def _is_place(site: Node) -> bool:
    """Whether it is written to, or its address is taken."""
    parent = site.parent
    is_assigned = parent.kind == "assignment_expression" and site.role == "left"
    is_pointed_to = parent.kind == "pointer_expression" and parent.operator == "&"
    return is_assigned or is_pointed_to or parent.kind == "update_expression"
