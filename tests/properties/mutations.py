"""Small random edits. Most break a correct trace; the model says which, and how."""

from dataclasses import replace

from hcclcheck.model.task import MOVES, READS, WRITES, Op, Slice, Task
from tests.properties.drafts import Step

_BUFFERS = ("input", "output", "ccl", "ccl")
_WITH_OR_WITHOUT_REDUCE = {Op.COPY: Op.REDUCE, Op.READ: Op.READ_REDUCE, Op.WRITE: Op.WRITE_REDUCE}
_WITH_OR_WITHOUT_REDUCE |= {second: first for first, second in _WITH_OR_WITHOUT_REDUCE.items()}


def _pick(rng, draft, ops=tuple(Op)):
    return rng.choice([step for step in draft.steps if step.task.op in ops])


def _insert(rng, draft, step):
    steps = draft.lanes[step.lane]
    steps.insert(rng.randint(0, len(steps)), step)


def random_task(rng, params):
    op, peer, element = rng.choice([*Op, Op.POST, Op.WAIT]), rng.randrange(params.ranks), params.element_size
    if op in MOVES:
        size = element * rng.choice([0, 1, 1, 1, 2])
        src, dst = (Slice(rng.choice(_BUFFERS), element * rng.choice([0, 0, 1, 2]), size) for _ in range(2))
        return Task(op, peer if op in READS | WRITES else None, src=src, dst=dst)
    if op is Op.ZERO:
        return Task(
            op, dst=Slice(rng.choice(_BUFFERS), element * rng.choice([0, 0, 1]), element * rng.choice([0, 1, 2]))
        )
    return Task(op) if op is Op.NOP else Task(op, peer, rng.choice(["n0", "n1"]))


def drop_task(rng, draft):
    step = _pick(rng, draft, rng.choice([MOVES, tuple(Op)]))
    draft.lanes[step.lane].remove(step)


def drop_handshake(rng, draft):
    for step in rng.choice(draft.handshakes):
        step.task = Task(Op.NOP)


def drop_edge(rng, draft):
    draft.edges.remove(rng.choice(draft.edges))


def add_edge(rng, draft):
    first, second = _pick(rng, draft), _pick(rng, draft)
    if first is not second:
        draft.edges.append((first, second))


def add_task(rng, draft):
    _insert(rng, draft, Step(random_task(rng, draft.params), rng.choice(list(draft.lanes))))


def add_handshake(rng, draft):
    poster, waiter, name = _pick(rng, draft).lane, _pick(rng, draft).lane, rng.choice(["n0", "extra"])
    link = rng.choice(["sdma", "rdma"])
    for _ in range(rng.randint(1, 2)):
        _insert(rng, draft, Step(Task(Op.POST, waiter[0], name, link), poster))
        _insert(rng, draft, Step(Task(Op.WAIT, poster[0], name, link), waiter))


def repeat_move(rng, draft):
    step = _pick(rng, draft, MOVES)
    steps = draft.lanes[step.lane]
    steps.insert(steps.index(step), Step(step.task, step.lane))


def swap_neighbours(rng, draft):
    step = _pick(rng, draft)
    steps = draft.lanes[step.lane]
    at = steps.index(step)
    steps[at], steps[at + 1] = steps[at + 1], steps[at]


def move_task(rng, draft):
    step = _pick(rng, draft, rng.choice([MOVES, tuple(Op)]))
    draft.lanes[step.lane].remove(step)
    step.lane = rng.choice([lane for lane in draft.lanes if lane[0] == step.lane[0]])
    _insert(rng, draft, step)


def share_notify(rng, draft):
    for step in rng.choice(draft.handshakes):
        step.task = replace(step.task, notify="n0")


def change_slice(rng, draft):
    step, element = _pick(rng, draft, MOVES), draft.params.element_size
    change = rng.choice([1, element, element, -element, -element])
    key, sides = rng.choice(["buffer", "offset", "offset", "size"]), rng.choice([["src"], ["dst"], ["src", "dst"]])
    for side in sides:
        piece = getattr(step.task, side)
        value = rng.choice(_BUFFERS) if key == "buffer" else max(0, getattr(piece, key) + change)
        step.task = replace(step.task, **{side: piece._replace(**{key: value})})


def toggle_reduce(rng, draft):
    step = _pick(rng, draft, MOVES)
    step.task = replace(step.task, op=_WITH_OR_WITHOUT_REDUCE[step.task.op])


