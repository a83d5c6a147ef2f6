"""Accounts of wrong data: expected beside actual, and the moves that led there."""

from collections.abc import Iterable

from hcclcheck.base.phrases import plural
from hcclcheck.diagnose.account import Account, Cited, Context, Where
from hcclcheck.engine import Origin, Source, WrongRange
from hcclcheck.model.collectives import ranks_in
from hcclcheck.model.task import INPUT, Slice
from hcclcheck.rules.data import BadReduce, WrongResult


def bad_reduce(context: Context, finding: BadReduce) -> Account:
    facts, names, operand = context.facts, context.names, finding.operand
    span = names.span(operand.space, operand.start, operand.end, seen_from=facts.graph.rank_of(operand.task))
    account = Account(
        f"{names.actor(operand.task)} reduces {'from' if finding.is_src else 'into'} {span}",
        [Cited(operand.task)],
        context.bytes_at(operand.space, operand.start, operand.end),
    )
    if operand.input_offset is None:
        account.message += ", which is undefined"
    else:
        account.message += ", which does not hold whole elements"
        account.notes.append(f"its first byte is from input offset {operand.input_offset:#x}")
    if not context.brief:
        root = facts.history.origin(operand.space, operand.start, facts.history.step_of(operand.task))
        if operand.input_offset is None:
            size, call = operand.end - operand.start, facts.graph.call_of(operand.task)
            _add_hole(context, account, root, size, call, operand.task)
        else:
            account.witness += _moves(root.path_to(lambda leaf: leaf.source is not None))
    return account


def wrong_result(context: Context, finding: WrongResult) -> Account:
    names, words, wrong = context.names, context.names.words, finding.wrong
    piece = Slice(wrong.required.buffer, wrong.start - wrong.base, wrong.size)
    absent, twice = _absent_sources(wrong), ranks_in(wrong.held.twice if wrong.held else 0)
    verdict = {
        "missing-data": "holds only zeros at the end" if wrong.held else "is undefined at the end",
        "wrong-source": "holds the wrong data",
        "reduce-missing-rank": f"lacks the part of {words.ranks(rank for rank, _ in absent)}",
        "reduce-duplicate": f"has {words.ranks(twice)} in it more than once",
        "reduce-offset": "has data from the wrong input offset in it",
    }[finding.code]
    account = Account(
        f"{words.one_rank(wrong.rank)} {words.span(*piece)} {verdict}",
        list(map(Cited, finding.tasks)),
        Where(wrong.rank, piece),
        expected=names.layers(wrong.wanted_layers, wrong.start, wrong.end),
        actual=names.content(wrong.held, wrong.start, wrong.end),
    )
    if context.brief:
        return account
    root = context.facts.history.origin(wrong.space, wrong.start)
    if finding.code == "missing-data":
        account.witness = []
        _add_hole(context, account, root, wrong.size, wrong.call, None)
        _add_journey(context, account, wrong, absent[0])
    elif finding.code == "reduce-missing-rank":
        account.witness = [Cited(task, "writes it last") for task in finding.tasks]
        _add_journey(context, account, wrong, absent[0])
    elif finding.code == "reduce-duplicate":
        _add_duplicate(context, account, root, twice[0])
    else:
        _add_wrong_source(context, account, root, wrong)
        if finding.code == "wrong-source":
            _add_journey(context, account, wrong, wrong.wanted_sources[0], with_moves=False)
    return account


def _absent_sources(wrong: WrongRange) -> list[Source]:
    wanted, held = wrong.wanted_sources, wrong.held
    if held is None:
        return wanted
    # A custom result can lack one of several parts of a rank.
    there = set(held.sources(wrong.start))
    of_absent_ranks = [source for source in wanted if not held.ranks >> source.rank & 1]
    return of_absent_ranks or [source for source in wanted if source not in there] or wanted


