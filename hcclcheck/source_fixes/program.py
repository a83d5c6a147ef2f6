"""What the names of some C++ files stand for. Types are guessed, and the compiler has the last word."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from hcclcheck.source_fixes.symbols import (
    API_PREFIXES,
    BOOL,
    CASTS,
    CCU_TEST,
    CLASSES,
    COMPARISONS,
    INT,
    LONG,
    NUMBERS,
    Sort,
    Symbol,
    element_of,
)
from hcclcheck.source_fixes.syntax import BLOCK, FUNCTIONS, LOOPS, Node, SourceFile, callee, checks_a_call, last_name

_LONG = re.compile(r"u?int64_t|[us]64|s?size_t|u?intptr_t|ptrdiff_t|.*\blong\b.*")
_INT = re.compile(r"u?int(8|16|32)_t|[us](8|16|32)|(unsigned |signed )?(int|short)|unsigned")
_BYTE = re.compile(r"void|(unsigned |signed )?char|u?int8_t|[us]8|byte")
_INCLUDE = re.compile(r'#\s*include\s*["<](?:[^">]*/)?([^">]+)')
_CONTAINERS = frozenset({"vector", "array", "Array", "deque", "span"})
_POINTERS = frozenset({"unique_ptr", "shared_ptr"})
_SCOPES = frozenset({BLOCK, "if_statement", "switch_statement", "template_declaration", *LOOPS, *FUNCTIONS})
# What a declared name belongs to.
_HOLDERS = (*_SCOPES - {"template_declaration"}, *CLASSES)
_BODIES = (BLOCK, "macro_body")
_NAMES = ("identifier", "field_identifier", "qualified_identifier", "operator_name", "destructor_name")
_DECLARATIONS = frozenset(
    {"declaration", "field_declaration", "parameter_declaration", "optional_parameter_declaration", "for_range_loop"}
)
INTEGER = re.compile(r"\(?(0[xX][0-9a-fA-F]+|0|[1-9][0-9]*)([uUlL]*)\)?")


class Program:
    def __init__(self, editable: Sequence[Node], others: Sequence[Node]) -> None:
        """`others` are read only for their declarations."""
        self.nodes = [node for root in editable for node in root.walk()]
        self.members: dict[str, dict[str, Symbol]] = defaultdict(dict)  # by class or enum
        self.globals: dict[str, list[Symbol]] = defaultdict(list)
        self.functions: dict[str, list[Symbol]] = defaultdict(list)  # with methods, lambdas and macros
        self.symbols: list[Symbol] = []
        self._locals: dict[Node, list[Symbol]] = defaultdict(list)
        self._bases: dict[str, list[str]] = {}
        self._aliases: dict[str, Node] = {}
        self._by_declaration: dict[Node, Symbol] = {}
        self.visible = cache(self._visible)
        self._types: dict[Node, str] = {}
        self._calls: dict[str, list[Node]] = defaultdict(list)
        self.files = {root.file for root in editable}
        self._includes = _include_closure([root.file for root in (*editable, *others)])
        for node in self.nodes:
            self._note_alias(node)
        # A method may stand before the members that it names.
        roots = (*others, *editable)
        outside = [node for root in roots for node in root.walk(enters=lambda node: node.kind not in _BODIES)]
        self._declare_all(outside)
        bodies = (node for node in outside if node.kind in _BODIES and node.file in self.files)
        self._declare_all([node for body in bodies for node in body.walk()])
        for node in self.nodes:
            if node.kind == "call_expression" and not node.inside("macro_body"):
                self._calls[callee(node)].append(node)
        self._mentions = Counter(
            (node.function if self._is_local(node) else None, node.text)
            for node in self.nodes
            if node.kind in ("identifier", "field_identifier") and not _is_written(node)
        )

    def _is_local(self, node: Node) -> bool:
        return node.kind == "identifier" and (symbol := self.symbol(node)) is not None and symbol.scope is not None

    def is_users(self, symbol: Symbol) -> bool:
        """Whether it is declared in a file that may be edited."""
        return symbol.node.file in self.files

    def reads(self, symbol: Symbol) -> int:
        """How often its name stands where it is neither declared nor assigned."""
        return self._mentions[symbol.node.function if symbol.scope else None, symbol.name]

    def _visible(self, at: Node) -> dict[str, Symbol]:
        """The local variables, the parameters and the members that this node can name. The nearest come first."""
        names: dict[str, Symbol] = {}
        captured: set[str] | None = None
        for scope in at.ancestors():
            for symbol in reversed(self._locals.get(scope, ())):
                is_declared = (symbol.value or symbol.node).end <= at.start
                if is_declared and (captured is None or symbol.name in captured or symbol.sort is Sort.CONSTANT):
                    names.setdefault(symbol.name, symbol)
            if scope.kind == "preproc_function_def":
                names = self._visible_at_all(self._calls[scope.text_of("name")]) | names
            if scope.kind == "lambda_expression" and not re.match(r"\[\s*[&=]\s*[,\]]", scope.text_of("captures")):
                captured = set(re.findall(r"\w+", scope.text_of("captures")))
        if captured is None or "this" in captured:
            names |= {name: member for name, member in self.members_of(class_of(at)).items() if name not in names}
        return names

    def _visible_at_all(self, uses: Sequence[Node]) -> dict[str, Symbol]:
        """A macro can name what each of its uses can."""
        first, *others = [self.visible(use.anchor) for use in uses] or [{}]
        return {name: symbol for name, symbol in first.items() if all(name in other for other in others)}

    def is_in_a_check(self, node: Node) -> bool:
        """Whether it is in a macro that only gives up on an error. An edit there is compiled once for each use."""
        body = node.inside("macro_body")
        if body is None:
            return False
        if any(call.text.startswith(API_PREFIXES) for call in body.find("call_expression")):
            return False
        uses = self._calls[body.parent.text_of("name")]
        return bool(body.find("return_statement")) or any(map(checks_a_call, uses))

    def members_of(self, owner: str) -> dict[str, Symbol]:
        members: dict[str, Symbol] = {}
        for name in (*self._bases.get(owner, ()), owner):
            members |= self.members.get(name, {})
        return members

    def lookup(self, name: str, at: Node) -> Symbol | None:
        in_sight = (symbol for symbol in self.globals.get(name, ()) if self.is_in_sight(symbol, at))
        return self.visible(at.anchor).get(name) or next(in_sight, None)

    def is_in_sight(self, symbol: Symbol, at: Node) -> bool:
        file = symbol.node.file
        return symbol.node.end <= at.start if file is at.file else file in self._includes[at.file]

    def symbol(self, node: Node) -> Symbol | None:
        """What a name, a qualified name or a field stands for."""
        if node in self._by_declaration:
            return self._by_declaration[node]
        if node.kind == "identifier":
            return self.lookup(node.text.strip("()"), node)
        name = last_name(node)
        if node.kind == "qualified_identifier":
            owner = node.text.split("::")[-2].partition("<")[0] if "::" in node.text else ""
            return self.members_of(owner).get(name) or next(iter(self.globals.get(name, ())), None)
        if node.kind == "field_expression" and (base := node.child("argument")):
            return self.members_of(self.type_of(base).removesuffix("*")).get(name)
        return None

    def called(self, call: Node) -> list[Symbol]:
        """The functions that a call may mean."""
        count = len(call.arguments)
        named = [symbol for symbol in self.functions.get(callee(call), ()) if len(symbol.parameters) >= count]
        return sorted(named, key=lambda symbol: (len(symbol.parameters), symbol.node.file is not call.file))

    def target_of(self, site: Node) -> Symbol | None:
        """The parameter or the variable that gets its value."""
        parent = site.parent
        if parent.kind == "argument_list":
            position = parent.children.index(site)
            return next((function.parameters[position] for function in self.called(parent.parent)), None)
        is_assigned = site.role in ("value", "right") and parent.kind != "binary_expression"
        return self.symbol(parent.children[0]) if is_assigned else None

    def type_of(self, node: Node) -> str:
        if node not in self._types:
            # An initialiser may name its own variable.
            self._types[node] = ""
            self._types[node] = self._inferred(node.bare)
        return self._types[node]

    def is_constant(self, node: Node) -> bool:
        """Whether the compiler can work out its value."""
        names = (name for name in node.find("identifier", "this") if not name.inside("sizeof_expression"))
        return all(map(self._is_constant_name, names))

    def _is_constant_name(self, name: Node) -> bool:
        symbol = self.symbol(name)
        if symbol is None:
            return name.text.isupper() or name.text in CASTS
        return symbol.sort is Sort.CONSTANT or symbol.declaration.text.startswith(("constexpr", "static constexpr"))

    def _inferred(self, node: Node) -> str:
        parts = [self.type_of(child) for child in node.children if child.role in ("left", "right", "argument")]
        match node.kind:
            case "number_literal":
                return LONG if "l" in node.text.lower() else INT
            case "sizeof_expression":
                return LONG
            case "true" | "false":
                return BOOL
            case "this":
                return f"{class_of(node)}*"
            case "identifier" | "qualified_identifier" | "field_expression":
                symbol = self.symbol(node)
                return symbol.type if symbol and symbol.sort is not Sort.FUNCTION else ""
            case "subscript_expression":
                return element_of(parts[0])
            case "pointer_expression":
                return element_of(parts[0]) if node.operator == "*" else parts[0] and f"{parts[0]}*"
            case "unary_expression" | "update_expression":
                return BOOL if node.operator == "!" else parts[0]
            case "binary_expression" if node.operator in (*COMPARISONS, "&&", "||"):
                return CCU_TEST if "Variable" in parts else BOOL
            case "binary_expression":
                objects = [part for part in parts if part and part not in NUMBERS and part not in self.members]
                return next(iter(objects), "") or (LONG if LONG in parts else INT if any(parts) else "")
            case "conditional_expression":
                return next(filter(None, map(self.type_of, node.children[1:])), "")
            case "cast_expression":
                return self._described(node.child("type"))
            case "call_expression":
                return self._result_of(node)
        return ""

    def _result_of(self, call: Node) -> str:
        name, function = callee(call), call.child("function")
        if name in CASTS and function and function.arguments:
            return self._described(function.arguments[0])
        if name in ("min", "max") and call.arguments:
            return self.type_of(call.arguments[0]) or self.type_of(call.arguments[-1])
        if function and (base := function.child("argument")) and self.type_of(base).endswith("[]"):
            element = element_of(self.type_of(base))
            return {"size": LONG, "empty": BOOL, "data": f"{element}*"}.get(name, element)
        return next((symbol.type for symbol in self.called(call)), "")

    def _described(self, descriptor: Node | None) -> str:
        return self._named(descriptor.child("type"), descriptor.text_of("declarator").count("*")) if descriptor else ""

    def _named(self, node: Node | None, pointers: int = 0) -> str:
        if node is None or node.kind in ("placeholder_type_specifier", "decltype"):
            return ""
        name = last_name(node)
        template = next(iter(node.find("template_type")), None)
        if template and template.arguments and name in _CONTAINERS | _POINTERS:
            return self._described(template.arguments[0]) + ("[]" if name in _CONTAINERS else "*") + "*" * pointers
        if alias := self._aliases.pop(name, None):
            # It is taken out meanwhile, as `using Slice = ops::Slice` would never end.
            is_descriptor = alias.kind == "type_descriptor"
            meant = self._described(alias) + "*" * pointers if is_descriptor else self._named(alias, pointers)
            self._aliases[name] = alias
            return meant
        if pointers and _BYTE.fullmatch(name):
            return "byte" + "*" * pointers
        return (LONG if _LONG.fullmatch(name) else INT if _INT.fullmatch(name) else name) + "*" * pointers

    def _note_alias(self, node: Node) -> None:
        """Only the user's. The API's keep their names, so that a handle is no number."""
        meant = node.child("type")
        if meant and node.kind in ("alias_declaration", "type_definition") and not meant.child("body"):
            self._aliases[node.text_of("name") or node.text_of("declarator")] = meant

    def _declare_all(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self._declare(node)
        # These were worked out while names were still missing.
        self.visible.cache_clear()
        self._types.clear()

    def _declare(self, node: Node) -> None:
        if node.kind in _DECLARATIONS or node.kind == "function_definition":
            for declarator in node.children:
                if declarator.role == "declarator":
                    self._declare_name(node, declarator)
        elif node.kind in CLASSES:
            bases = (child for child in node.children if child.kind == "base_class_clause")
            self._bases[_class_name(node)] = [last_name(base) for clause in bases for base in clause.children]
        elif node.kind == "enumerator" and (enum := node.inside("enum_specifier")) and (name := node.child("name")):
            owner = _class_name(enum)
            symbol = Symbol(name.text, Sort.CONSTANT, owner, name, node, node.child("value"), owner=owner)
            self.members[owner][symbol.name] = symbol
            if re.match(r"enum\s+(class|struct)\b", enum.text):
                self.symbols.append(symbol)
            else:
                self._add(symbol)
        elif node.kind == "preproc_def" and INTEGER.fullmatch(node.text_of("value").partition("//")[0].strip()):
            self._add(Symbol(node.text_of("name"), Sort.CONSTANT, INT, node.children[0], node, node.child("value")))
        elif node.kind == "preproc_function_def" and (listed := node.child("parameters")):
            body = node.child("body")
            parameters = [Symbol(name.text, Sort.PARAMETER, "", name, name, scope=body) for name in listed.children]
            if body:
                self._locals[body] += parameters
            macro = Symbol(node.text_of("name"), Sort.FUNCTION, "", node.children[0], node, body, parameters=parameters)
            self.functions[macro.name].append(macro)
            self.symbols.append(macro)

    def _declare_name(self, declaration: Node, declarator: Node) -> Symbol | None:
        wrappers = []
        name: Node | None = declarator
        while name and name.kind not in _NAMES:
            wrappers.append(name)
            name = name.child("declarator") or next(iter(name.children[-1:]), None)
        if name is None:
            return None
        if name in self._by_declaration:
            return self._by_declaration[name]
        kinds = [wrapper.kind for wrapper in wrappers]
        symbol = Symbol(
            name=last_name(name),
            sort=Sort.VARIABLE,
            type=self._named(declaration.child("type"), kinds.count("pointer_declarator")),
            node=name,
            declaration=declaration,
            value=declarator.child("value") or declaration.child("default_value") or declaration.child("right"),
            is_reference="reference_declarator" in kinds,
        )
        self._by_declaration[name] = symbol
        signature = next((wrapper for wrapper in wrappers if wrapper.kind == "function_declarator"), None)
        if signature and not declaration.inside(BLOCK):
            self._make_function(symbol, signature, declaration.child("body"))
        elif symbol.value and symbol.value.kind == "lambda_expression":
            self._make_function(symbol, symbol.value.child("declarator"), symbol.value.child("body"))
        else:
            self._make_variable(symbol, dimensions=kinds.count("array_declarator"))
        if symbol.sort is not Sort.PARAMETER or symbol.scope:
            self._add(symbol)
        return symbol

    def _make_function(self, symbol: Symbol, signature: Node | None, body: Node | None) -> None:
        symbol.sort, symbol.value = Sort.FUNCTION, body
        listed = signature and signature.child("parameters")
        symbol.parameters = [
            self._declare_name(parameter, declarator) if (declarator := parameter.child("declarator")) else None
            for parameter in (listed.children if listed else ())
        ]
        self.functions[symbol.name].append(symbol)

    def _make_variable(self, symbol: Symbol, dimensions: int) -> None:
        declaration, value = symbol.declaration, symbol.value
        if symbol.type:
            symbol.type += "*" * dimensions
        elif value:
            symbol.type = element_of(self.type_of(value)) if declaration.kind in LOOPS else self.type_of(value)
        is_fixed = symbol.is_const and declaration.kind not in LOOPS and not dimensions
        if declaration.kind.endswith("parameter_declaration"):
            symbol.sort = Sort.PARAMETER
            holder = declaration.inside(*_SCOPES, "declaration", "field_declaration")
            symbol.scope = holder if holder and holder.kind in _SCOPES else None
        elif is_fixed and value and value.kind != "argument_list" and self.is_constant(value):
            symbol.sort = Sort.CONSTANT
        elif declaration.kind == "field_declaration":
            symbol.sort = Sort.FIELD

    def _add(self, symbol: Symbol) -> None:
        self.symbols.append(symbol)
        declaration = symbol.declaration
        holder = declaration if declaration.kind in LOOPS else declaration.inside(*_HOLDERS)
        if symbol.scope is None and holder and holder.kind in CLASSES:
            symbol.owner = symbol.owner or _class_name(holder)
            self.members[_class_name(holder)].setdefault(symbol.name, symbol)
        elif scope := symbol.scope or holder:
            symbol.scope = scope
            self._locals[scope].append(symbol)
        elif symbol.node.kind != "qualified_identifier":
            self.globals[symbol.name].append(symbol)


def class_of(node: Node) -> str:
    """The class whose members the node can name."""
    if holder := node.inside(*CLASSES):
        return _class_name(holder)
    function = node.inside("function_definition")
    qualified = function and re.search(r"(\w+)(?:<[^()]*>)?::~?\w+\s*\(", function.text_of("declarator"))
    return qualified[1] if qualified else ""


def _class_name(node: Node) -> str:
    if node.parent.kind == "type_definition":
        return node.parent.text_of("declarator")
    return last_name(node.child("name")) or f"{node.file.path}:{node.start}"


def _is_written(name: Node) -> bool:
    """Whether this is where it is declared or assigned."""
    if name.role == "declarator" or name.parent.kind in ("reference_declarator", "enumerator", "preproc_def"):
        return True
    target = name.parent if name.role == "field" else name
    return target.role == "left" and target.parent.kind == "assignment_expression"


def _include_closure(files: Sequence[SourceFile]) -> dict[SourceFile, set[SourceFile]]:
    """Each file with those that it includes, going by their last names."""
    by_name: dict[str, list[SourceFile]] = defaultdict(list)
    for file in files:
        by_name[os.path.basename(file.path)].append(file)
    included = {file: [other for name in _INCLUDE.findall(file.text) for other in by_name[name]] for file in files}

    def reached(start: SourceFile) -> set[SourceFile]:
        waiting, seen = [start], {start}
        while waiting:
            new = set(included[waiting.pop()]) - seen
            seen |= new
            waiting += new
        return seen

    return {file: reached(file) for file in files}
