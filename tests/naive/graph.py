"""Every task of every call as a node, and the full "before" relation between them."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from hcclcheck.model.task import Op, Task

CALLERS = ("input", "output")


@dataclass(eq=False)
class Node:
    """A byte is (rank, buffer, offset, call). Scratch belongs to no call."""

    number: int
    call: int
    rank: int
    stream: int
    ordered: bool
    task: Task
    ahead: list = field(default_factory=list)  # the nodes that must end before this one starts
    stated: list = field(default_factory=list)  # those of them that `after` names
    reads: list = field(default_factory=list)
    writes: list = field(default_factory=list)
    stray_reads: set = field(default_factory=set)  # those that are outside their buffer
    stray_writes: set = field(default_factory=set)
    idle: bool = False
    beside: bool = False

    @property
    def op(self):
        return str(self.task.op)

    @property
    def peer(self):
        return self.rank if self.task.peer is None else self.task.peer

    @property
    def moves(self):
        return self.op not in ("post", "wait", "nop") and not self.idle

    @property
    def reduces(self):
        return self.op.endswith("reduce")

    @property
    def src_rank(self):
        return self.peer if self.op.startswith("read") else self.rank

    @property
    def dst_rank(self):
        return self.peer if self.op.startswith("write") else self.rank

    @property
    def notify(self):
        ends = {"post": (self.rank, self.peer), "wait": (self.peer, self.rank)}.get(self.op)
        return ends and (*ends, self.task.notify)


def unroll(trace, spec, repeat):
    nodes, tails = [], {}
    for call in range(repeat):
        by_id = {}
        for stream in trace.streams:
            ahead, made = tails.get((stream.rank, stream.id), []), []
            if stream.beside and not stream.ordered:
                ahead = []
            for position, task in enumerate(stream.tasks):
                node = Node(
                    len(nodes), call, stream.rank, stream.id, stream.ordered, task, list(ahead), beside=stream.beside
                )
                _find_bytes(node, spec)
                by_id[stream.rank, stream.id, position] = node
                nodes.append(node)
                made.append(node)
                if stream.ordered:
                    ahead = [node]
            tails[stream.rank, stream.id] = ahead if stream.ordered else made
        for earlier, later in trace.edges:
            by_id[tuple(later)].ahead.append(by_id[tuple(earlier)])
            by_id[tuple(later)].stated.append(by_id[tuple(earlier)])
    return nodes


def with_queues(nodes, run):
    """A nop takes the place of each rdma write and post, which then follows the one before it in its queue.

    `run` is of another copy of these nodes. Those that it has keep their numbers.
    """
    twins, queues = {node.number: node for node in run.order}, defaultdict(list)
    for twin in run.order:
        if twin.task.link == "rdma" and twin.task.peer is not None and twin.op.startswith(("write", "post")):
            queues[twin.rank, twin.peer].append(nodes[twin.number])
    for tasks in queues.values():
        in_turn = all(run.before(twins[one.number], twins[other.number]) for one, other in pairwise(tasks))
        last = {}
        for node in tasks:
            nop = Node(
                len(nodes),
                node.call,
                node.rank,
                node.stream,
                node.ordered,
                Task(Op.NOP),
                node.ahead,
                list(node.stated),
                idle=True,
            )
            for other in nodes:
                other.ahead = [nop if it is node else it for it in other.ahead]
                other.ahead += [node] * (node in other.stated)
            queue = None if in_turn else node.stream
            node.ahead, node.stream = [nop, *filter(None, [last.get(queue)])], "queue"
            node.stated, last[queue] = [], node
            nodes.append(nop)
    return nodes


def _find_bytes(node, spec):
    src, dst = node.task.src, node.task.dst
    if node.op == "zero":
        node.idle = dst.size == 0
        node.writes, node.stray_writes = _bytes(spec, node.rank, dst, node.call)
        return
    if node.moves:
        same_start = spec.locate(node.src_rank, *src[:2]) == spec.locate(node.dst_rank, *dst[:2])
        node.idle = src.size == dst.size and (src.size == 0 or (same_start and not node.reduces))
    if node.moves:
        node.reads, node.stray_reads = _bytes(spec, node.src_rank, src, node.call)
        node.writes, node.stray_writes = _bytes(spec, node.dst_rank, dst, node.call)
    node.idle |= node.op == "nop"


def _bytes(spec, rank, piece, call):
    end = spec.size(rank, piece.buffer) if 0 <= rank < spec.ranks else 0
    owner = call if piece.buffer in CALLERS else None
    found = [(*spec.locate(rank, piece.buffer, piece.offset + index), owner) for index in range(piece.size)]
    return found, set(found[max(0, end - piece.offset) :])


class Run:
    """One schedule, in which posts are counted: the k-th wait to run takes the k-th post to run."""

    def __init__(self, nodes):
        self.order = []
        self.past = {}  # of each node that ran: one bit for each node before it
        self.posts = defaultdict(list)
        self.waits = defaultdict(list)
        self.stuck = nodes
        while True:
            left = [node for node in self.stuck if not self._try(node)]
            if len(left) == len(self.stuck):
                break
            self.stuck = left

    def _try(self, node):
        causes = list(node.ahead)
        if not self.started(node):
            return False
        if node.op == "wait":
            taken = len(self.waits[node.notify])
            if taken == len(self.posts[node.notify]):
                return False
            causes.append(self.posts[node.notify][taken])
            self.waits[node.notify].append(node)
        elif node.op == "post":
            self.posts[node.notify].append(node)
        self.past[node] = 0
        for cause in causes:
            self.past[node] |= self.past[cause] | 1 << cause.number
        self.order.append(node)
        return True

    def started(self, node):
        return all(other in self.past for other in node.ahead)

    def before(self, first, second):
        return bool(self.past.get(second, 0) >> first.number & 1)
