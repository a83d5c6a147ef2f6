"""All edits that are worth a try, the likeliest first."""

from collections import defaultdict
from collections.abc import Iterator

from hcclcheck.source_fixes.arithmetic import Other, numbers_for
from hcclcheck.source_fixes.clues import Clues
from hcclcheck.source_fixes.edits import Change, Edit, How
from hcclcheck.source_fixes.expressions import LEAVES, Expressions
from hcclcheck.source_fixes.insertions import Insertions
from hcclcheck.source_fixes.program import INTEGER, Program
from hcclcheck.source_fixes.slicing import Slice
from hcclcheck.source_fixes.statements import Statements, gaps_of, statements_of
from hcclcheck.source_fixes.supplies import Supplies
from hcclcheck.source_fixes.symbols import BOOL, CASTS, INT, LONG, NUMBERS, Sort, Symbol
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
        is_of_data = type_name in (LONG, "byte*")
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
            own = self._program.symbol(site)
            weight /= 3 if own and own.sort is Sort.CONSTANT and self._program.reads(own) == 1 else 1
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
        is_plain = (
            type_name in (*NUMBERS, BOOL) or type_name.endswith(("*", "Handle")) or self._program.is_constant(site)
        )
        is_fixed = _is_place(site) or site.inside("template_argument_list") is not None
        is_whole = site.parent is statement or (
            site.kind == "call_expression" and type_name.endswith(("Result", "void"))
        )
        is_copyable = statement.kind in ("expression_statement", "return_statement") and not statement.is_broken
        if is_copyable and (is_fixed or is_whole or not is_plain) and "[&" not in statement.text:
            return Change(How.STATEMENT, statement, statement.text_with(site, change.text))
        return None if is_fixed else change

    def _constant_around(self, site: Node) -> Symbol | None:
        return next(filter(None, map(self._constants.get, (site, *site.ancestors()))), None)

    def _of_constants(self) -> Iterator[Edit]:
        for value, symbol in self._constants.items():
            weight = self._suspicion.of(value) ** 2
            if value.kind == "preproc_arg":
                literal = value.text.partition("//")[0].strip()
                others = [
                    (
                        value,
                        other._replace(code=other.code._replace(text=value.text.replace(literal, other.code.text, 1))),
                    )
                    for other in numbers_for(literal)
                ]
            else:
                others = (
                    [(site, other) for site in _sites_in(value) for other in self._others(site)]
                    if weight > 0.01
                    else []
                )
            # To lower a count of slots, lanes or threads ends a race only by turning the overlap off.
            is_count = any(use.parent.operator in ("*", "/", "%", "<") for use in self._uses[symbol])
            taken = {other.text for other in self._constants if other.file is value.file and _is_next(other, value)}
            for site, (kind, code, chance) in others:
                if is_count and self._clues.is_of_order and code.text.rstrip("uUlL") in ("0", "1"):
                    continue
                if symbol.type == LONG and not symbol.scope and not _lowers(site, code.text):
                    chance = 0 if kind in ("number", "term", "factor", "off by one") else chance / 5
                # Two notifies with one number may pass, but then the slip is at a use of one of them.
                if site is value and code.text in taken and not is_count:
                    chance /= 20
                change = Change(How.VALUE, site, code.in_place_of(site))
                switches = tuple(
                    self._at_uses(symbol, value.text_with(site, change.text).partition("//")[0].strip("{} "))
                )
                if chance and switches and len(switches) <= _MOST_USES:
                    share = (
                        (0.3 if symbol.type == LONG or "MAX" in symbol.name else 3)
                        if kind == "number"
                        else 1
                        if symbol.scope
                        else 0.3
                    )
                    yield Edit(kind, weight * chance * share, site, (change,), switches)

    def _at_uses(self, constant: Symbol, text: str) -> Iterator[Change]:
        """The compiler works a constant out, so a switch has to stand wherever it is used."""
        for use in self._uses[constant]:
            dependent = self._constant_around(use)
            if dependent is None:
                yield from (Change(How.VALUE, use, text),) if not use.inside("template_argument_list") else ()
            elif dependent.value and dependent.node.start != constant.node.start:
                yield from self._at_uses(dependent, dependent.value.text_with(use, f"({text})"))

    def _of_statements(self) -> Iterator[Edit]:
        statements = Statements(self._program, self._supplies, self._suspicion)
        insertions = Insertions(self._program, self._supplies, self._suspicion, self._clues.wanted)
        blocks = dict.fromkeys(block for part in self._suspicion.parts if (block := part.inside(BLOCK)))
        weights = {node: self._suspicion.within(node) for block in blocks for node in statements_of(block)}
        scale = 0.7 if self._clues.is_of_order else 0.15 if self._clues.is_of_data else 0.5
        scale_of_gaps = scale * (5 if self._clues.lacks_a_signal else 1)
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
                yield edit._replace(
                    chance=edit.chance * (scale * near[statement] ** 2 if edit.kind == "move" else weight**2)
                )
        gaps = {}
        for block in blocks:
            own = [weights[statement] for statement in statements_of(block)]
            for at, gap in enumerate(gaps_of(block)):
                gaps[gap] = max(*own[max(at - 1, 0) : at + 1], 0.6 * max(own))
        for gap in sorted(gaps, key=lambda gap: -gaps[gap])[:_MOST_GAPS]:
            weight = scale_of_gaps * gaps[gap] ** 2
            yield from (edit._replace(chance=edit.chance * weight) for edit in insertions.calls(gap))
        # The variable is the suspect here, and not the place.
        for gap in sorted(gaps, key=lambda gap: -gaps[gap])[:_MOST_SITES]:
            yield from (edit._replace(chance=edit.chance / 2) for edit in insertions.assignments(gap))

    def _of_declarations(self) -> Iterator[Edit]:
        """A type that is too narrow, and an array that is too short. No switch can change those."""
        for symbol in self._program.symbols:
            written = symbol.declaration.child("type")
            if (
                symbol.node.file not in self._program.files
                or written is None
                or not self._suspicion.has_run(symbol.node)
            ):
                continue
            weight = self._suspicion.of_symbol(symbol) ** 2
            value = symbol.value if symbol.sort is Sort.VARIABLE else None
            is_narrowed = value is not None and self._program.type_of(value) == LONG
            is_for_bytes = any(word in symbol.name.lower() for word in ("byte", "offset", "len", "stride", "done"))
            if (
                written.text in _NARROW_TYPES
                and symbol.type == INT
                and symbol.sort is not Sort.CONSTANT
                and (is_narrowed or is_for_bytes)
            ):
                chance = (0.5 if is_narrowed else 0.2) * weight * self._clues.is_huge
                yield Edit("type", chance, written, (Change(How.VALUE, written, _NARROW_TYPES[written.text]),), ())
            if symbol.is_array and (size := symbol.node.parent.child("size")) and self._clues.is_overrun:
                larger = [
                    name
                    for name in self._supplies.names(size)
                    if name.symbol and name.symbol.name.isupper() and "MAX" in name.symbol.name
                ]
                for text in (
                    *(name.code.text for name in larger[:2] if name.code.text != size.text),
                    f"{size.text} + 1",
                ):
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
