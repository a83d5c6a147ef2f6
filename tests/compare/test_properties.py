"""No renaming makes a difference, and every change to a move or a pairing makes one."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import permutations

import pytest

from hcclcheck.compare.traces import compare_traces
from hcclcheck.model.params import Params
from hcclcheck.model.task import Op, Slice, Stream, Task, TaskId
from hcclcheck.model.trace import Trace, notify_key

SEEDS = range(8)
PARAMS = Params(ranks=2, dtype="fp32", reduce="sum")
MOVE = Task(Op.COPY, src=Slice("input", 0, 4), dst=Slice("ccl", 0, 4))


def renamed(trace, rng):
    """Other ids for side streams and other names for notifies, in another order."""
    ids = iter(rng.sample(range(1, 10**6), len(trace.streams)))
    names = defaultdict(lambda: f"n{rng.getrandbits(64)}")
    places, streams = {}, []
    for stream in trace.streams:
        number, order = stream.id and next(ids), list(range(len(stream.tasks)))
        if not stream.ordered:
            rng.shuffle(order)
        places |= {(stream.rank, stream.id, old): TaskId(stream.rank, number, new) for new, old in enumerate(order)}
        tasks = [stream.tasks[old] for old in order]
        tasks = [replace(it, notify=names[notify_key(it, stream.rank)]) if it.notify else it for it in tasks]
        streams.append(Stream(stream.rank, number, tasks, ordered=stream.ordered))
    rng.shuffle(streams)
    return replace(trace, streams=streams, edges=[(places[first], places[second]) for first, second in trace.edges])


def random_trace(rng):
    """Its streams are much alike. It may hang, use a notify again too early, or have edges."""
    streams = [Stream(rank, number, ordered=rng.random() < 0.85) for rank in range(2) for number in range(4)]
    names = rng.choice([2, 10**6])
    for _ in range(rng.randrange(1, 12)):
        poster, waiter, name = rng.choice(streams), rng.choice(streams), f"n{rng.randrange(names)}"
        poster.tasks += [Task(Op.POST, waiter.rank, name)] * (rng.random() < 0.95)
        waiter.tasks += [Task(Op.WAIT, poster.rank, name)] * (rng.random() < 0.95)
    for stream in rng.choices(streams, k=rng.randrange(1, 5)):
        stream.tasks.insert(rng.randint(0, len(stream.tasks)), MOVE)
    places = [TaskId(it.rank, it.id, at) for it in streams for at in range(len(it.tasks))]
    edges = [(rng.choice(places), rng.choice(places)) for _ in range(rng.choice([0, 0, 3]))]
    return Trace("random", PARAMS, streams, edges=edges)


def with_task(trace, place, task):
    streams = [replace(it, tasks=list(it.tasks)) for it in trace.streams]
    streams[place[0]].tasks[place[1]] = task
    return replace(trace, streams=streams)


def places_of(trace, op):
    return [(n, at) for n, stream in enumerate(trace.streams) for at, it in enumerate(stream.tasks) if it.op is op]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_renaming_makes_a_difference(seed):
    rng = random.Random(seed)
    for _ in range(100):
        trace = random_trace(rng)
        assert compare_traces(trace, renamed(trace, rng)).status == "same"


@pytest.mark.parametrize("seed", SEEDS)
def test_every_change_to_a_move_makes_a_difference(seed):
    rng = random.Random(seed)
    changed_moves = [
        replace(MOVE, op=Op.REDUCE),
        replace(MOVE, op=Op.READ, peer=1),
        replace(MOVE, src=Slice("input", 4, 4)),
        replace(MOVE, dst=Slice("output", 0, 4)),
        replace(MOVE, dst=Slice("ccl", 0, 8)),
        Task(Op.NOP),
    ]
    for _ in range(100):
        trace = random_trace(rng)
        other = with_task(trace, rng.choice(places_of(trace, Op.COPY)), rng.choice(changed_moves))
        assert compare_traces(trace, renamed(other, rng)).status == "different"


def wired(*wirings):
    """Equal streams. For each wiring, stream k posts to the stream that the wiring names at k."""
    streams = [
        Stream(0, 1 + at, [Task(Op.POST, notify=f"{turn}:{wiring[at]}") for turn, wiring in enumerate(wirings)])
        for at in range(len(wirings[0]))
    ]
    for at, stream in enumerate(streams):
        stream.tasks += [Task(Op.WAIT, notify=f"{turn}:{at}") for turn in range(len(wirings))]
    return Trace("wired", PARAMS, streams)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_change_to_a_pairing_makes_a_difference_unless_it_is_a_renaming(seed):
    rng, seen = random.Random(seed), Counter()
    for _ in range(60):
        ours = [rng.sample(range(5), 5) for _ in range(rng.randint(1, 2))]
        theirs = [list(wiring) for wiring in ours]
        for _ in range(rng.randint(1, 2)):
            wiring, (one, other) = rng.choice(theirs), rng.sample(range(5), 2)
            wiring[one], wiring[other] = wiring[other], wiring[one]
        is_renaming = any(
            all(new[a[at]] == b[new[at]] for a, b in zip(ours, theirs, strict=True) for at in range(5))
            for new in permutations(range(5))
        )
        status = compare_traces(wired(*ours), renamed(wired(*theirs), rng)).status
        assert status == ("same" if is_renaming else "different")
        seen[status] += 1
    assert len(seen) == 2


@pytest.mark.parametrize("seed", SEEDS)
def test_edges_between_equal_tasks_agree_with_trying_every_renaming(seed):
    rng = random.Random(seed)

    def graph(edges):
        places = [(TaskId(0, 1, first), TaskId(0, 1, 5 + second)) for first, second in edges]
        return Trace("graph", PARAMS, [Stream(0, 1, [MOVE] * 10, ordered=False)], edges=places)

    for _ in range(15):
        ours, theirs = ({it for _ in range(2) for it in enumerate(rng.sample(range(5), 5))} for _ in range(2))
        rows, other_rows = ([{to for at, to in edges if at == row} for row in range(5)] for edges in (ours, theirs))
        is_renaming = any(
            sorted(sorted(new[to] for to in row) for row in rows) == sorted(map(sorted, other_rows))
            for new in permutations(range(5))
        )
        assert compare_traces(graph(ours), graph(theirs)).status == ("same" if is_renaming else "different")


def test_a_search_that_gives_up_is_inconclusive(monkeypatch):
    monkeypatch.setattr("hcclcheck.compare.renaming._LEAST_STEPS", 0)
    monkeypatch.setattr("hcclcheck.compare.renaming._STEPS_PER_LINK", 0)
    assert compare_traces(wired([1, 0, 3, 2]), wired([1, 2, 3, 0])).status == "inconclusive"
