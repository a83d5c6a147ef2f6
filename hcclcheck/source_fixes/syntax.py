"""C++ files as trees. tree-sitter parses them with no headers and no flags."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import tree_sitter
import tree_sitter_cpp

LOOPS = frozenset({"for_statement", "for_range_loop", "while_statement", "do_statement"})
FUNCTIONS = frozenset({"function_definition", "lambda_expression", "macro_body"})
BLOCK = "compound_statement"

# Its parentheses are balanced, unlike those before the body of a lambda that is an argument.
_ARGUMENTS = r"\((?:[^;{}()\n]|\([^;{}()\n]*\))*\)"
# What the grammar does not know, and the words that it gets in its place.
_MASKS = (
    (re.compile(r"\bCCU_IF\b"), "if"),
    (re.compile(r"\bCCU_ELSE\b"), "else"),
    (re.compile(r"\bCCU_DO\b"), "do"),
    (re.compile(r"\bCCU_WHILE\b"), "while"),
    # A macro that opens a block, as FOR_EACH_PEER(peer) {
    (re.compile(rf"(?<=\n[ \t])[ \t]*[A-Z][A-Z0-9_]{{4,}}(?= ?{_ARGUMENTS}\s*\{{)"), "while"),
    (re.compile(r"\b__[a-z]+__\b(?! ?\()|<<<[^;{}]*>>>|[^\x00-\x7f]"), ""),
)
_LOGGING = re.compile(r"f?printf|f?puts|(\w*_)?(LOG[A-Z_]*|INFO|DEBUG|WARN(ING)?|ERROR|TRACE)|Log[A-Z]?\w*")
_LINE_BREAK = re.compile(r"\s*\\?\r?\n\s*")
_CALL_OPENING = "int x = f"
_MACRO_OPENING, _MACRO_CLOSING = "void f(){", "\n;}"
# A deeper tree, as of a generated table, is cut off there.
_MOST_DEPTH = 120
_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))


@dataclass(eq=False)
class SourceFile:
    """Its text has one character for each byte, so any encoding comes through unchanged."""

    path: str
    text: str
    comments: list[tuple[int, int]] = field(default_factory=list)

    @cached_property
    def code(self) -> str:
        """The text, with spaces in place of its comments. Each line keeps its number."""
        characters = list(self.text)
        for start, end in self.comments:
            characters[start:end] = re.sub(r"[^\n]", " ", self.text[start:end])
        return "".join(characters)

    @property
    def line_end(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"


@dataclass(eq=False, slots=True)
class Node:
    kind: str
    role: str  # the name of its field in its parent
    file: SourceFile
    start: int
    end: int
    line: int
    last_line: int
    parent: "Node" = field(init=False)  # the root is its own parent, as in pathlib
    operator: str = ""
    is_broken: bool = False  # the parser did not understand all of it
    children: "list[Node]" = field(default_factory=list)
    _text: str = ""
    _statement: "Node | None" = None

    @property
    def text(self) -> str:
        """On one line, with no comments."""
        self._text = self._text or _LINE_BREAK.sub(" ", self.file.code[self.start : self.end])
        return self._text

    def text_with(self, part: "Node", text: str) -> str:
        """Its text, with another one for a node inside it."""
        code = self.file.code
        return _LINE_BREAK.sub(" ", code[self.start : part.start] + text + code[part.end : self.end])

    def child(self, role: str) -> "Node | None":
        return next((child for child in self.children if child.role == role), None)

    def text_of(self, role: str) -> str:
        child = self.child(role)
        return child.text if child else ""

    def walk(self, enters: "Callable[[Node], bool] | None" = None) -> "Iterator[Node]":
        """Itself and all below it, in the order of the text. With `enters`, only below the nodes that it accepts."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if enters is None or enters(node):
                waiting += reversed(node.children)

    def find(self, *kinds: str) -> "list[Node]":
        """The nodes of these kinds among itself and all below it."""
        return [node for node in self.walk() if node.kind in kinds]

    def ancestors(self) -> "Iterator[Node]":
        node = self
        while node.parent is not node:
            node = node.parent
            yield node

    def inside(self, *kinds: str) -> "Node | None":
        """The nearest ancestor of one of these kinds."""
        return next((node for node in self.ancestors() if node.kind in kinds), None)

    def holds(self, other: "Node") -> bool:
        return self.file is other.file and self.start <= other.start and other.end <= self.end

    @property
    def code_lines(self) -> list[int]:
        """The lines that the compiler may give its code. All in the arguments of a macro gets the macro's line."""
        macros = [node.line for node in self.ancestors() if node.kind == "call_expression" and callee(node).isupper()]
        return [*macros[-1:], *range(self.line, self.last_line + 1)]

    @property
    def bare(self) -> "Node":
        """Without the parentheses round it."""
        is_wrapper = self.kind == "parenthesized_expression" and len(self.children) == 1
        return self.children[0].bare if is_wrapper else self

    @property
    def arguments(self) -> "list[Node]":
        listed = self.child("arguments")
        return listed.children if listed else []

    @property
    def statement(self) -> "Node":
        """The innermost statement that it is a part of."""
        if self._statement is None:
            is_one = self.parent is self or self.kind.endswith(("statement", "declaration", "_loop"))
            self._statement = self if is_one else self.parent.statement
        return self._statement

    @property
    def anchor(self) -> "Node":
        """The largest node round it that has the same names in scope."""
        statement = self.statement
        if statement is self or statement.kind in ("expression_statement", "return_statement"):
            return statement
        return next(node for node in (self, *self.ancestors()) if node.parent is statement)

    @property
    def function(self) -> "Node | None":
        """The function or the macro that it is in. A lambda is a part of its function."""
        return self.inside("function_definition", "macro_body")


