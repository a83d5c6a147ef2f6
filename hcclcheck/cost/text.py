"""Estimates for the terminal: one in full, and several side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import inf

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.cost.estimate import Estimate
from hcclcheck.cost.heat_map import heat_map
from hcclcheck.cost.units import duration, rate
from hcclcheck.cost.usage import Usage
from hcclcheck.cost.waste import grouped
from hcclcheck.reports.tables import table_lines
from hcclcheck.reports.task_text import labelled, task_lines
from hcclcheck.reports.terminal import Lines


def estimate_text(found: Estimate, full: bool) -> Lines:
    result = found.result
    assumed = f"; assuming {result.assumed}" if result.assumed else ""
    yield [("== ", "green"), (result.name, "bold"), (f"  ({result.description}{assumed})", "dim")]
    if found.seconds is not None and found.usage:
        for label, text in (*_times(found, found.seconds), *_uses(found.usage, found.seconds)):
            yield [(f"{label:18}", "bold"), text]
    yield from (labelled("note: ", note) for note in found.notes)
    if found.usage and found.usage.links:
        yield []
        yield from heat_map(found.usage.links, result.ranks)
    if found.path:
        yield []
        yield from _path(found, full)
    if found.waste is not None:
        yield []
        yield from _waste(found, full)


def comparison_text(estimates: Sequence[Estimate]) -> Lines:
    """The quickest of the cases that pass and do the same job is marked."""
    jobs = [(it.result.description, str(it.network.topology)) for it in estimates]
    best: dict[tuple[str, str], float] = {}
    for job, it in zip(jobs, estimates, strict=True):
        if it.seconds is not None and it.result.passed:
            best[job] = min(it.seconds, best.get(job, it.seconds))
    slower = [(it.seconds or 0) > best.get(job, inf) * (1 + 1e-9) for job, it in zip(jobs, estimates, strict=True)]
    contested = set(compress(jobs, slower))
    rows = [["case", "time", "x bound", "bus bandwidth", "busiest link", "scratch", "streams", "waste", ""]]
    for job, it, is_slower in zip(jobs, estimates, slower, strict=True):
        verdict: str = "" if it.result.passed else it.result.status
        if not verdict and job in contested and it.seconds is not None:
            verdict = _slower(it.seconds, best[job]) if is_slower else "fastest"
        if it.seconds is None or it.usage is None:
            rows.append([it.result.name, *"-" * 7, verdict])
            continue
        ratio = f"{it.times_the_bound:.2f}" if it.times_the_bound else "-"
        busiest = byte_size(it.usage.busiest[1]) if it.usage.busiest else "-"
        uses = byte_size(it.usage.scratch), str(it.usage.streams), "-" if it.waste is None else str(len(it.waste))
        rows.append([it.result.name, duration(it.seconds), ratio, rate(it.bus_bandwidth), busiest, *uses, verdict])
    yield from table_lines(rows)
    yield [(f"Estimates, from {estimates[0].network.speeds.origin}.", "dim")]


def _slower(seconds: float, best: float) -> str:
    return f"{seconds / best - 1:+.1%}" if best else "slower"


def _times(found: Estimate, seconds: float) -> Iterator[tuple[str, str]]:
    yield "Network", f"topology {found.network.topology}; speeds from {found.network.speeds.origin}"
    yield "Estimated time", duration(seconds)
    if found.bound:
        ratio = f"; the estimate is {found.times_the_bound:.2f} times that" if found.times_the_bound else ""
        yield "Lower bound", f"{duration(found.bound.seconds)}, as {found.bound.reason}{ratio}"
    if found.algorithm_bandwidth is not None:
        yield "Bandwidth", f"algorithm {rate(found.algorithm_bandwidth)}, bus {rate(found.bus_bandwidth)}"


def _uses(usage: Usage, seconds: float) -> Iterator[tuple[str, str]]:
    if usage.busiest:
        resource, size, busy = usage.busiest
        yield "Busiest link", f"{resource}: {byte_size(size)}, busy {busy / seconds:.0%} of the time"
    if usage.largest:
        task, size = usage.largest
        yield "Largest transfer", f"{byte_size(size)}, {task.place}" + (f" (line {task.line})" if task.line else "")
    counts = [f"{byte_size(usage.scratch)} of scratch", plural(usage.streams, "stream")]
    if usage.notifies is not None:
        counts.append(f"{usage.notifies:,} {'notify' if usage.notifies == 1 else 'notifies'}")
    yield "Most on one rank", ", ".join([*counts, f"{plural(usage.channels, 'channel')} per peer"])


def _path(found: Estimate, full: bool) -> Lines:
    by_kind: dict[str, float] = {}
    for leg in found.path:
        by_kind[leg.kind] = by_kind.get(leg.kind, 0) + leg.seconds
    total = sum(by_kind.values()) or 1
    shares = (f"{kind} {by_kind[kind] / total:.0%}" for kind in sorted(by_kind, key=by_kind.__getitem__, reverse=True))
    yield [("Critical path", "bold"), f" ({', '.join(shares)})"]
    tasks = [replace(leg.task, remark=duration(leg.seconds) + ", shared" * leg.shared) for leg in found.path]
    yield from task_lines(tasks, found.result.file, full)


def _waste(found: Estimate, full: bool) -> Lines:
    if not found.waste:
        yield [("Waste", "bold"), " none found"]
    for group in grouped(found.waste or ()):
        for waste in group if full else group[:1]:
            yield [(f"waste[{waste.kind}]", "bold yellow"), (f": {waste.message}", "bold")]
            yield from task_lines(waste.tasks, found.result.file)
        if len(group) > 1 and not full:
            size = sum(waste.size for waste in group)
            in_all = f", {byte_size(size)} in all" if size else ""
            yield labelled("note: ", f"the same in {plural(len(group), 'place')}{in_all}; -v lists them")
    if found.seconds_without_handshakes is not None:
        proof = "without all these handshakes it passes --strict --repeat 2"
        yield labelled("note: ", f"{proof}, and takes {duration(found.seconds_without_handshakes)}")
