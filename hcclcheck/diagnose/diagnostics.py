"""From faults to the diagnostics of a result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hcclcheck.base.phrases import plural
from hcclcheck.diagnose.account import Account, Context
from hcclcheck.diagnose.accounts import account_of
from hcclcheck.diagnose.folding import Fault
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.model.result import Diagnostic
from hcclcheck.model.trace import Hint
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.in_flight import InFlight
from hcclcheck.rules.notifies import Reuse
from hcclcheck.rules.options import Options
from hcclcheck.rules.races import Race

# Faults past so many go without their costlier notes.
_MOST_IN_FULL = 25
NEEDS_CALLS = "this fault needs back-to-back calls; one call alone does not show it"


class Described(NamedTuple):
    fault: Fault
    account: Account


def describe(facts: Facts, findings: Sequence[Finding], faults: Sequence[Fault]) -> Iterator[Described]:
    names = Names(facts)
    for number, fault in enumerate(faults):
        account = account_of(Context(facts, names, findings, brief=number >= _MOST_IN_FULL), fault.first)
        if hint := _hint(facts.calls[0].hints, fault, account):
            account.notes = [hint, *account.notes]
        if all(_spans_calls(facts, finding) for finding in fault.findings):
            account.notes.append(NEEDS_CALLS)
        yield Described(fault, account)


def _spans_calls(facts: Facts, finding: Finding) -> bool:
    """Not asked of a hang: one that a single call has too can reach into the next."""
    return isinstance(finding, Race | Reuse | InFlight) and len(set(map(facts.graph.call_of, finding.tasks))) > 1


def _hint(hints: Sequence[Hint], fault: Fault, account: Account) -> str | None:
    def applies(hint: Hint) -> bool:
        if hint.where is None:
            return True
        if account.where is None or account.where.slice.buffer != hint.where.buffer:
            return False
        return hint.where.offset < account.where.slice.end and account.where.slice.offset < hint.where.end

    fitting = [hint for hint in hints if fault.code in hint.codes and applies(hint)]
    return min(fitting, key=lambda hint: hint.rank not in fault.first.ranks).text if fitting else None


def diagnostic(names: Names, options: Options, described: Described) -> Diagnostic:
    fault, account = described
    notes = list(account.notes)
    if len(fault.findings) > 1:
        notes.append(f"the same in {plural(len(fault.findings), 'place')}, on {names.words.ranks(fault.ranks)}")
    buffer, offset, size = account.where.slice if account.where else (None, None, None)
    return Diagnostic(
        code=fault.code,
        severity=options.severity(fault.first),
        message=account.message,
        ranks=tuple(fault.ranks),
        buffer=buffer,
        offset=offset,
        size=size,
        tasks=tuple(names.witness(*cited) for cited in account.witness),
        expected=account.expected,
        actual=account.actual,
        notes=tuple(notes),
        stack=account.stack,
    )
