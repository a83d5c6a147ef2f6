"""Putting one realistic bug into a correct trace."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.engine import Facts, analyse
from hcclcheck.fixes.edits import Change, Edit, Editor, Gap, Insertion, Relocation, Removal
from hcclcheck.inference.complete import complete
from hcclcheck.model.params import Params
from hcclcheck.model.task import INPUT, MOVES, OUTPUT, READS, REDUCES, WRITES, Op, Slice, Stream, Task, TaskId
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options
from hcclcheck.rules.verdict import judge

# Many edits are harmless, so each is tried. Large traces get fewer tries.
_MOST_TRIES = 200
_LEAST_TRIES = 8
_TASKS_TO_TRY = 400_000
_PLAIN_MOVE = {Op.REDUCE: Op.COPY, Op.READ_REDUCE: Op.READ, Op.WRITE_REDUCE: Op.WRITE}


class _Bug(NamedTuple):
    text: str
    edits: list[Edit]


class Mutant(NamedTuple):
    trace: Trace
    change: str  # in words, with tasks numbered as in the correct trace
    calls: int = 1  # how many calls in a row it takes to show


@dataclass
class _Injector:
    """Each kind of fault is a method that edits at one site, or returns None where it does not fit."""

    facts: Facts
    chance: random.Random

    def __post_init__(self) -> None:
        self._moves_on: dict[int, list[int]] = defaultdict(list)
        self.sites: list[int] = []
        self.trace, self._graph = self.facts.calls[0], self.facts.graph
        for stream in self.trace.streams:
            for position, task in enumerate(stream.tasks):
                site = self._graph.number(TaskId(stream.rank, stream.id, position))
                self.sites.append(site)
                if task.op in MOVES:
                    for rank in {task.src_rank(stream.rank), task.dst_rank(stream.rank)}:
                        self._moves_on[rank].append(site)

    def drop_wait(self, site: int, task: Task) -> _Bug | None:
        return self._dropped(site) if task.op is Op.WAIT and task.peer is not None else None

    def drop_post(self, site: int, task: Task) -> _Bug | None:
        return self._dropped(site) if task.op is Op.POST and task.peer is not None else None

    def drop_join(self, site: int, task: Task) -> _Bug | None:
        is_join = task.op is Op.WAIT and task.peer is None and (self._position(site) > 0 or self._stream(site).id == 0)
        return self._dropped(site) if is_join else None

    def drop_handshake(self, site: int, task: Task) -> _Bug | None:
        if task.op is not Op.WAIT or task.peer is None:
            return None
        pairing = self.facts.schedule.pairing
        posts, waits = pairing.posts_like(site), pairing.waits_like(site)
        # Across streams, the order in the file does not tell which post a wait takes.
        if len(posts) != len(waits) or not (self._on_one_stream(posts) and self._on_one_stream(waits)):
            return None
        return self._dropped(posts[waits.index(site)], site)

    def drop_last_handshake(self, site: int, task: Task) -> _Bug | None:
        if task.op is not Op.WAIT or task.peer is None:
            return None
        later = map(self._task, range(site + 1, self._graph.run_of(site).end))
        if any(other.op is Op.WAIT and other.peer is not None for other in later):
            return None
        return self.drop_handshake(site, task)

    def early_post(self, site: int, task: Task) -> _Bug | None:
        before = site - 1
        if task.op is not Op.POST or not self._position(site) or self._task(before).op not in MOVES:
            return None
        text = f"moved {self._name(site)} ahead of the task before it"
        return _Bug(text, [Relocation(site, Gap(before, after=False))])

    def drop_move(self, site: int, task: Task) -> _Bug | None:
        return self._dropped(site) if task.op in MOVES else None

    def shift_offset(self, site: int, task: Task) -> _Bug | None:
        if task.op not in MOVES:
            return None
        from_source = self.chance.random() < 0.5
        old = task.src if from_source else task.dst
        shift = self.chance.choice((self.trace.params.element_size, old.size))
        new = old._replace(offset=old.offset - shift if old.offset >= shift else old.offset + shift)
        return self._changed(site, replace(task, src=new) if from_source else replace(task, dst=new))

    def wrong_peer(self, site: int, task: Task) -> _Bug | None:
        if task.op not in READS | WRITES or task.peer is None:
            return None
        ranks, taken = self.trace.ranks, (task.peer, self._stream(site).rank)
        near = [peer for step in (-1, 1, 2) if (peer := (task.peer + step) % ranks) not in taken]
        return self._changed(site, replace(task, peer=self.chance.choice(near))) if near else None

    def shorten_copy(self, site: int, task: Task) -> _Bug | None:
        size = task.dst.size - self.trace.params.element_size
        if task.op not in _PLAIN_MOVE.values() or size < 0:
            return None
        return self._changed(site, replace(task, src=task.src._replace(size=size), dst=task.dst._replace(size=size)))

    def reduce_twice(self, site: int, task: Task) -> _Bug | None:
        if task.op not in REDUCES:
            return None
        return _Bug(f"repeated {self._name(site)}", [Insertion(Gap(site, after=True), task)])

    def copy_for_reduce(self, site: int, task: Task) -> _Bug | None:
        if task.op not in REDUCES:
            return None
        return self._changed(site, replace(task, op=_PLAIN_MOVE[task.op], reduce=None, dtype=None))

    def wrong_operator(self, site: int, task: Task) -> _Bug | None:
        if task.op not in REDUCES:
            return None
        other = "max" if self.trace.params.reduce == "sum" else "sum"
        return _Bug(f"made {self._name(site)} use {other}", [Change(site, replace(task, reduce=other))])

    def share_slot(self, site: int, task: Task) -> _Bug | None:
        if task.op not in MOVES or task.dst.buffer in (INPUT, OUTPUT):
            return None
        slot, owner = task.dst, task.dst_rank(self._stream(site).rank)
        moves = [(other, self._task(other), self._stream(other).rank) for other in self._moves_on[owner]]
        taken = {move.dst for _, move, rank in moves if move.dst_rank(rank) == owner and move.dst.buffer == slot.buffer}
        apart = sorted(piece for piece in taken if piece.end <= slot.offset or slot.end <= piece.offset)
        if not apart:
            return None
        shared = slot._replace(offset=self.chance.choice(apart).offset)

        def moved(piece: Slice, rank: int) -> Slice:
            if rank == owner and piece.buffer == slot.buffer and slot.offset <= piece.offset < piece.end <= slot.end:
                return piece._replace(offset=piece.offset - slot.offset + shared.offset)
            return piece

        changes: list[Edit] = []
        for other, move, rank in moves:
            src, dst = moved(move.src, move.src_rank(rank)), moved(move.dst, move.dst_rank(rank))
            changes.append(Change(other, replace(move, src=src, dst=dst)))
        span = self.trace.wording.span
        return _Bug(f"on rank {owner}, put {span(*slot)} at {span(*shared)}, which holds other data", changes)

    def _dropped(self, *sites: int) -> _Bug:
        return _Bug("dropped " + " and ".join(map(self._name, sites)), list(map(Removal, sites)))

    def _changed(self, site: int, task: Task) -> _Bug:
        new = self.trace.wording.task(task, self._stream(site).rank)
        return _Bug(f"changed {self._name(site)} to ({new})", [Change(site, task)])

    def _name(self, site: int) -> str:
        stream, wording = self._stream(site), self.trace.wording
        return f"{wording.place(stream, self._position(site))} ({wording.action(stream, self._position(site))})"

    def _stream(self, site: int) -> Stream:
        return self._graph.run_of(site).stream

    def _on_one_stream(self, sites: Sequence[int]) -> bool:
        return self._stream(sites[0]) is self._stream(sites[-1])

    def _task(self, site: int) -> Task:
        return self._graph.tasks[site]

    def _position(self, site: int) -> int:
        return self._graph.task_id(site).position


class Fault(NamedTuple):
    summary: str
    needs: str
    edit: Callable[[_Injector, int, Task], _Bug | None]


FAULTS = {
    "drop-wait": Fault("a wait for a peer is left out", "a wait for a peer", _Injector.drop_wait),
    "drop-post": Fault("a post to a peer is left out", "a post to a peer", _Injector.drop_post),
    "drop-join": Fault("a side stream is not waited for", "a side stream, as a mesh has", _Injector.drop_join),
    "drop-handshake": Fault("a post and its wait are left out", "a handshake", _Injector.drop_handshake),
    "drop-last-handshake": Fault(
        "a stream's last 'buffer is free' signal is left out", "a handshake", _Injector.drop_last_handshake
    ),
    "early-post": Fault("a post comes before the move that it announces", "a post after a move", _Injector.early_post),
    "drop-move": Fault("a copy, transfer or reduce is left out", "data to move", _Injector.drop_move),
    "shift-offset": Fault("an offset is off by an element or a block", "data to move", _Injector.shift_offset),
    "wrong-peer": Fault("a transfer names the wrong rank", "a transfer, and 3 ranks or more", _Injector.wrong_peer),
    "shorten-copy": Fault("a copy or transfer is one element short", "data to copy", _Injector.shorten_copy),
    "reduce-twice": Fault("a reduce runs twice", "a reduce", _Injector.reduce_twice),
    "copy-for-reduce": Fault("a reduce overwrites instead", "a reduce", _Injector.copy_for_reduce),
    "wrong-operator": Fault("a reduce uses another operator", "a reduce", _Injector.wrong_operator),
    "share-slot": Fault("two blocks use one scratch slot", "two scratch slots on one rank", _Injector.share_slot),
}


def mutants(trace: Trace, kind: str, seed: int) -> Iterator[Mutant]:
    """The trace with an edit of this kind, at each place where one fits, in the seed's order. Some are harmless."""
    facts = analyse(trace)
    injector, editor = _Injector(facts, random.Random(seed)), Editor(facts)
    injector.chance.shuffle(injector.sites)
    for site in injector.sites:
        if bug := FAULTS[kind].edit(injector, site, facts.graph.tasks[site]):
            yield Mutant(editor.apply(bug.edits).traces[0], bug.text)


