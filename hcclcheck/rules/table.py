"""Which rules there are, and the two steps in which they are applied."""

from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.engine import Facts
from hcclcheck.rules import (
    bounds,
    data,
    deadlock,
    in_flight,
    notifies,
    outside_call,
    races,
    reduce_order,
    slices,
    streams,
)
from hcclcheck.rules.codes import PLACE_IN_REPORT
from hcclcheck.rules.findings import Finding, Rule
from hcclcheck.rules.hiding import without_corrupted_data, without_lost_data
from hcclcheck.rules.options import Options


class Rules(NamedTuple):
    """Within each step, the order does not matter."""

    of_tasks: Sequence[Rule]
    # They see as unknown what the first step's findings have corrupted, and need a trace that runs to its end.
    of_data: Sequence[Rule]


def rules_for(options: Options) -> Rules:
    of_tasks: list[Rule] = [
        bounds.out_of_bounds,
        bounds.modified_inputs,
        slices.size_mismatches,
        slices.self_overlaps,
        slices.reduce_mismatches,
        slices.misaligned_slices,
        deadlock.deadlocks,
        notifies.unconsumed_posts,
        notifies.reused_notifies,
        streams.stream_shapes,
        outside_call.accesses_outside_calls,
        races.races,
        in_flight.writes_in_flight,
    ]
    of_data: list[Rule] = [data.bad_reduces, data.wrong_results]
    if options.deterministic:
        of_data.append(reduce_order.differing_trees)
    return Rules(of_tasks, of_data)


def apply_rules(facts: Facts, options: Options, rules: Rules | None = None) -> list[Finding]:
    """All findings, causes first. Ignored ones are among them, but hide none of their effects."""
    rules = rules or rules_for(options)
    ignored = options.ignored_in(facts.calls)
    findings = [finding for rule in rules.of_tasks for finding in rule(facts)]
    if facts.schedule.finished and any(trace.params.incomplete is None for trace in facts.calls):
        reported = [finding for finding in findings if finding.code not in ignored]
        trees = options.deterministic and any(reduce_order.order_matters(trace.params) for trace in facts.calls)
        sound = without_corrupted_data(facts, reported, ignored, trees)
        findings += without_lost_data(facts, reported, [finding for rule in rules.of_data for finding in rule(sound)])
    return sorted(findings, key=lambda finding: PLACE_IN_REPORT[finding.code])
