"""Estimates for the terminal: one in full, and several side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import inf
from textwrap import wrap

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.cost.columns import WIDTH, fitted_table
from hcclcheck.cost.estimate import NO_TOPOLOGY, Estimate
from hcclcheck.cost.heat_map import heat_map
from hcclcheck.cost.network import placement
from hcclcheck.cost.path import Leg, LegGroup, leg_groups
from hcclcheck.cost.savings import Saving
from hcclcheck.cost.units import duration, rate
from hcclcheck.cost.usage import Usage
from hcclcheck.cost.waste import grouped
from hcclcheck.model.result import Witness
from hcclcheck.reports.task_text import labelled, task_lines
from hcclcheck.reports.terminal import Lines

_LEAST_SHARE_SHOWN = 0.01
_LEAST_SHARE_WITH_HELP = 0.25
# No change can save much of a time that is this close to the lower bound.
_NEAR_THE_BOUND = 1.1
_MOST_GROUPS = 10
_LABEL_WIDTH = 18


def estimate_text(estimate: Estimate, full: bool) -> Lines:
    result = estimate.result
    assumed = f"; assuming {result.assumed}" if result.assumed else ""
    yield [("== ", "green"), (result.name, "bold"), (f"  ({result.description}{assumed})", "dim")]
    if estimate.seconds is not None and estimate.usage:
        for label, text in (*_times(estimate, estimate.seconds), *_uses(estimate.usage, estimate.seconds)):
            for number, part in enumerate(wrap(text, WIDTH - _LABEL_WIDTH, break_on_hyphens=False)):
                yield [(f"{'' if number else label:{_LABEL_WIDTH}}", "bold"), part]
    yield from (labelled("note: ", note) for note in estimate.notes)
    if estimate.holdups and estimate.seconds:
        yield []
        yield from _holdups(estimate, estimate.seconds)
    if estimate.usage and estimate.usage.links:
        yield []
        yield from heat_map(estimate.usage.links, result.ranks)
    if estimate.path:
        yield []
        yield from _path(estimate, full)
    if estimate.savings is not None:
        yield []
        yield from _waste(estimate, full)


def comparison_text(estimates: Sequence[Estimate]) -> Lines:
    """A table with a row for each case. Of those that pass and do the same job, the quickest is marked."""
    jobs = [(case.result.description, str(case.network.topology), case.network.speeds.origin) for case in estimates]
    best: dict[tuple[str, str, str], float] = {}
    for job, case in zip(jobs, estimates, strict=True):
        if case.seconds is not None and case.result.passed:
            best[job] = min(case.seconds, best.get(job, case.seconds))
    slower = [(case.seconds or 0) > best.get(job, inf) * (1 + 1e-9) for job, case in zip(jobs, estimates, strict=True)]
    contested = set(compress(jobs, slower))
    rows = [["case", "time", "x bound", "busbw", "busiest link", "scratch", "streams", "waste", "held up by", ""]]
    for job, case, is_slower in zip(jobs, estimates, slower, strict=True):
        verdict: str = "" if case.result.passed else case.result.status
        if not verdict and job in contested and case.seconds is not None:
            verdict = _slower(case.seconds, best[job]) if is_slower else "fastest"
        if case.seconds is None or case.usage is None:
            rows.append([case.result.name, *"-" * 8, verdict])
            continue
        rows.append([case.result.name, *_figures(case, case.seconds, case.usage), verdict])
    yield from fitted_table(rows)
    origins = dict.fromkeys(estimate.network.speeds.origin for estimate in estimates)
    yield [(f"Estimates, from {'; and from '.join(origins)}.", "dim")]
    if len(origins) > 1:
        yield labelled("note: ", "C++ operators were timed on ascend950; to compare all cases, name one --network")
    if count := sum(NO_TOPOLOGY in case.notes for case in estimates):
        some = f"in {plural(count, 'case')}, " if count < len(estimates) else ""
        yield labelled("note: ", some + NO_TOPOLOGY)


def _figures(estimate: Estimate, seconds: float, usage: Usage) -> list[str]:
    return [
        duration(seconds),
        f"{estimate.times_the_bound:.2f}" if estimate.times_the_bound else "-",
        rate(estimate.bus_bandwidth),
        byte_size(usage.busiest.size) if usage.busiest else "-",
        byte_size(usage.scratch),
        str(usage.streams),
        "-" if estimate.savings is None else str(sum(len(saving.places) for saving in estimate.savings)),
        estimate.holdups[0].kind if estimate.holdups else "-",
    ]


def _slower(seconds: float, best: float) -> str:
    return f"{seconds / best - 1:+.1%}" if best else "slower"


def _times(estimate: Estimate, seconds: float) -> Iterator[tuple[str, str]]:
    yield "Network", f"{placement(estimate.network.topology)}; speeds from {estimate.network.speeds.origin}"
    yield "Estimated time", duration(seconds)
    if estimate.bound:
        ratio = f"; the estimate is {estimate.times_the_bound:.2f} times that" if estimate.times_the_bound else ""
        yield "Lower bound", f"{duration(estimate.bound.seconds)}, as {estimate.bound.reason}{ratio}"
    if estimate.algorithm_bandwidth is not None:
        yield "Bandwidth", f"algorithm {rate(estimate.algorithm_bandwidth)}, bus {rate(estimate.bus_bandwidth)}"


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


def _holdups(estimate: Estimate, seconds: float) -> Lines:
    yield [("What holds it up", "bold")]
    can_gain = (estimate.times_the_bound or inf) > _NEAR_THE_BOUND
    for holdup in estimate.holdups:
        share = holdup.seconds / seconds
        if share >= _LEAST_SHARE_SHOWN:
            yield [(f"  {share:4.0%}  ", "bold"), holdup.message]
        if share >= _LEAST_SHARE_WITH_HELP and can_gain:
            yield [("        help: ", "bold green"), holdup.help]


def _path(estimate: Estimate, full: bool) -> Lines:
    groups = leg_groups(estimate.path)
    by_line = any(group.source for group in groups)
    shown = groups if full else groups[:_MOST_GROUPS]
    yield [(f"Critical path, by {'source line' if by_line else 'kind of step'}", "bold")]
    rows = [["  line" if by_line else "  step", "share", "time", "tasks", "step" if by_line else "first task"]]
    rows += (_group_row(group, estimate.seconds or 1) for group in shown)
    yield from fitted_table(rows)
    if len(groups) > len(shown):
        yield [(f"  ... {len(groups) - len(shown):,} more; -v shows them", "dim")]
    if full:
        yield []
        yield [("Critical path, task by task", "bold")]
        yield from task_lines(list(map(_timed_task, estimate.path)), estimate.result.file)


def _timed_task(leg: Leg) -> Witness:
    time = duration(leg.seconds)
    return replace(leg.task, remark=f"{time}, shared" if leg.shared else time)


def _group_row(group: LegGroup, seconds: float) -> list[str]:
    figures = f"{group.seconds / seconds:.0%}", duration(group.seconds), f"{len(group.legs):,}"
    if group.source:
        return [f"  {group.source.file}:{group.source.line}", *figures, ", ".join(group.steps)]
    first = group.legs[0]
    return [f"  {first.step}", *figures, _place(first.task)]


def _place(task: Witness) -> str:
    line = task.shown_at.line
    return f"{task.place} (line {line})" if line else task.place


def _waste(estimate: Estimate, full: bool) -> Lines:
    if not estimate.savings:
        yield [("Waste", "bold"), " none found"]
    for saving in estimate.savings or ():
        for group in grouped(saving.places):
            for waste in group if full else group[:1]:
                yield [(f"waste[{waste.kind}]", "bold yellow"), (f": {waste.message}", "bold")]
                yield from task_lines(waste.tasks, estimate.result.file)
            if len(group) > 1 and not full:
                yield labelled("note: ", f"the same in {plural(len(group), 'place')}; -v lists them")
        yield labelled("help: ", _saves(estimate, saving), "bold green")
        if saving.kind == "needless-handshake":
            yield labelled("note: ", "without all these handshakes, the trace still passes --strict --repeat 2")


def _saves(estimate: Estimate, saving: Saving) -> str:
    """`removing all 4 saves 2 us (5.0%) and 16 KiB of traffic`."""
    count, saved = len(saving.places), estimate.seconds_saved(saving)
    saves = "removing " + {1: "it", 2: "both"}.get(count, f"all {count:,}") + " saves"
    traffic = f"{byte_size(saving.size)} of traffic"
    if saved is None or not estimate.seconds:
        return f"{saves} {traffic}; --waste works out the time"
    if not saved:
        nothing = "no time, as other tasks take as long"
        return f"{saves} {traffic} but {nothing}" if saving.size else f"{saves} {nothing}"
    time = f"{duration(saved)} ({saved / estimate.seconds:.1%})"
    return f"{saves} {time} and {traffic}" if saving.size else f"{saves} {time}"
