"""Families of random traces. A family and a seed always give the same sample."""

from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import NamedTuple

from hcclcheck.model.params import Output, Params
from hcclcheck.model.task import Op, Slice, Task
from hcclcheck.model.trace import Trace
from tests.properties.drafts import Draft, Scheduler, Step, correct_draft, random_params
from tests.properties.mutations import OF_ANY_KIND, OF_BURSTS, OF_DATA, OF_ORDER, mutate, random_task


class Sample(NamedTuple):
    trace: Trace
    repeat: int
    deterministic: bool


def _tiny(rng):
    return correct_draft(rng, ranks=rng.choice([1, 2, 2]), streams=rng.randint(1, 2), most_elements=1, detours=0)


def _small(rng):
    return correct_draft(rng, ranks=rng.randint(2, 4), streams=rng.randint(1, 3), most_elements=3, detours=1)


def _large(rng):
    return correct_draft(rng, ranks=rng.randint(4, 7), streams=rng.randint(2, 8), most_elements=3, detours=25)


def _crowd(rng):
    """Many readers and reducers of a few overlapping ranges, now and then overwritten."""
    ranks = rng.randint(2, 8)
    params = Params("custom", ranks, dtype="int8", reduce="sum", buffers={"input": 8, "output": 8}, outputs=())
    scheduler = Scheduler(rng, params, streams=rng.randint(2, 10), detours=rng.choice([0, 3, 40]))
    visits = scheduler.move((0, "input", 0), (0, "ccl", 0), 8, False)
    for burst in range(rng.randint(2, 5)):
        kind = rng.choice(["read", "read", "reduce", "reduce", "write"])
        for turn in range(rng.randint(1, 3 if kind == "write" else 30)):
            rank, size = rng.randrange(ranks), rng.choice([1, 4, 8])
            shared = 0, "ccl", rng.randint(0, 8 - size)
            if kind == "read":
                visits += scheduler.move(shared, (rank, f"seen{burst}", 8 * turn), size, False)
            else:
                visits += scheduler.move((rank, "input", 0), shared, size, kind == "reduce")
    scheduler.finish(visits)
    return scheduler.draft


def _bursts(rng):
    """Each move is cut into slices in any order, some after a fault is put in, so that all slices have it."""
    draft = correct_draft(rng, ranks=rng.randint(2, 3), streams=rng.randint(1, 2), most_elements=6, detours=1)
    if rng.random() < 0.5:
        mutate(rng, draft, OF_ANY_KIND)
    for step in draft.steps:
        _cut_into_slices(rng, draft, step, draft.params.element_size * rng.choice([1, 1, 1, 2]))
    return draft


def _cut_into_slices(rng, draft, step, width):
    task, steps = step.task, draft.lanes[step.lane]
    cuts = range(0, min(task.src.size, task.dst.size), width)
    if len(cuts) < 2:
        return

    def part(piece, at):
        return Slice(piece.buffer, piece.offset + at, piece.size - at if at == cuts[-1] else width)

    *ahead, step.task = (
        replace(task, src=part(task.src, at), dst=part(task.dst, at)) for at in rng.sample(cuts, len(cuts))
    )
    ahead = [Step(it, step.lane) for it in ahead]
    steps[steps.index(step) : steps.index(step)] = ahead
    draft.edges = [(first, ahead[0] if then is step else then) for first, then in draft.edges]
    if step.lane in draft.unordered:
        draft.edges += pairwise([*ahead, step])


def _noise(rng):
    """A few tasks with no plan, often with no required result either, so that some pass."""
    draft = Draft(random_params(rng, rng.randint(1, 3), 2))
    if rng.random() < 0.6:
        size = 4 * draft.params.element_size
        outputs = (Output(0, Slice("output", 0, size // 4), ((draft.params.ranks - 1, 0),)),) * rng.randrange(2)
        draft.params = Params(
            "custom", draft.params.ranks, dtype=draft.params.dtype, reduce="sum", in_place=draft.params.in_place,
            buffers={"input": size, "output": size}, outputs=outputs,
        )  # fmt: skip
    for _ in range(rng.randint(1, 7)):
        lane, task = (rng.randrange(draft.params.ranks), rng.choice([0, 0, 0, 1])), random_task(rng, draft.params)
        draft.lanes[lane].append(Step(task, lane))
        if task.op in (Op.POST, Op.WAIT):
            other = task.peer, rng.choice([0, 0, 0, 1])
            answer = Task(Op.WAIT if task.op is Op.POST else Op.POST, lane[0], task.notify)
            draft.lanes[other].append(Step(answer, other))
    return draft


FAMILIES = {
    "tiny": (_tiny, OF_ANY_KIND),
    "small": (_small, OF_ANY_KIND),
    "data": (_small, OF_DATA),
    "large": (_large, OF_ORDER),
    "crowd": (_crowd, OF_ORDER),
    "bursts": (_bursts, OF_BURSTS),
    "noise": (_noise, OF_ANY_KIND),
}


def sample(family, seed, mutations=None):
    rng = Random(f"{family} {seed}")
    build, edits = FAMILIES[family]
    draft = build(rng)
    for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 3]) if mutations is None else mutations):
        mutate(rng, draft, edits)
    return Sample(draft.trace(), repeat=rng.choice([1, 1, 1, 1, 1, 1, 2, 2, 3]), deterministic=rng.random() < 0.3)


def scaled(trace, factor):
    """The same trace with every count, offset and size multiplied."""

    def times(value):
        return tuple(map(times, value)) if isinstance(value, tuple) else value and value * factor

    def piece(old):
        return Slice(old.buffer, times(old.offset), times(old.size))

    old = trace.params
    keys = "count", "counts", "displs", "send_counts", "send_displs", "recv_displs"
    outputs = old.outputs and tuple(
        Output(rank, piece(dst), tuple((peer, times(offset)) for peer, offset in sources))
        for rank, dst, sources in old.outputs
    )
    buffers = {name: times(size) for name, size in old.buffers.items()}
    params = replace(old, buffers=buffers, outputs=outputs, **{key: times(getattr(old, key)) for key in keys})
    streams = [
        replace(stream, tasks=[replace(task, src=piece(task.src), dst=piece(task.dst)) for task in stream.tasks])
        for stream in trace.streams
    ]
    return replace(trace, params=params, streams=streams)
