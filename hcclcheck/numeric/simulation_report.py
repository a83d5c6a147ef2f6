"""A simulation as text and as JSON."""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from hcclcheck.base.phrases import plural
from hcclcheck.model.result import error_codes
from hcclcheck.numeric.simulation import Simulation
from hcclcheck.reports.json_report import case_heading
from hcclcheck.reports.task_text import labelled, task_lines
from hcclcheck.reports.terminal import Part
from hcclcheck.reports.text import MARKS

_AGREEMENT = {True: "agree bit for bit", False: "differ"}


def simulation_text(simulation: Simulation) -> Iterator[Sequence[Part]]:
    checked, worst, seeds, tolerance = simulation.checked, simulation.worst, simulation.seeds, simulation.tolerance
    schedules = f"; {plural(len(seeds), 'schedule')} from seed {seeds[0]}" if seeds else ""
    yield [("[ RUN      ] ", "green"), checked.name, (f"  ({checked.description}{schedules})", "dim")]
    if simulation.any_finished:
        allowed = f"relative; rounding allows {tolerance:.2g}" if tolerance else "it must be exact"
        yield [("  largest error: ", "bold"), f"{worst.error if worst else 0:.3g} ({allowed})"]
    if worst:
        call = f"call {worst.call + 1} " if worst.call else ""
        where = f"{call}rank {worst.rank} {worst.buffer} at {worst.offset:#x}, in schedule {simulation.worst_seed}"
        actual = worst.actual, "red" if worst.wrong else ""
        yield [("  where:         ", "bold"), f"{where}: ", actual, f" for {worst.expected}"]
    for what, agree in (("ranks", simulation.ranks_agree), ("schedules", simulation.schedules_agree)):
        if agree is not None:
            yield [(f"  {what + ':':15}", "bold"), (_AGREEMENT[agree], "" if agree else "yellow")]
    yield from task_lines([simulation.witness] if simulation.witness else [], checked.file)
    if simulation.failing_seed is not None:
        yield labelled("replay: ", f"add --seed {simulation.failing_seed} --schedules 1", "bold green")
    if simulation.status == "failed" and (codes := error_codes(checked)):
        yield labelled("note: ", f"`hcclcheck run` explains it: {', '.join(codes)}")
    outcome = "; ".join(filter(None, [simulation.reason, checked.assumed and f"assuming {checked.assumed}"]))
    yield [MARKS[simulation.status], checked.name, f" ({outcome})" if outcome else ""]


def simulation_json(simulation: Simulation) -> dict[str, Any]:
    checked, worst = simulation.checked, simulation.worst
    error = worst.error if worst else 0.0
    return {
        **case_heading(checked),
        "status": simulation.status,
        "reason": simulation.reason or None,
        "schedules": len(simulation.seeds),
        "period": simulation.period,
        # JSON has no infinity.
        "max_error": error if isfinite(error) and simulation.any_finished else None,
        "tolerance": simulation.tolerance,
        "worst": worst and {key: getattr(worst, key) for key in worst._fields[2:]} | {"seed": simulation.worst_seed},
        "ranks_agree": simulation.ranks_agree,
        "schedules_agree": simulation.schedules_agree,
        "failing_seed": simulation.failing_seed,
        "wrong_seeds": simulation.wrong,
        "hung_seeds": simulation.hung,
        "codes": sorted(checked.codes),
    }
