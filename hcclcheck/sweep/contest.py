"""Which algorithm wins at each size of a sweep."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from hcclcheck.base.phrases import byte_size
from hcclcheck.cost.units import duration
from hcclcheck.model.params import Params
from hcclcheck.reports.tables import table_lines
from hcclcheck.reports.terminal import Part
from hcclcheck.sweep.combination import Combination

# Elements in one block: from 1 KiB to 64 MiB of fp32.
DEFAULT_COUNTS = (1 << 8, 1 << 12, 1 << 16, 1 << 20, 1 << 24)


@dataclass
class Contest:
    """One call, and the time of each algorithm that gets it right."""

    params: Params
    setting: str  # what tells it from others of its collective and topology
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def winners(self) -> list[str]:
        best = min(self.seconds.values())
        return [name for name, seconds in self.seconds.items() if seconds <= best * (1 + 1e-9)]


def contests(timed: Iterable[tuple[Combination, float]]) -> list[Contest]:
    by_call: dict[str, Contest] = {}
    for combination, seconds in timed:
        contest = by_call.setdefault(repr(combination.params), Contest(combination.params, combination.setting))
        title = combination.subject.title(combination.params.collective or "", combination.setup.options)
        contest.seconds[" ".join([title, *map(str, combination.setup.options)])] = seconds
    return list(by_call.values())


def contests_text(found: Sequence[Contest], origin: str) -> Iterator[Sequence[Part]]:
    tables: dict[tuple[str | None, str], list[Contest]] = {}
    for contest in found:
        tables.setdefault((contest.params.collective, str(contest.params.topology)), []).append(contest)
    for (collective, topology), own in tables.items():
        names = list(dict.fromkeys(name for contest in own for name in contest.seconds))
        # Where all are one algorithm with different options, the options are enough.
        shared = {name.partition(" ")[0] for name in names}
        prefix = f"{shared.pop()} " if len(shared) == 1 else ""
        rows = [["call", "block", *(name.removeprefix(prefix) for name in names), "fastest"]]
        for it in own:
            block = "-" if it.params.count is None else byte_size(it.params.count * it.params.element_size)
            times = (duration(it.seconds[name]) if name in it.seconds else "-" for name in names)
            rows.append([it.setting or "-", block, *times, ", ".join(name.removeprefix(prefix) for name in it.winners)])
        yield []
        yield [(f"{collective} on topology {topology}", "bold"), (f"  (estimates, from {origin})", "dim")]
        yield from table_lines(rows)
    yield []


def contests_json(found: Sequence[Contest]) -> list[dict[str, Any]]:
    return [
        {"collective": it.params.collective, "topology": str(it.params.topology), "count": it.params.count}
        | {"setting": it.setting, "seconds": it.seconds, "fastest": it.winners}
        for it in found
    ]
