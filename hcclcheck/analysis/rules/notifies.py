"""Posts that are left over, and notifies that are used again too early."""

from collections.abc import Sequence

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Findings
from hcclcheck.analysis.graph import Graph
from hcclcheck.analysis.rules.missing_order import missing_order_notes
from hcclcheck.model.result import Severity
from hcclcheck.model.trace import NotifyKey
from hcclcheck.model.wording import plural


def notify_name(graph: Graph, key: NotifyKey) -> str:
    words = graph.wording
    name = key.notify if "=" in key.notify else f"{words.notify} '{key.notify}'"
    if key.poster == key.waiter:
        return f"{name} on {words.one_rank(key.poster)}"
    return f"{name} from {words.one_rank(key.poster)} to {words.one_rank(key.waiter)}"


def count_text(graph: Graph, posts: int, waits: int) -> str:
    return f"{plural(posts, graph.wording.post)} and {plural(waits, graph.wording.wait)}"


def check_left_over_posts(execution: Execution, findings: Findings) -> None:
    graph, schedule, words = execution.graph, execution.schedule, execution.graph.wording
    if not schedule.left_over:
        return
    signals = {schedule.signal[post] for post in schedule.left_over}
    users = schedule.users(signals | {-signal for signal in signals})
    keys = {signal: schedule.notify_key(users[signal][0]) for signal in signals}
    for post in sorted(schedule.left_over):
        posts, waits = users[schedule.signal[post]], users[-schedule.signal[post]]
        # After a deadlock, a post may only look left over, because its wait is stuck.
        if len(posts) <= len(waits):
            continue
        key, run = keys[schedule.signal[post]], graph.run_of(post)
        local = key.poster == key.waiter
        joins = local and run.stream.id != 0 and post == run.end - 1
        if fault := findings.add("unconsumed-post", (local, joins, graph.site(post)), [key.poster], (post,)):
            nobody = f"no {words.wait}" if local else f"no {words.wait} of {words.one_rank(key.waiter)}"
            fault.message = f"{nobody} takes this {words.post} of {graph.stream_name(post)}"
            if joins:
                fault.message += f", so that {words.stream} is never joined"
            fault.notes.append(f"{notify_name(graph, key)} has {count_text(graph, len(posts), len(waits))}")
            if waits:
                fault.witness.append((waits[-1], f"the last {words.wait} on it"))
                fault.notes.append(f"any of its {words.post}s may be the one whose {words.wait} is missing")
            fault.notes.append(f"what is left over would end a {words.wait} of the next call too early")


def check_notify_reuse(execution: Execution, findings: Findings) -> None:
    schedule = execution.schedule
    lane, heard, partner = execution.graph.lane, schedule.heard, schedule.partner
    surely_before = execution.order.surely_before
    # (wait, the next post or wait on its notify, the tasks of which the wait has to be before one)
    doubts: list[tuple[int, int, Sequence[int]]] = []
    for wait, later in zip(schedule.earlier_waits, schedule.later_waits, strict=True):
        post, own = partner[later], lane[wait]
        answer = heard[post]
        if not (answer >= wait and lane[answer] == own) and not surely_before(wait, post):
            doubts.append((wait, post, (post,)))
        if lane[later] != own:
            # The post ends the wait. It is ahead of its start only if it is also before it in another way.
            ahead = list(schedule.predecessors(later))
            ahead.remove(post)
            if not any(task == wait or surely_before(wait, task) for task in ahead):
                doubts.append((wait, later, ahead))
    for post in schedule.left_over:
        wait = schedule.last_wait[schedule.signal[post]]
        if wait >= 0 and not surely_before(wait, post):
            doubts.append((wait, post, (post,)))
    for stuck in () if schedule.finished else _waiting_forever(execution):
        wait, ahead = schedule.last_wait[-schedule.signal[stuck]], list(schedule.predecessors(stuck))
        if wait >= 0 and not any(task == wait or surely_before(wait, task) for task in ahead):
            doubts.append((wait, stuck, ahead))
    claims = [((wait,), task) for wait, _, ahead in doubts for task in ahead]
    false = {(first, claims[index][1]) for index, first in execution.order.unordered(claims)}
    faults = sorted((wait, later) for wait, later, ahead in doubts if all((wait, task) in false for task in ahead))
    if faults:
        _report_reuse(execution, findings, faults)


def _waiting_forever(execution: Execution) -> list[int]:
    """Waits that have begun and get no post. Another stream may have taken theirs."""
    schedule = execution.schedule
    stuck = (task for task, end in zip(schedule.cursors, execution.graph.lane_ends, strict=True) if task < end)
    return [task for task in stuck if schedule.signal[task] < 0 and all(map(schedule.ran, schedule.predecessors(task)))]


def _report_reuse(execution: Execution, findings: Findings, faults: list[tuple[int, int]]) -> None:
    graph, schedule, words = execution.graph, execution.schedule, execution.graph.wording
    signals = {schedule.signal[wait] for wait, _ in faults}
    users = schedule.users(signals | {-signal for signal in signals})
    excuses = {signal: _excuse(execution, users[-signal], users[signal]) for signal in signals}
    for wait, later in faults:
        excuse, is_post = excuses[schedule.signal[wait]], schedule.signal[later] > 0
        severity: Severity = "warning" if excuse else "error"
        rank, poster = graph.rank_of(wait), graph.rank_of(schedule.partner[wait])
        cause = excuse or (is_post, rank == poster, graph.site(later))
        if fault := findings.add("notify-reuse", cause, [rank], (wait, later), severity):
            name = notify_name(graph, schedule.notify_key(wait))
            fault.curable = not graph.traces[0].order_complete
            fault.witness = [(schedule.partner[wait], "sets it"), (wait, "clears it")]
            if is_post:
                fault.message = f"{name} can be set again before it has been cleared"
                fault.witness.append((later, "may come first"))
                effect = f"a notify is one bit: two {words.post}s can merge, and a later {words.wait} then hangs"
            else:
                fault.message = f"two {words.stream}s can be waiting for {name} at once"
                fault.witness.append((later, "may have begun already"))
                effect = f"either of them can take the first {words.post}"
            fault.notes.append(excuse or effect)
            if not excuse and not findings.is_crowded():
                fault.notes += missing_order_notes(execution, wait, later if is_post else max(later - 1, 0), later)


def _excuse(execution: Execution, posts: list[int], waits: list[int]) -> str:
    """Why reuse of a notify is only a warning, or nothing."""
    graph = execution.graph
    key = execution.schedule.notify_key(waits[0])
    if any(key in trace.ambiguous_notifies for trace in graph.traces):
        return "the log does not say which of several notifies this is, so they may be different ones"
    one_each = all(len({graph.run_of(task).stream.id for task in side}) == 1 for side in (posts, waits))
    # An unordered stream is as good as many: counting would not say which post a wait takes.
    in_order = all(graph.run_of(task).stream.ordered for task in (*posts, *waits))
    if one_each and in_order and all(graph.tasks[post].link == "rdma" for post in posts):
        return "this is right only if RDMA posts are counted, as HCCL's host-DPU algorithms assume"
    return ""
