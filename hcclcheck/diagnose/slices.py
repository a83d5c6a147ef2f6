"""Accounts of what one task does wrong all by itself."""

from hcclcheck.base.phrases import plural
from hcclcheck.diagnose.account import Account, Cited, Context, Where
from hcclcheck.engine import Touch
from hcclcheck.rules.bounds import CallersBytes, NoSuchPeer, PastTheEnd
from hcclcheck.rules.slices import BadMove, OtherReduction


def no_such_peer(context: Context, finding: NoSuchPeer) -> Account:
    graph, words, (number,) = context.facts.graph, context.names.words, finding.tasks
    peer, ranks = words.one_rank(graph.tasks[number].peer or 0), graph.call_ranks[graph.call_of(number)]
    message = f"{context.names.actor(number)} names {peer}, but there are only {plural(ranks, words.rank)}"
    return Account(message, [Cited(number)])


def past_the_end(context: Context, finding: PastTheEnd) -> Account:
    words, access, (rank,) = context.names.words, finding.access, finding.ranks
    task, owner = context.facts.graph.tasks[access.task], context.facts.layout.spaces[access.space].rank
    verb, piece = ("reads", task.src) if access.touch is Touch.READ else ("writes", task.dst)
    whose = "" if owner == rank else f"{words.one_rank(owner)} "
    size = finding.limit - (access.start - piece.offset)
    return Account(
        f"{words.one_rank(rank)} {verb} {whose}{words.span(*piece)}, past the buffer's end",
        [Cited(access.task)],
        Where(owner, piece),
        notes=[f"the buffer is {words.span(piece.buffer, 0, size)}" if size else "it is empty"],
    )


def callers_bytes(context: Context, finding: CallersBytes) -> Account:
    access = finding.access
    span = context.names.span(access.space, access.start, access.end)
    account = Account("", [Cited(access.task)], context.bytes_at(access.space, access.start, access.end))
    if finding.code == "input-modified":
        account.message = f"{span} is written, and the call is out of place"
        account.notes.append("the caller may still need its input")
    else:
        account.message = f"{span} is written, but the displacements leave it to the caller"
    return account


def bad_move(context: Context, finding: BadMove) -> Account:
    graph, span, number = context.facts.graph, context.names.words.span, finding.move.task
    task, params = graph.tasks[number], context.facts.calls[graph.call_of(number)].params
    account = _about_one_move(context, number)
    if finding.code == "size-mismatch":
        account.message += f" moves {plural(task.src.size, 'byte')} into a slice of {plural(task.dst.size, 'byte')}"
    elif finding.code == "self-overlap":
        account.message += f" moves {span(*task.src)} onto {span(*task.dst)}, which overlaps it"
    else:
        account.message += f" reduces parts of {params.dtype} elements"
        values = (("dst offset", task.dst.offset), ("src offset", task.src.offset), ("size", task.dst.size))
        odd = [f"{name} {value:#x}" for name, value in values if value % params.element_size]
        account.notes.append(f"no multiple of {params.element_size} bytes: {', '.join(odd)}")
    return account


def other_reduction(context: Context, finding: OtherReduction) -> Account:
    (number,) = finding.tasks
    inferred = finding.key in context.facts.calls[context.facts.graph.call_of(number)].inferred
    how, most = "with" if finding.key == "reduce" else "as", "most reduce tasks have" if inferred else "the case has"
    account = _about_one_move(context, number)
    account.message += f" reduces {how} {finding.used}, but {most} {finding.wanted}"
    account.expected, account.actual = finding.wanted, finding.used
    return account


def _about_one_move(context: Context, number: int) -> Account:
    """Its message has only the subject."""
    task, rank = context.facts.graph.tasks[number], context.facts.graph.rank_of(number)
    return Account(context.names.actor(number), [Cited(number)], Where(task.dst_rank(rank), task.dst))
