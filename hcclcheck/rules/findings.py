"""What a rule gives: one instance of a fault, as data. Each rule adds the fields that its account needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from typing_extensions import dataclass_transform

from hcclcheck.engine import Facts
from hcclcheck.model.result import Severity
from hcclcheck.rules.codes import CODES


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """Each subclass is such a dataclass too. It may give a field another default."""

    code: str
    ranks: tuple[int, ...] = ()
    tasks: tuple[int, ...] = ()
    # Only where it differs from the code's own.
    level: Severity | None = None
    # Only where the tasks do not tell it.
    call: int | None = None
    # Whether tasks that are missing from the trace could make it go away.
    curable: bool = True

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False)(cls)

    @property
    def severity(self) -> Severity:
        return self.level or CODES[self.code].level

    def calls(self, facts: Facts) -> set[int]:
        """Empty if it is about all calls."""
        return {self.call} if self.call is not None else set(map(facts.graph.call_of, self.tasks))


Rule = Callable[[Facts], Iterable[Finding]]


def order_may_be_missing(facts: Facts) -> bool:
    """Whether tasks that are missing could order those that are there."""
    return not facts.calls[0].order_complete
