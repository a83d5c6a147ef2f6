"""Which algorithm wins at each size of a sweep, and over all of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.cost.units import duration
from hcclcheck.model.params import Params
from hcclcheck.reports.tables import table_lines
from hcclcheck.reports.terminal import Lines
from hcclcheck.sweep.combination import Combination

# Elements in one block: from 1 KiB to 64 MiB of fp32.
DEFAULT_COUNTS = (1 << 8, 1 << 12, 1 << 16, 1 << 20, 1 << 24)
_MOST_COLUMNS = 120
_MOST_NAME_CHARS = 40
_LEAST_TIME_CHARS = 9
# An estimate cannot tell smaller differences.
_LEAST_SLOWDOWN = 1.1


@dataclass
class TimedCall:
    """One call, and the time of each algorithm that gets it right."""

    params: Params
    setting: str  # what tells it from others of its collective and topology
    seconds: dict[str, float] = field(default_factory=dict)
    # For an algorithm that a library chooses, those that were forced in its place.
    rivals: dict[str, list[str]] = field(default_factory=dict)

    @property
    def winners(self) -> list[str]:
        best = min(self.seconds.values())
        return [name for name, seconds in self.seconds.items() if seconds <= best * (1 + 1e-9)]


def timed_calls(timed: Iterable[tuple[Combination, float]]) -> list[TimedCall]:
    by_call: dict[str, TimedCall] = {}
    for combination, seconds in timed:
        params, options = combination.params, combination.setup.options
        # The engines of a library compete on one call.
        machine = [variant for variant in combination.setup.machine if variant.key not in ("engine", "select")]
        call = by_call.setdefault(repr((combination.call, machine)), TimedCall(params, combination.setting))
        title = combination.algorithm or combination.subject.title(params.collective or "", options)
        name, chosen = (" ".join([start, *map(str, options)]) for start in (title, combination.rival_of))
        call.seconds[name] = seconds
        if combination.rival_of:
            call.rivals.setdefault(chosen, []).append(name)
    return list(by_call.values())


class SlowChoice(NamedTuple):
    call: TimedCall
    chosen: str
    faster: str

    @property
    def factor(self) -> float:
        return self.call.seconds[self.chosen] / self.call.seconds[self.faster]


def slow_choices(calls: Sequence[TimedCall]) -> Iterator[SlowChoice]:
    """Where a library's selector passes over a faster algorithm of the same engine."""
    for call in calls:
        for chosen, rivals in call.rivals.items():
            faster = min(rivals, key=call.seconds.__getitem__)
            if call.seconds.get(chosen, 0) > _LEAST_SLOWDOWN * call.seconds[faster] > 0:
                yield SlowChoice(call, chosen, faster)


def totals(calls: Sequence[TimedCall]) -> dict[str, tuple[float, int]]:
    """For each algorithm, the sum of its times and how many there are. Those with most cases come first."""
    names = dict.fromkeys(name for call in calls for name in call.seconds)
    times = {name: [call.seconds[name] for call in calls if name in call.seconds] for name in names}
    ranked = sorted(names, key=lambda name: (-len(times[name]), sum(times[name])))
    return {name: (sum(times[name]), len(times[name])) for name in ranked}


def rivals_text(calls: Sequence[TimedCall], origin: str) -> Lines:
    if not calls:
        return
    tables: dict[tuple[str | None, str], list[TimedCall]] = {}
    for call in calls:
        tables.setdefault((call.params.collective, str(call.params.topology)), []).append(call)
    short = _short_names(list(totals(calls)))
    for (collective, topology), rows in tables.items():
        yield []
        yield [(f"{collective} on topology {topology}", "bold")]
        yield from _table(rows, short)
    yield []
    summed = [
        [short[name], duration(seconds), f"{cases} of {plural(len(calls), 'call')}"]
        for name, (seconds, cases) in totals(calls).items()
    ]
    yield from table_lines([["total", "time", "over"], *summed])
    for slow in slow_choices(calls):
        where = f"{slow.call.params.collective} on {slow.call.params.topology}, {slow.call.setting}"
        text = (
            f"{where}: the selector picks {slow.chosen}, which takes {slow.factor:.1f} times as long as {slow.faster}"
        )
        yield [("[  SLOWER  ] ", "yellow"), (text, "")]
    yield [(f"Estimates, from {origin}.", "dim")]
    yield []


def _short_names(names: Sequence[str]) -> dict[str, str]:
    """Where all are one algorithm with different options, the options are enough."""
    algorithms = {name.partition(" ")[0] for name in names}
    prefix = f"{algorithms.pop()} " if len(algorithms) == 1 else ""
    short = {name: name.removeprefix(prefix) for name in names}
    cut = {
        name: text if len(text) <= _MOST_NAME_CHARS else "..." + text[3 - _MOST_NAME_CHARS :]
        for name, text in short.items()
    }
    return cut if len(set(cut.values())) == len(cut) else short


def _table(calls: Sequence[TimedCall], short: dict[str, str]) -> Lines:
    """Algorithms that do not fit beside the others go on in a further table."""
    names = list(dict.fromkeys(name for call in calls for name in call.seconds))
    columns = [["call", *(call.setting or "-" for call in calls)], ["block", *map(_block, calls)]]
    fastest = ["fastest", *(_some_of([short[name] for name in call.winners]) for call in calls)]
    room = _MOST_COLUMNS - sum(max(map(len, column)) + 2 for column in (*columns, fastest))
    parts: list[list[list[str]]] = [[]]
    used = 0
    for name in names:
        width = max(len(short[name]), _LEAST_TIME_CHARS) + 2
        if parts[-1] and used + width > room:
            parts.append([])
            used = 0
        used += width
        parts[-1].append(
            [short[name], *(duration(call.seconds[name]) if name in call.seconds else "-" for call in calls)]
        )
    for part in parts:
        last = fastest if part is parts[-1] else [""] * len(fastest)
        yield from table_lines(list(zip(*columns, *part, last, strict=True)))


def _block(call: TimedCall) -> str:
    return "-" if call.params.count is None else byte_size(call.params.count * call.params.element_size)


def _some_of(names: Sequence[str]) -> str:
    text = ", ".join(names)
    return text if len(names) == 1 or len(text) <= _MOST_NAME_CHARS else f"{names[0]} and {len(names) - 1} more"


def rivals_json(calls: Sequence[TimedCall]) -> dict[str, Any]:
    return {
        "cost": [
            {
                "collective": call.params.collective,
                "topology": str(call.params.topology),
                "count": call.params.count,
                "setting": call.setting,
                "seconds": call.seconds,
                "fastest": call.winners,
                "slow_choices": [
                    {"chosen": slow.chosen, "faster": slow.faster, "factor": slow.factor}
                    for slow in slow_choices([call])
                ],
            }
            for call in calls
        ],
        "cost_total": {name: {"seconds": seconds, "cases": cases} for name, (seconds, cases) in totals(calls).items()},
    }
