"""Accounts of hangs, of notifies, and of streams that are not forked and joined."""

from hcclcheck.base.phrases import plural
from hcclcheck.diagnose.account import Account, Cited, Context
from hcclcheck.diagnose.missing_order import missing_order_notes
from hcclcheck.engine import Facts, Touch
from hcclcheck.rules.deadlock import Cycle, NoPost
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.notifies import Excuse, LeftOverPost, Reuse
from hcclcheck.rules.outside_call import Outside
from hcclcheck.rules.streams import BadShape

_EXCUSES = {
    Excuse.AMBIGUOUS: "the log does not say which of several notifies this is, so they may be different ones",
    Excuse.RDMA: "this is right only if RDMA posts are counted, as HCCL's host-DPU algorithms assume",
}
_MOST_COUNTS = 2


def no_post(context: Context, finding: NoPost) -> Account:
    names, words, (wait,) = context.names, context.names.words, finding.tasks
    key = context.facts.schedule.pairing.key(wait)
    account = Account(f"{names.stream(wait)} waits for a {words.post} that {words.one_rank(key.poster)} never makes")
    account.witness = [Cited(wait, "never finishes")]
    account.notes = [names.notify_counts(wait)]
    if (spare := nearest_spare_post(context.facts, wait)) is not None:
        account.witness.append(Cited(spare, f"no {words.wait} takes this one"))
        account.notes.append(f"a similar {words.notify} has a {words.post} too many: {names.notify_counts(spare)}")
    account.notes += _stuck_as_a_result(context, finding)
    return account


def cycle(context: Context, finding: Cycle) -> Account:
    names, words, tasks, pairing = context.names, context.names.words, finding.tasks, context.facts.schedule.pairing
    if len(tasks) == 1:
        account = Account(f"{names.stream(tasks[0])} waits for a task that comes after the {words.wait}")
    else:
        streams = plural(len(tasks), words.stream)
        account = Account(f"{streams} of {words.ranks(finding.ranks)} wait for one another in a cycle")
    for task, needed, following in zip(tasks, finding.needed, [*tasks[1:], tasks[0]], strict=True):
        # One step of a format may be several tasks.
        is_same_step = names.cite(needed) == names.cite(following)
        behind = "" if is_same_step else f", which is behind {names.cite(following)}"
        account.witness.append(Cited(task, f"needs {names.cite(needed)}{behind}"))
    uneven = [task for task in tasks if pairing.is_wait(task) and pairing.surplus(task)]
    account.notes = [*map(names.notify_counts, uneven[:_MOST_COUNTS]), *_stuck_as_a_result(context, finding)]
    return account


def left_over_post(context: Context, finding: LeftOverPost) -> Account:
    names, words, (post,) = context.names, context.names.words, finding.tasks
    pairing = context.facts.schedule.pairing
    nobody = f"no {words.wait}"
    if not finding.is_local:
        nobody += f" of {words.one_rank(pairing.key(post).waiter)}"
    account = Account(f"{nobody} takes this {words.post} of {names.stream(post)}", [Cited(post)])
    if finding.closes_stream:
        account.message += f", so that {words.stream} is never joined"
    account.notes = [names.notify_counts(post)]
    if waits := pairing.waits_like(post):
        account.witness.append(Cited(waits[-1], f"the last {words.wait} on that {words.notify}"))
        account.notes.append(f"any of its {words.post}s may be the one whose {words.wait} is missing")
    account.notes.append(f"the extra {words.post} would end a {words.wait} of the next call too early")
    account.notes += _result_at_risk(context, post)
    return account


def reuse(context: Context, finding: Reuse) -> Account:
    names, words, (wait, later) = context.names, context.names.words, finding.tasks
    pairing = context.facts.schedule.pairing
    witness = [Cited(pairing.post_of[wait], f"sets the {words.notify}"), Cited(wait, f"clears the {words.notify}")]
    if pairing.is_post(later):
        message = f"{names.notify(wait)} can be set again before it has been cleared"
        witness.append(Cited(later, "may come first"))
        effect = f"a notify is one bit: two {words.post}s can merge, and a later {words.wait} then hangs"
    else:
        message = f"two {words.stream}s can be waiting for {names.notify(wait)} at once"
        witness.append(Cited(later, "may have begun already"))
        effect = f"either of them can take the first {words.post}"
    notes = [_EXCUSES[finding.excuse] if finding.excuse else effect]
    if not finding.excuse and not context.brief:
        gate = later if pairing.is_post(later) else max(later - 1, 0)
        notes += missing_order_notes(context.facts, names, wait, gate, shown=later)
    return Account(message, witness, notes=notes)


def bad_shape(context: Context, finding: BadShape) -> Account:
    names, words, (task,) = context.names, context.names.words, finding.tasks
    if finding.at_start:
        message, remark = f"does not open with a local {words.wait}", "its first task"
        note = "HCCL needs that wait, by which the main stream starts it"
    else:
        message, remark = f"does not close with a local {words.post}", "its last task"
        note = "nothing tells the main stream that it has finished"
    notes = [note, *_result_at_risk(context, task)]
    return Account(f"{names.stream(task)} {message}", [Cited(task, remark)], notes=notes)


def nearest_spare_post(facts: Facts, wait: int) -> int | None:
    """A post that is left over, and whose notify is like the one that this wait gets no post on."""
    pairing = facts.schedule.pairing
    wanted = pairing.key(wait)

    def likeness(post: int) -> int:
        key = pairing.key(post)
        swapped = (key.poster, key.waiter) == (wanted.waiter, wanted.poster)
        same = 2 * (key.poster == wanted.poster) + 2 * (key.waiter == wanted.waiter)
        return same + swapped + (key.notify == wanted.notify)

    spare = max((post for post in pairing.left_over if pairing.surplus(post) > 0), key=likeness, default=None)
    return spare if spare is not None and likeness(spare) else None


def _stuck_as_a_result(context: Context, finding: Finding) -> list[str]:
    """Said once, with the first deadlock."""
    deadlocks = [other for other in context.findings if other.code == "deadlock"]
    behind = len(context.facts.schedule.stuck) - sum(len(deadlock.tasks) for deadlock in deadlocks)
    if not behind or not deadlocks or finding is not deadlocks[0]:
        return []
    return [f"{plural(behind, f'other {context.names.words.stream}')} cannot finish as a result"]


def _result_at_risk(context: Context, task: int) -> list[str]:
    """For the last task of a stream that is not joined: a write of that stream that can come after the call."""
    run = context.facts.graph.run_of(task)
    if task != run.end - 1 or context.brief:
        return []
    for access in (finding.access for finding in context.findings if isinstance(finding, Outside) and finding.late):
        if access.touch is not Touch.READ and run.start <= access.task < run.end:
            output = context.names.span(access.space, access.start, access.end)
            return [f"the call can return without {output}, which {context.names.cite(access.task)} writes"]
    return []