def last_name(node: Node | None) -> str:
    """`Write` for `ccu::Write`, `lane.Write` and `Write<float>`."""
    while node and (inner := node.child("name") or node.child("field")):
        node = inner
    return node.text if node else ""


def callee(call: Node) -> str:
    return last_name(call.child("function"))


def calls_giving(value: Node) -> list[Node]:
    """The calls whose result it may be: itself, or the branches of a `?:`."""
    value = value.bare
    choices = value.children[1:] if value.kind == "conditional_expression" else [value]
    return [choice.bare for choice in choices if choice.bare.kind == "call_expression"]


def is_macro_statement(node: Node) -> bool:
    return node.kind == "call_expression" and callee(node).isupper() and node.parent is node.statement


def checks_a_call(node: Node) -> bool:
    """Whether it is a statement such as `CHECK(Send(peer));`."""
    return is_macro_statement(node) and len(node.arguments) == 1 and bool(calls_giving(node.arguments[0]))


def parse(path: str, content: bytes) -> Node:
    file = SourceFile(path, content.decode("latin-1"))
    masked = file.text
    for pattern, word in _MASKS:
        masked = _masked(masked, pattern, word)
    root = _converted(_PARSER.parse(masked.encode()).root_node, file, parent=None, shift=0, first_line=1)
    for macro in root.find("preproc_function_def"):
        _add_body(macro, masked)
    for declarator in root.find("function_declarator"):
        _as_construction(declarator, masked)
    return root


def _masked(text: str, pattern: re.Pattern[str], word: str) -> str:
    """Every other character keeps its offset and its line."""
    return pattern.sub(lambda match: word + re.sub(r"[^\n]", " ", match[0][len(word) :]), text)


def _converted(top: tree_sitter.Node, file: SourceFile, parent: Node | None, shift: int, first_line: int) -> Node:
    def convert(raw: tree_sitter.Node, role: str, parent: Node | None, depth: int) -> Node:
        node = Node(
            kind=raw.type,
            role=role,
            file=file,
            start=raw.start_byte + shift,
            end=raw.end_byte + shift,
            line=raw.start_point[0] + first_line,
            last_line=raw.end_point[0] + first_line,
            is_broken=raw.has_error,
        )
        node.parent = parent or node
        cursor = raw.walk()
        has_more = depth < _MOST_DEPTH and cursor.goto_first_child()
        while has_more and (child := cursor.node):
            if child.type == "comment":
                file.comments.append((child.start_byte + shift, child.end_byte + shift))
            elif child.is_named:
                node.children.append(convert(child, cursor.field_name or "", node, depth + 1))
            elif cursor.field_name == "operator":
                node.operator = child.type
            has_more = cursor.goto_next_sibling()
        return node

    return convert(top, "", parent, 0)


def _as_construction(declarator: Node, masked: str) -> None:
    """In a function, `Loop rows(turns, body);` makes an object. The grammar takes it for a function's declaration."""
    listed = declarator.child("parameters")
    if listed is None or declarator.parent.kind != "declaration" or not declarator.inside(BLOCK):
        return
    top = _PARSER.parse(f"{_CALL_OPENING}{masked[listed.start : listed.end]};".encode()).root_node
    raw = top.descendant_for_byte_range(len(_CALL_OPENING), len(_CALL_OPENING) + listed.end - listed.start)
    if raw and raw.type == "argument_list" and not top.has_error:
        arguments = _converted(raw, listed.file, declarator, listed.start - len(_CALL_OPENING), first_line=listed.line)
        arguments.role, declarator.kind = "value", "init_declarator"
        declarator.children = [arguments if child is listed else child for child in declarator.children]


def _add_body(macro: Node, masked: str) -> None:
    """The grammar leaves the body of a macro as text. It is parsed here as that of a function."""
    value = macro.child("value")
    if value is None or "#" in (text := masked[value.start : value.end]):
        return
    # The grammar takes `(rank) * bytes` for a cast, so a parameter and its parentheses become one name.
    for name in re.findall(r"\w+", macro.text_of("parameters")):
        text = re.sub(rf"(?<![\w>])(?<!if )(?<!while )\({name}\)", f"_{name}_", text)
    wrapped = _MACRO_OPENING + re.sub(r"\\(?=\r?\n)", " ", text) + _MACRO_CLOSING
    top = _PARSER.parse(wrapped.encode()).root_node
    if top.has_error or not (block := top.children[0].child_by_field_name("body")):
        return
    body = _converted(block, macro.file, macro, shift=value.start - len(_MACRO_OPENING), first_line=value.line)
    body.kind, body.role, body.start, body.end = "macro_body", "body", value.start, value.end
    for node in body.walk():
        # Its last statement ends with a semicolon that the macro's user writes.
        node.is_broken = node.end > value.end
        node.children = [child for child in node.children if child.start < value.end]
        node.end, node.last_line = min(node.end, value.end), min(node.last_line, value.last_line)
    macro.children.append(body)


def is_logging(node: Node) -> bool:
    """Whether it is a call that only prints."""
    return node.kind == "call_expression" and bool(_LOGGING.fullmatch(callee(node)))
