"""Which of a library's algorithms a sweep has checked, and why it has not checked the others."""

from collections import defaultdict
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.model.result import Result
from hcclcheck.record.settings import engine_of
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.untried import Outcomes

# By the names of the parameters. Each leaves out calls that might reach an algorithm.
_NARROWING = {
    "topologies", "count", "size", "dtypes", "fabric", "dies", "soc", "name_filter", "shard", "fail_fast", "cost",
}  # fmt: skip


class Reached(NamedTuple):
    checked: list[str]
    unchecked: dict[str, str]  # each with the reason

    @property
    def by_reason(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name, reason in self.unchecked.items():
            names[reason].append(name)
        return names


def reached(subject: Subject, request: Request, outcomes: Outcomes) -> Reached:
    """Which algorithms were checked, of those for the collectives that were asked for."""
    registered = {
        name: collective
        for collective, names in subject.registered.items()
        if collective in request.collectives or not request.collectives
        for name in names
        if subject.selected in ("", name)
    }
    judged: set[str] = set()
    obstacles: dict[str, str] = {}
    for combination, outcome in (pair for pair in outcomes if pair[0].subject is subject):
        if isinstance(outcome, InputError):
            obstacles.setdefault(combination.algorithm, f"no case was accepted: {outcome.message}")
        elif outcome.status == "inconclusive":
            obstacles[combination.algorithm] = f"its cases are inconclusive: {_first_note(outcome)}"
        else:
            judged.update(outcome.algorithms, [combination.algorithm])
    unchecked = {
        name: obstacles.get(name) or _why_unchosen(name, collective, subject, request)
        for name, collective in sorted(registered.items())
        if name not in judged
    }
    return Reached(sorted(judged & registered.keys()), unchecked)


def _first_note(result: Result) -> str:
    return next((note.message for note in result.diagnostics if note.severity == "note"), result.reason)


def _why_unchosen(name: str, collective: str, subject: Subject, request: Request) -> str:
    if not collective:
        return "for an operation that hcclcheck does not call, such as a barrier"
    if "dpu" in name.lower():
        return "for the DPU, which is not modelled"
    engines = subject.engines(request.grid.options)
    if "" not in engines and engine_of(name) not in engines:
        return f"for --engine {engine_of(name)}, which was not tried"
    if request.grid.given_flags & _NARROWING:
        return "chosen in none of the cases that the flags leave"
    return "chosen in no call that was probed; --select NAME forces one"