def change_peer(rng, draft):
    step = _pick(rng, draft, READS | WRITES | rng.choice([set(), {Op.POST, Op.WAIT}]))
    step.task = replace(step.task, peer=rng.randint(0, draft.params.ranks))


def change_arithmetic(rng, draft):
    step = _pick(rng, draft, [Op.REDUCE, Op.READ_REDUCE, Op.WRITE_REDUCE])
    step.task = replace(step.task, **rng.choice([{"reduce": "max"}, {"dtype": "int8"}]))


def unorder_stream(rng, draft):
    draft.unordered.add(rng.choice(list(draft.lanes)))


def run_beside(rng, draft):
    draft.beside.add(rng.choice([lane for lane in draft.lanes if lane[1]]))


def count_posts(rng, draft):
    share_notify(rng, draft)
    draft.params = replace(draft.params, counters=("n0",))


def start_from_zero(rng, draft):
    """Right for a sum, if the bytes are whole elements."""
    step = _pick(rng, draft, [Op.COPY, Op.READ])
    steps = draft.lanes[step.lane]
    steps.insert(steps.index(step), Step(Task(Op.ZERO, dst=step.task.dst), step.lane))
    step.task = replace(step.task, op=_WITH_OR_WITHOUT_REDUCE[step.task.op])


def send_by_rdma(rng, draft):
    for step in rng.choice([draft.steps, [_pick(rng, draft, WRITES)]]):
        if step.task.peer is not None:
            step.task = replace(step.task, link="rdma")


def split_move(rng, draft):
    """In two at any byte, which harms only a reduce."""
    step = _pick(rng, draft, MOVES)
    task, steps = step.task, draft.lanes[step.lane]
    cut = rng.choice(range(1, min(task.src.size, task.dst.size)))
    src, dst = (Slice(piece.buffer, piece.offset + cut, piece.size - cut) for piece in (task.src, task.dst))
    step.task = replace(task, src=task.src._replace(size=cut), dst=task.dst._replace(size=cut))
    steps.insert(steps.index(step), Step(replace(task, src=src, dst=dst), step.lane))


def change_source(rng, draft):
    """To other input bytes, or another rank's."""
    step = rng.choice([step for step in draft.steps if step.task.src.buffer in ("input", "stage")])
    task = step.task
    if task.op in READS and rng.random() < 0.3:
        step.task = replace(task, peer=rng.randrange(draft.params.ranks))
    else:
        unit = rng.choice([1, *[draft.params.element_size] * 3])
        step.task = replace(task, src=task.src._replace(offset=unit * rng.randint(0, task.src.offset // unit + 1)))


def drop_move(rng, draft):
    _pick(rng, draft, MOVES).task = Task(Op.NOP)


def move_edge(rng, draft):
    """One end goes to a neighbour, which may be in the middle of a burst."""
    edge, end = rng.choice(draft.edges), rng.randrange(2)
    steps = draft.lanes[edge[end].lane]
    ends = list(edge)
    ends[end] = rng.choice(
        [it for at, it in enumerate(steps) if edge[end] in steps[max(0, at - 2) : at + 3] and it not in edge]
    )
    draft.edges[draft.edges.index(edge)] = tuple(ends)


def shift_move(rng, draft):
    """Both sides alike, so that it may stay in its burst."""
    step = _pick(rng, draft, MOVES)
    task, shift = step.task, rng.choice([1, step.task.dst.size, 8 * draft.params.element_size])
    src, dst = (piece._replace(offset=piece.offset + shift) for piece in (task.src, task.dst))
    step.task = replace(task, src=src, dst=dst)


OF_ORDER = (
    drop_handshake,
    drop_handshake,
    drop_handshake,
    drop_edge,
    share_notify,
    swap_neighbours,
    count_posts,
    send_by_rdma,
)
OF_DATA = (
    drop_move,
    repeat_move,
    change_slice,
    change_source,
    change_source,
    toggle_reduce,
    split_move,
    start_from_zero,
)
OF_ANY_KIND = (
    *OF_ORDER, *OF_DATA, drop_task, add_edge, add_task, add_handshake, move_task, change_slice, change_peer,
    change_arithmetic, unorder_stream, run_beside,
)  # fmt: skip
OF_BURSTS = (*OF_ANY_KIND, *[move_edge, shift_move, change_arithmetic] * 4)


def mutate(rng, draft, mutations):
    for mutation in rng.sample(mutations, len(mutations)):
        try:
            return mutation(rng, draft)
        except IndexError:  # the draft has nothing of the kind that this one edits
            continue
