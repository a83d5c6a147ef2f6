"""A declared name of C++, and its type.

A type is a plain name, with `*` for a pointer or an array and `[]` for a container. It is empty if it is not known.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from hcclcheck.source_fixes.syntax import Node

INT, LONG, BOOL, BYTES = "int", "long", "bool", "byte*"
CCU_TEST = "test"  # what CCU_IF takes, which is no bool
REGISTERS = ("Variable", "Address")  # of the CCU
NUMBERS = frozenset({INT, LONG})
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast"})
API_PREFIXES = ("Hcomm", "Hccl", "acl", "ccu::")
CLASSES = ("struct_specifier", "class_specifier", "union_specifier")


class Sort(Enum):
    VARIABLE = auto()
    PARAMETER = auto()
    FIELD = auto()
    CONSTANT = auto()
    FUNCTION = auto()


@dataclass(eq=False)
class Symbol:
    name: str
    sort: Sort
    type: str  # of a function, that of its result
    node: Node  # its name, where it is declared
    declaration: Node
    value: Node | None = None  # its initialiser; of a function, its body
    is_reference: bool = False
    parameters: "Sequence[Symbol | None]" = ()
    scope: Node | None = None  # None unless it is local
    owner: str = ""  # its class or its enum

    @property
    def is_array(self) -> bool:
        return self.node.parent.kind == "array_declarator"

    @property
    def is_public(self) -> bool:
        """For a member."""
        holder = self.declaration.inside(*CLASSES)
        listed = holder.child("body") if holder else None
        if holder is None or listed is None:
            return True
        labels = [node for node in listed.children if node.kind == "access_specifier" and node.start < self.node.start]
        return labels[-1].text.startswith("public") if labels else holder.kind != "class_specifier"

    @property
    def is_const(self) -> bool:
        return any(child.text in ("const", "constexpr") for child in self.declaration.children)


def element_of(container: str) -> str:
    return container[:-1] if container.endswith("*") else container[:-2] if container.endswith("[]") else ""
