"""Accesses to a rank's input or output that can happen before its call has begun, or after it has ended."""

from collections.abc import Iterator

from hcclcheck.engine import Access, Facts
from hcclcheck.rules.findings import Finding


class Outside(Finding):
    access: Access
    early: bool
    late: bool


def accesses_outside_calls(facts: Facts) -> Iterator[Outside]:
    for access, early, late in facts.outside_accesses:
        ranks = (facts.layout.spaces[access.space].rank,)
        yield Outside(code="outside-call", ranks=ranks, tasks=(access.task,), access=access, early=early, late=late)
