"""What is said of one finding."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.stack import Stack
from hcclcheck.model.task import Slice
from hcclcheck.rules.findings import Finding


class Cited(NamedTuple):
    task: int
    remark: str = ""


class Where(NamedTuple):
    """The bytes at fault."""

    rank: int
    slice: Slice


@dataclass
class Account:
    message: str
    witness: list[Cited] = field(default_factory=list)
    where: Where | None = None
    expected: str | None = None
    actual: str | None = None
    notes: list[str] = field(default_factory=list)
    stack: Stack = ()


class Context(NamedTuple):
    """What an account may draw on. If `brief`, it goes without its costlier notes."""

    facts: Facts
    names: Names
    findings: Sequence[Finding]
    brief: bool = False

    def bytes_at(self, space: int, start: int, end: int) -> Where:
        owner = self.facts.layout.spaces[space]
        return Where(owner.rank, Slice(owner.buffer, start, end - start))
