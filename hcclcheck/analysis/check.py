"""Applies every rule that can be judged."""

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault, Findings
from hcclcheck.analysis.history import History
from hcclcheck.analysis.replay import Replay
from hcclcheck.analysis.rules.conflicts import check_conflicts
from hcclcheck.analysis.rules.deadlock import check_deadlock
from hcclcheck.analysis.rules.notifies import check_left_over_posts, check_notify_reuse
from hcclcheck.analysis.rules.reduce_order import check_reduce_order, order_matters
from hcclcheck.analysis.rules.results import check_operands, check_results
from hcclcheck.analysis.rules.slices import check_slices
from hcclcheck.analysis.rules.streams import check_outside_call, check_stream_shapes
from hcclcheck.model.codes import CODES


def find_faults(
    execution: Execution, ignored: frozenset[str] = frozenset(), deterministic: bool = False, brief: bool = False
) -> list[Fault]:
    """All faults, causes first. Ignored ones are among them, but hide none of their effects.

    With `brief`, they go without their costlier notes.
    """
    findings, history = Findings(execution.graph, ignored, brief), History(execution)
    traces = execution.graph.traces
    check_slices(execution, findings)
    check_deadlock(execution, findings)
    check_left_over_posts(execution, findings)
    check_notify_reuse(execution, findings)
    check_stream_shapes(execution, findings)
    check_outside_call(execution, findings)
    check_conflicts(execution, findings, history)
    if execution.schedule.finished and not all(trace.params.incomplete is not None for trace in traces):
        trees = deterministic and any(order_matters(trace.params) for trace in traces)
        spoil = frozenset({"reduce-undefined", "misaligned"}) - ignored
        replay = Replay(execution, findings.spoilt, spoil, trees).run(execution.timeline)
        check_operands(execution, findings, history, replay)
        check_results(execution, findings, history, replay)
        if trees:
            check_reduce_order(execution, findings, history, replay)
    return sorted(findings, key=lambda fault: CODES.index(fault.code))
