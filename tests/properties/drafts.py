"""Random traces that are correct by construction: a right sequence of moves, spread over streams and synchronised."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from hcclcheck.model.params import Output, Params
from hcclcheck.model.task import Op, Slice, Stream, Task, TaskId
from hcclcheck.model.trace import Trace
from hcclcheck.model.vocabulary import COLLECTIVES, DTYPE_SIZES
from tests.naive.spec import Spec


@dataclass(eq=False)
class Step:
    task: Task
    lane: tuple  # (rank, stream)
    bit: int = 0
    past: int = 0  # with the step itself


@dataclass
class Draft:
    """A trace in a form that is easy to edit."""

    params: Params
    lanes: dict = field(default_factory=lambda: defaultdict(list))
    edges: list = field(default_factory=list)
    handshakes: list = field(default_factory=list)  # (post, wait)
    unordered: set = field(default_factory=set)
    beside: set = field(default_factory=set)

    @property
    def steps(self):
        return [step for steps in self.lanes.values() for step in steps]

    def trace(self):
        ids = {step: TaskId(*lane, at) for lane, steps in self.lanes.items() for at, step in enumerate(steps)}
        streams = [
            Stream(*lane, [step.task for step in steps], ordered=lane not in self.unordered, beside=lane in self.beside)
            for lane, steps in self.lanes.items()
        ]
        edges = [(ids[first], ids[second]) for first, second in self.edges if first in ids and second in ids]
        return Trace("random", self.params, streams, edges=edges)


def random_params(rng, ranks, most_elements):
    name = rng.choice([*COLLECTIVES, "allreduce", "allreduce", "reduce", "reducescatter"])
    dtype = rng.choice(["int8", "fp16", "fp16", "fp32", "int32"])
    element, everyone = DTYPE_SIZES[dtype], range(ranks)
    keys = {"buffers": {"ccl": 64 * element * most_elements} if rng.random() < 0.5 else {}}

    def counts():
        return tuple(rng.randint(0, most_elements) for _ in everyone)

    def displs(sizes):
        found, end = [0] * ranks, 0
        for peer in rng.sample(everyone, ranks):
            if sizes[peer]:
                found[peer] = end + rng.choice([0, 0, 1])
                end = found[peer] + sizes[peer]
        return tuple(found)

    if name in ("allgatherv", "reducescatterv"):
        keys["counts"] = counts()
        keys["displs"] = rng.choice([None, displs(keys["counts"])])
    elif name in ("alltoallv", "alltoallvc"):
        matrix = keys["send_counts"] = tuple(counts() for _ in everyone)
        keys["send_displs"] = rng.choice([None, tuple(map(displs, matrix))])
        keys["recv_displs"] = rng.choice([None, tuple(map(displs, zip(*matrix, strict=True)))])
    elif name == "custom":
        size = element * most_elements
        keys["buffers"] |= {"input": 2 * size, "output": 2 * size}
        halves = [(peer, at) for peer in everyone for at in (0, size)]
        common = rng.sample(halves, min(3, len(halves)))
        keys["outputs"] = tuple(
            Output(rank, Slice("output", at, size), tuple(sources))
            for rank in everyone
            for at in (0, size)
            if (sources := rng.choice([common, rng.sample(halves, rng.randint(0, ranks))]))
        )
    else:
        keys["count"] = rng.randint(1, most_elements)
    if name == "sendrecv":
        keys["pairs"] = tuple(((rank + 1) % ranks, rank) for rank in rng.sample(everyone, rng.randint(1, ranks)))
    return Params(
        name, ranks, dtype=dtype, reduce=rng.choice(["sum", "sum", "prod", "max"]), root=rng.choice(everyone),
        in_place=not name.startswith("alltoallv") and rng.random() < 0.25, **keys,
    )  # fmt: skip


def _required_runs(rng, spec):
    """[rank, buffer, offset, size, sources], cut here and there between elements."""
    runs = []
    for (rank, buffer, offset), sources in spec.required.items():
        last = runs[-1] if runs else [None, None, 0, 0, ()]
        follows = last[:2] == [rank, buffer] and last[2] + last[3] == offset
        follows &= sources == [(peer, at + last[3]) for peer, at in last[4]]
        if follows and (offset % spec.element or rng.random() < 0.7):
            last[3] += 1
        else:
            runs.append([rank, buffer, offset, 1, sources])
    return rng.sample(runs, len(runs))


def _right_moves(rng, spec):
    """(from, to, size, whether it reduces), right if run one by one. A place is (rank, buffer, offset)."""
    runs = _required_runs(rng, spec)
    slot_size = max((run[3] for run in runs), default=0)
    home = "stage" if spec.params.in_place else "input"
    finished, busy = {}, set()
    if home == "stage":
        for rank in filter(spec.has_input, range(spec.ranks)):
            yield (rank, "input", 0), (rank, home, 0), spec.size(rank, "input"), False

    def build(sources, place, size, reduces):
        if len(sources) == 1 and rng.random() < 0.75:
            yield (sources[0][0], home, sources[0][1]), place, size, reduces
        elif len(sources) > 1 and rng.random() < 0.75:
            cut = rng.randrange(1, len(sources))
            yield from build(sources[:cut], place, size, reduces)
            yield from build(sources[cut:], place, size, True)
        else:
            rank = rng.choice([place[0], sources[0][0], rng.randrange(spec.ranks)])
            free = (slot for n in range(rng.randrange(2), 64) if (slot := (rank, "ccl", n * slot_size)) not in busy)
            slot = next(free)
            busy.add(slot)
            yield from build(sources, slot, size, False)
            yield slot, place, size, reduces
            busy.remove(slot)

    for rank, buffer, offset, size, sources in runs:
        place, key = (rank, buffer, offset), (size, *sources)
        if key in finished and rng.random() < 0.5:
            yield finished[key], place, size, False
        else:
            yield from build(rng.sample(sources, len(sources)), place, size, False)
        finished[key] = place


class Scheduler:
    def __init__(self, rng, params, streams, detours):
        self.rng, self.spec, self.streams, self.detours = rng, Spec(Trace("", params, [])), streams, detours
        self.draft = Draft(params)
        self.count = 0
        self.last_waits = defaultdict(dict)  # (poster, waiter): {notify: step}
        self.history = defaultdict(list)  # byte: [(step, kind)]
        self.edge_share = rng.choice([0, 0, 0, 0.3, 1])
        self.reuse_share = rng.choice([0, 0, 0.7])
        self.loose_reduces = rng.random() < 0.3
        self.link = rng.choice(["sdma", "sdma", "rdma"])

    def add(self, lane, task, *causes):
        step = Step(task, lane, 1 << self.count)
        self.count += 1
        step.past = step.bit | self.known(lane)
        for cause in causes:
            step.past |= cause.past
        self.draft.lanes[lane].append(step)
        return step

    def known(self, lane):
        steps = self.draft.lanes[lane]
        return steps[-1].past if steps else 0

    def any_lane(self, rank):
        lane = rank, self.rng.randrange(self.streams)
        if lane[1] and not self.draft.lanes[lane]:
            self.signal((rank, 0), lane)
        return lane

    def signal(self, poster, waiter):
        used, both = self.last_waits[poster[0], waiter[0]], self.known(poster) & self.known(waiter)
        free = [name for name, wait in used.items() if wait.bit & both]
        name = self.rng.choice(free) if free and self.rng.random() < self.reuse_share else f"n{len(used)}"
        local = poster[0] == waiter[0]
        link = "sdma" if local else self.link
        post = self.add(poster, Task(Op.POST, None if local else waiter[0], name, link))
        used[name] = self.add(waiter, Task(Op.WAIT, None if local else poster[0], name, link), post)
        self.draft.handshakes.append((post, used[name]))

    def order(self, step, lane):
        """Puts `step` before whatever `lane` does next."""
        if self.known(lane) & step.bit:
            return
        if self.rng.random() < self.edge_share:
            self.draft.edges.append((step, self.add(lane, Task(Op.NOP), step)))
            return
        at = step.lane
        hops = self.rng.choice([0, 0, self.rng.randint(0, self.detours)])
        for stop in [*(self.any_lane(self.rng.randrange(self.spec.ranks)) for _ in range(hops)), lane]:
            if stop != at:
                self.signal(at, stop)
            at = stop

    def move(self, src, dst, size, reduces):
        """Places one move, and returns it with each rank whose input or output it touches."""
        pull = self.rng.random() < 0.5
        lane = self.any_lane(dst[0] if pull else src[0])
        op, peer = Op.REDUCE if reduces else Op.COPY, None
        if src[0] != dst[0]:
            op, peer = Op(("read" if pull else "write") + "_reduce" * reduces), src[0] if pull else dst[0]
        owners = sorted({rank for rank, buffer, _ in (src, dst) if buffer in ("input", "output")})
        for owner in owners:
            if lane != (owner, 0):
                self.order((self.draft.lanes[owner, 0] or [self.add((owner, 0), Task(Op.NOP))])[0], lane)
        touched = [
            (self.spec.locate(rank, buffer, offset + byte), kind)
            for (rank, buffer, offset), kind in ((src, "read"), (dst, "reduce" if reduces else "write"))
            for byte in range(size)
        ]
        for byte, kind in touched:
            for other, other_kind in reversed(self.history[byte]):
                if kind != other_kind or kind == "write" or (kind == "reduce" and not self.loose_reduces):
                    self.order(other, lane)
        step = self.add(lane, Task(op, peer, src=Slice(*src[1:], size), dst=Slice(*dst[1:], size)))
        for byte, kind in touched:
            self.history[byte].append((step, kind))
        return [(step, owner) for owner in owners]

    def finish(self, visits):
        for step, owner in reversed(visits):
            self.order(step, (owner, 0))
        for lane, steps in list(self.draft.lanes.items()):
            if lane[1] and steps:
                self.signal(lane, (lane[0], 0))
        if self.rng.random() < 0.6:  # a barrier, which keeps the next call apart
            for rank in range(1, self.spec.ranks):
                self.signal((rank, 0), (0, 0))
            for rank in range(1, self.spec.ranks):
                self.signal((0, 0), (rank, 0))


def correct_draft(rng, ranks, streams, most_elements, detours):
    """Right in one call. `detours` is the most streams that one ordering passes through on its way."""
    scheduler = Scheduler(rng, random_params(rng, ranks, most_elements), streams, detours)
    moves = [move for move in _right_moves(rng, scheduler.spec) if move[0] != move[1]]
    scheduler.finish([visit for move in moves for visit in scheduler.move(*move)])
    draft = scheduler.draft
    for lane, steps in draft.lanes.items():
        if scheduler.edge_share and rng.random() < 0.3:  # the same order, told by edges alone
            draft.unordered.add(lane)
            draft.edges += pairwise(steps)
            if not lane[1]:  # the others are listed with their opening wait first
                rng.shuffle(steps)
    lanes = list(draft.lanes.items())
    draft.lanes = defaultdict(list, rng.sample(lanes, len(lanes)))
    return draft
