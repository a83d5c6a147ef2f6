"""Estimates for the terminal: one in full, and several side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import inf

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.cost.estimate import NO_TOPOLOGY, Estimate
from hcclcheck.cost.heat_map import heat_map
from hcclcheck.cost.network import placement
from hcclcheck.cost.path import LegGroup, leg_groups
from hcclcheck.cost.savings import Saving
from hcclcheck.cost.units import duration, rate
from hcclcheck.cost.usage import Usage
from hcclcheck.cost.waste import grouped
from hcclcheck.model.result import Witness
from hcclcheck.reports.tables import table_lines
from hcclcheck.reports.task_text import labelled, task_lines
from hcclcheck.reports.terminal import Lines

_LEAST_SHARE_SHOWN = 0.01
_LEAST_SHARE_WITH_HELP = 0.25
# No change can save much of a time that is this close to the lower bound.
_NEAR_THE_BOUND = 1.1
_MOST_GROUPS = 10


def estimate_text(found: Estimate, full: bool) -> Lines:
    result = found.result
    assumed = f"; assuming {result.assumed}" if result.assumed else ""
    yield [("== ", "green"), (result.name, "bold"), (f"  ({result.description}{assumed})", "dim")]
    if found.seconds is not None and found.usage:
        for label, text in (*_times(found, found.seconds), *_uses(found.usage, found.seconds)):
            yield [(f"{label:18}", "bold"), text]
    yield from (labelled("note: ", note) for note in found.notes)
    if found.holdups and found.seconds:
        yield []
        yield from _holdups(found, found.seconds)
    if found.usage and found.usage.links:
        yield []
        yield from heat_map(found.usage.links, result.ranks)
    if found.path:
        yield []
        yield from _path(found, full)
    if found.savings is not None:
        yield []
        yield from _waste(found, full)


def comparison_text(estimates: Sequence[Estimate]) -> Lines:
    """The quickest of the cases that pass and do the same job is marked."""
    jobs = [(it.result.description, str(it.network.topology), it.network.speeds.origin) for it in estimates]
    best: dict[tuple[str, str, str], float] = {}
    for job, it in zip(jobs, estimates, strict=True):
        if it.seconds is not None and it.result.passed:
            best[job] = min(it.seconds, best.get(job, it.seconds))
    slower = [(it.seconds or 0) > best.get(job, inf) * (1 + 1e-9) for job, it in zip(jobs, estimates, strict=True)]
    contested = set(compress(jobs, slower))
    rows = [
        ["case", "time", "x bound", "bus bandwidth", "busiest link", "scratch", "streams", "waste", "held up by", ""]
    ]
    for job, it, is_slower in zip(jobs, estimates, slower, strict=True):
        verdict: str = "" if it.result.passed else it.result.status
        if not verdict and job in contested and it.seconds is not None:
            verdict = _slower(it.seconds, best[job]) if is_slower else "fastest"
        if it.seconds is None or it.usage is None:
            rows.append([it.result.name, *"-" * 8, verdict])
            continue
        rows.append([it.result.name, *_figures(it, it.seconds, it.usage), verdict])
    yield from table_lines(rows)
    origins = dict.fromkeys(estimate.network.speeds.origin for estimate in estimates)
    yield [(f"Estimates, from {'; and from '.join(origins)}.", "dim")]
    if len(origins) > 1:
        yield labelled("note: ", "C++ operators were timed on ascend950; to compare all cases, name one --network")
    if count := sum(NO_TOPOLOGY in it.notes for it in estimates):
        yield labelled("note: ", f"in {plural(count, 'case')}, " * (count < len(estimates)) + NO_TOPOLOGY)


def _figures(found: Estimate, seconds: float, usage: Usage) -> list[str]:
    return [
        duration(seconds),
        f"{found.times_the_bound:.2f}" if found.times_the_bound else "-",
        rate(found.bus_bandwidth),
        byte_size(usage.busiest.size) if usage.busiest else "-",
        byte_size(usage.scratch),
        str(usage.streams),
        "-" if found.savings is None else str(sum(len(it.places) for it in found.savings)),
        found.holdups[0].kind if found.holdups else "-",
    ]


def _slower(seconds: float, best: float) -> str:
    return f"{seconds / best - 1:+.1%}" if best else "slower"


def _times(found: Estimate, seconds: float) -> Iterator[tuple[str, str]]:
    yield "Network", f"{placement(found.network.topology)}; speeds from {found.network.speeds.origin}"
    yield "Estimated time", duration(seconds)
    if found.bound:
        ratio = f"; the estimate is {found.times_the_bound:.2f} times that" if found.times_the_bound else ""
        yield "Lower bound", f"{duration(found.bound.seconds)}, as {found.bound.reason}{ratio}"
    if found.algorithm_bandwidth is not None:
        yield "Bandwidth", f"algorithm {rate(found.algorithm_bandwidth)}, bus {rate(found.bus_bandwidth)}"


def _uses(usage: Usage, seconds: float) -> Iterator[tuple[str, str]]:
    if load := usage.busiest:
        yield "Busiest link", f"{load.resource}: {byte_size(load.size)}, busy {load.seconds / seconds:.0%} of the time"
    if usage.largest:
        yield "Largest transfer", f"{byte_size(usage.largest.size)}, {_place(usage.largest.task)}"
    counts = [f"{byte_size(usage.scratch)} of scratch", plural(usage.streams, "stream")]
    if usage.notifies is not None:
        counts.append(f"{usage.notifies:,} {'notify' if usage.notifies == 1 else 'notifies'}")
    if usage.channels is not None:
        counts.append(f"{plural(usage.channels, 'channel')} per peer")
    yield "Most on one rank", ", ".join(counts)
    for die in usage.ccu:
        yield f"CCU die {die.die}", ", ".join(f"{name} {count:,}" for name, count in die.counts.items())


def _holdups(found: Estimate, seconds: float) -> Lines:
    yield [("What holds it up", "bold")]
    can_gain = (found.times_the_bound or inf) > _NEAR_THE_BOUND
    for holdup in found.holdups:
        share = holdup.seconds / seconds
        if share >= _LEAST_SHARE_SHOWN:
            yield [(f"  {share:4.0%}  ", "bold"), holdup.message]
        if share >= _LEAST_SHARE_WITH_HELP and can_gain:
            yield [("        help: ", "bold green"), holdup.help]


def _path(found: Estimate, full: bool) -> Lines:
    groups = leg_groups(found.path)
    by_line = any(group.source for group in groups)
    shown = groups if full else groups[:_MOST_GROUPS]
    yield [(f"Critical path, by {'source line' if by_line else 'kind of step'}", "bold")]
    rows = [["  line" if by_line else "  step", "share", "time", "tasks", "step" if by_line else "first task"]]
    rows += (_group_row(group, found.seconds or 1) for group in shown)
    yield from table_lines(rows)
    if len(groups) > len(shown):
        yield [(f"  ... {len(groups) - len(shown):,} more; -v shows them", "dim")]
    if full:
        yield []
        yield [("Critical path, task by task", "bold")]
        tasks = [replace(leg.task, remark=duration(leg.seconds) + ", shared" * leg.shared) for leg in found.path]
        yield from task_lines(tasks, found.result.file)


def _group_row(group: LegGroup, seconds: float) -> list[str]:
    figures = f"{group.seconds / seconds:.0%}", duration(group.seconds), f"{len(group.legs):,}"
    if group.source:
        return [f"  {group.source.file}:{group.source.line}", *figures, ", ".join(group.steps)]
    first = group.legs[0]
    return [f"  {first.step}", *figures, _place(first.task)]


def _place(task: Witness) -> str:
    return task.place + (f" (line {task.line})" if task.line else "")


def _waste(found: Estimate, full: bool) -> Lines:
    if not found.savings:
        yield [("Waste", "bold"), " none found"]
    for saving in found.savings or ():
        for group in grouped(saving.places):
            for waste in group if full else group[:1]:
                yield [(f"waste[{waste.kind}]", "bold yellow"), (f": {waste.message}", "bold")]
                yield from task_lines(waste.tasks, found.result.file)
            if len(group) > 1 and not full:
                yield labelled("note: ", f"the same in {plural(len(group), 'place')}; -v lists them")
        yield labelled("help: ", _saves(found, saving), "bold green")
        if saving.kind == "needless-handshake":
            yield labelled("note: ", "without all these handshakes, the trace still passes --strict --repeat 2")


def _saves(found: Estimate, saving: Saving) -> str:
    """`removing all 4 saves 2 us (5.0%) and 16 KiB of traffic`."""
    count, saved = len(saving.places), found.seconds_saved(saving)
    saves = "removing " + {1: "it", 2: "both"}.get(count, f"all {count:,}") + " saves"
    traffic = f"{byte_size(saving.size)} of traffic"
    if saved is None or not found.seconds:
        return f"{saves} {traffic}; --waste works out the time"
    if not saved:
        return f"{saves} {f'{traffic} but ' * bool(saving.size)}no time, as other tasks take as long"
    return f"{saves} {duration(saved)} ({saved / found.seconds:.1%})" + f" and {traffic}" * bool(saving.size)