def _add_wrong_source(context: Context, account: Account, root: Origin, wrong: WrongRange) -> None:
    words, wanted = context.names.words, wrong.wanted_sources
    right = set(wanted)
    path = root.path_to(lambda leaf: leaf.source is not None and leaf.source not in right)
    account.witness = _moves(path) or account.witness
    if not path or path[-1].source is None:
        return
    rank, offset = path[-1].source
    if account.witness:
        account.witness[-1] = Cited(account.witness[-1].task, f"takes it from the input of {words.one_rank(rank)}")
    if excess := offset - dict(wanted).get(rank, offset):
        chunk, gap = words.chunk_size, abs(excess)
        distance = plural(gap // chunk, "chunk") if chunk and not gap % chunk else f"{gap:#x} bytes"
        account.notes.append(f"the input offset is {distance} too {'high' if excess > 0 else 'low'}")


def _add_hole(context: Context, account: Account, root: Origin, size: int, call: int, reader: int | None) -> None:
    """Follows undefined bytes back to the place that nothing filled."""
    facts, cite = context.facts, context.names.cite

    def is_hole(node: Origin) -> bool:
        return facts.graph.call_of(node.move.task) != call if node.move else node.source is None

    path = root.path_to(is_hole, earliest=False)
    if not path:
        return
    hole, carriers = path[-1], _moves(path[:-1])
    if facts.layout.spaces[hole.space].holds_zeros:
        account.witness += carriers
        account.notes.append("zeros can only be the start of a sum; in any other use they count as undefined")
        return
    account.witness += [Cited(carrier.task, "copies undefined bytes") for carrier in carriers]
    span = context.names.span(hole.space, hole.offset, hole.offset + size)
    reader = carriers[-1].task if carriers else reader
    writes = facts.history.writes_to(hole.space)
    late = next((move for move in writes if move.writes(hole.space, hole.offset)), None)
    if hole.move:
        account.notes.append(f"{span} holds only what another call put there, at {cite(hole.move.task)}")
    elif late and late.task == reader:
        account.notes.append(f"no task writes {span} before this reduce; it does not start at zero")
    elif late and reader is not None:
        account.witness.append(Cited(late.task, "fills it too late"))
        account.notes.append(f"{span} is written only after {cite(reader)} has read it")
    else:
        account.notes.append(f"no task writes {span}")
        offset = hole.offset
        near = min(writes, key=lambda move: (max(offset - move.end, move.start - offset), move.task), default=None)
        if near and all(cited.task != near.task for cited in account.witness):
            remark = "stops just short of it" if near.end == hole.offset else "the nearest write to that buffer"
            account.witness.append(Cited(near.task, remark))


def _add_duplicate(context: Context, account: Account, root: Origin, rank: int) -> None:
    def is_of_rank(node: Origin) -> bool:
        return node.source is not None and node.source.rank == rank

    holds: dict[Origin, bool] = {}
    for node in root.walk():
        parts = [holds[part] for part in node.parts]
        holds[node] = any(parts) or is_of_rank(node)
        if parts == [True, True] and node.move:
            name = context.names.words.one_rank(rank)
            account.witness = [Cited(node.move.task, f"both sides hold {name} already")]
            for part, side in zip(node.parts, ("src", "dst"), strict=True):
                account.witness += _moves(part.path_to(is_of_rank), f"brings {name} to its {side}")
            return


def _add_journey(
    context: Context, account: Account, wrong: WrongRange, source: Source, with_moves: bool = True
) -> None:
    """Tells how far the bytes got that should be there."""
    names, spaces, (rank, offset) = context.names, context.facts.layout.spaces, source
    stops, overwritten = context.facts.history.journey(wrong.call, rank, offset)
    owner = names.words.one_rank(rank)
    if len(stops) == 1 and not overwritten:
        account.notes.append(f"no task reads {names.words.span(INPUT, offset, wrong.size)} of {owner}")
        return

    def closeness(index: int) -> tuple[bool, bool, bool, int]:
        stop = stops[index]
        there = stop.space == wrong.space
        return (there and stop.offset == wrong.start, there, spaces[stop.space].rank == wrong.rank, stop.hops)

    index = max(range(len(stops)), key=closeness)
    stop = stops[index]
    shown = stop if stop.move else stops[min(1, len(stops) - 1)]
    # Only the first byte was followed, and the bytes of later chunks may go another way.
    size = min([wrong.size, *(step.move.end - step.offset for step in shown.path() if step.move)])
    name = f"{names.words.span(INPUT, offset, size)} of {owner}"
    place = names.span(shown.space, shown.offset, shown.offset + size)
    note = f"{name} gets as far as {place}" if stop.move else f"{name} only goes to {place}"
    if stop.move and not with_moves:
        note += f" ({names.cite(stop.move.task)})"
    cited = {entry.task for entry in account.witness}
    if index in overwritten:
        culprit = Cited(overwritten[index].task, f"overwrites the part of {owner}")
        note += f", and {names.cite(culprit.task)} overwrites it there"
        account.witness = [culprit if entry.task == culprit.task else entry for entry in account.witness]
        if culprit.task not in cited:
            account.witness.append(culprit)
    account.notes.append(note)
    for step in stop.path() if with_moves else ():
        if step.move and step.move.task not in cited:
            account.witness.append(Cited(step.move.task, f"carries the part of {owner}"))


def _moves(path: Iterable[Origin], remark: str = "") -> list[Cited]:
    return [Cited(node.move.task, remark) for node in path if node.move]
