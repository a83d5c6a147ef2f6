"""Accounts of accesses in no fixed order: with one another, or with the call."""

from hcclcheck.diagnose.account import Account, Cited, Context
from hcclcheck.diagnose.missing_order import missing_order_notes
from hcclcheck.engine import Access, Facts, Touch
from hcclcheck.rules.in_flight import InFlight
from hcclcheck.rules.outside_call import Outside
from hcclcheck.rules.races import Race

_CAN = {Touch.READ: "read", Touch.WRITE: "overwrite", Touch.REDUCE: "reduce into"}
_MOST_LOOKED_BACK = 5000
_DONE = {Touch.READ: "read", Touch.WRITE: "written", Touch.REDUCE: "reduced into"}


def race(context: Context, finding: Race) -> Account:
    facts, names = context.facts, context.names
    where = context.bytes_at(finding.space, finding.start, finding.end)
    span = names.span(finding.space, finding.start, finding.end)
    if finding.code == "unordered-reduce":
        note = "this needs atomic hardware, and a floating-point result can vary from run to run"
        order = [] if context.brief else missing_order_notes(facts, names, finding.first.task, finding.second.task)
        message = f"two tasks reduce into {span} in either order"
        return Account(message, list(map(Cited, finding.tasks)), where, notes=[note, *order])
    first, second = (finding.first, finding.second) if context.brief else intended_order(facts, finding)
    earlier, later = names.actor(first.task), names.actor(second.task)
    if earlier == later:
        earlier, later = names.stream(first.task), names.stream(second.task)
    writers = f"two tasks of {later}" if earlier == later else f"{earlier} and {later}"
    earlier = "another of its tasks" if earlier == later else earlier
    account = Account("", [Cited(second.task), Cited(first.task)], where)
    if first.touch is second.touch:
        account.message = f"{writers} can write {span} in either order"
        account.notes.append("the later write overwrites the data of the earlier one")
    else:
        span = names.span(finding.space, finding.start, finding.end, seen_from=facts.graph.rank_of(second.task))
        account.message = f"{later} can {_CAN[second.touch]} {span} before {earlier} has {_DONE[first.touch]} it"
    if not context.brief:
        account.notes += missing_order_notes(facts, names, first.task, second.task)
    return account


def outside(context: Context, finding: Outside) -> Account:
    access, (rank,) = finding.access, finding.ranks
    owner, span = context.names.words.one_rank(rank), context.names.span(access.space, access.start, access.end, rank)
    done = "read" if access.touch is Touch.READ else "written"
    account = Account("", [Cited(access.task)], context.bytes_at(access.space, access.start, access.end))
    if finding.late:
        account.message = _returns_too_soon(context, access, rank)
        account.notes.append(f"the main stream of {owner} waits for nothing that comes after this task")
    if finding.early:
        account.message = account.message or f"{owner} {span} can be {done} before {owner} has entered the call"
        account.notes.append(f"this task waits for nothing that the main stream of {owner} does")
    return account


def in_flight(context: Context, finding: InFlight) -> Account:
    names, running, later = context.names, finding.running, finding.later
    if later is None:
        where = context.bytes_at(running.space, running.start, running.end)
        account = Account(_returns_too_soon(context, running, *finding.ranks), [Cited(running.task)], where)
    else:
        shared = running.space, max(running.start, later.start), min(running.end, later.end)
        span = names.span(*shared, seen_from=context.facts.graph.rank_of(later.task))
        message = f"{names.actor(later.task)} can {_CAN[later.touch]} {span} while an RDMA write is still running"
        witness = [Cited(later.task), Cited(running.task, "may not have ended")]
        account = Account(message, witness, context.bytes_at(*shared))
    account.notes.append("an RDMA write only starts on its stream; it then runs in order on the queue for its peer")
    account.notes.append("only a later RDMA post to the same peer shows that it has ended, or a fence on the channel")
    return account


def _returns_too_soon(context: Context, access: Access, rank: int) -> str:
    span = context.names.span(access.space, access.start, access.end, rank)
    done = "read" if access.touch is Touch.READ else "written"
    return f"{context.names.words.one_rank(rank)} can return from the call before its {span} has been {done}"


def intended_order(facts: Facts, finding: Race) -> tuple[Access, Access]:
    """A guess at the author's intent: a read is meant for this write, unless earlier bytes would then go unread."""
    graph, first, second = facts.graph, finding.first, finding.second
    if graph.call_of(first.task) != graph.call_of(second.task) or Touch.READ not in finding.touches:
        return (second, first) if graph.call_of(first.task) > graph.call_of(second.task) else (first, second)
    reader, writer = (first, second) if first.touch is Touch.READ else (second, first)
    step = facts.history.step_of(first.task)
    earlier = facts.history.last_write(finding.space, finding.start, step)
    if earlier is None:
        region = facts.layout.input_region(finding.space)
        read_first = region is not None and region.base <= finding.start < region.end
    else:
        read_first = writer.touch is not Touch.REDUCE and not any(
            move.reads(finding.space, finding.start) and graph.lane[move.task] == graph.lane[reader.task]
            for move in facts.timeline[max(earlier + 1, step - _MOST_LOOKED_BACK) : step]
        )
    return (reader, writer) if read_first else (writer, reader)