def inject(trace: Trace, kind: str, seed: int) -> Mutant:
    """A mutant that the checker fails, if possible in one call and even where its parameters have to be inferred."""
    if _fails(trace, calls=2):
        raise InputError(f"{trace.name} fails without a fault put in; `hcclcheck sweep` shows why")
    bare = Params(collective=trace.params.collective, ranks=trace.ranks)
    tries = min(_MOST_TRIES, max(_LEAST_TRIES, _TASKS_TO_TRY // (trace.task_count + 1)))
    tried, fallback = 0, None
    for mutant in islice(mutants(trace, kind, seed), tries):
        tried += 1
        if _fails(mutant.trace):
            if trace.params.in_place or _fails(complete(replace(mutant.trace, params=bare))):
                return mutant
            fallback = fallback or mutant
        elif fallback is None and _fails(mutant.trace, calls=2):
            fallback = mutant._replace(calls=2)
            if kind == "drop-last-handshake":  # which is the point of this kind
                break
    if fallback:
        return fallback
    why = f"it is harmless at every place tried ({tried})" if tried else f"it needs {FAULTS[kind].needs}"
    raise InputError(f"the fault {kind} does not apply to {trace.name}: {why}")


def _fails(trace: Trace, calls: int = 1) -> bool:
    with collector_paused():
        return judge(analyse(*[trace] * calls), Options()).status == "failed"
