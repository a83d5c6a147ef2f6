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


def simulation_text(found: Simulation) -> Iterator[Sequence[Part]]:
    checked, worst = found.checked, found.worst
    schedules = f"; {plural(len(found.seeds), 'schedule')} from seed {found.seeds[0]}" if found.seeds else ""
    yield [("[ RUN      ] ", "green"), checked.name, (f"  ({checked.description}{schedules})", "dim")]
    if len(found.seeds) > len(found.hung):
        allowed = f"relative; rounding allows {found.tolerance:.2g}" if found.tolerance else "it must be exact"
        yield [("  largest error: ", "bold"), f"{worst.error if worst else 0:.3g} ({allowed})"]
    if worst:
        call = f"call {worst.call + 1} " * bool(worst.call)
        where = f"{call}rank {worst.rank} {worst.buffer} at {worst.offset:#x}, in schedule {found.worst_seed}"
        actual = worst.actual, "red" if worst.wrong else ""
        yield [("  where:         ", "bold"), f"{where}: ", actual, f" for {worst.expected}"]
    for what, agree in (("ranks", found.ranks_agree), ("schedules", found.schedules_agree)):
        if agree is not None:
            yield [(f"  {what + ':':15}", "bold"), (_AGREEMENT[agree], "" if agree else "yellow")]
    yield from task_lines([found.witness] if found.witness else [], checked.file)
    if found.failing_seed is not None:
        yield labelled("replay: ", f"add --seed {found.failing_seed} --schedules 1", "bold green")
    if found.status == "failed" and (codes := error_codes(checked)):
        yield labelled("note: ", f"`hcclcheck run` explains it: {', '.join(codes)}")
    outcome = "; ".join(filter(None, [found.reason, checked.assumed and f"assuming {checked.assumed}"]))
    yield [MARKS[found.status], checked.name, f" ({outcome})" * bool(outcome)]


def simulation_json(found: Simulation) -> dict[str, Any]:
    checked, worst = found.checked, found.worst
    error = worst.error if worst else 0.0
    return {
        **case_heading(checked),
        "status": found.status,
        "reason": found.reason or None,
        "schedules": len(found.seeds),
        "period": found.period,
        # JSON has no infinity.
        "max_error": error if isfinite(error) and len(found.seeds) > len(found.hung) else None,
        "tolerance": found.tolerance,
        "worst": worst and {key: getattr(worst, key) for key in worst._fields[2:]} | {"seed": found.worst_seed},
        "ranks_agree": found.ranks_agree,
        "schedules_agree": found.schedules_agree,
        "failing_seed": found.failing_seed,
        "wrong_seeds": found.wrong,
        "hung_seeds": found.hung,
        "codes": sorted(checked.codes),
    }
