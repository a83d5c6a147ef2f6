"""Writes small logs and graphs the way HCCL-VM does."""

from itertools import pairwise
from typing import NamedTuple

GRAPH_NAME = "TaskGraph_20260102030405.dot"


class Item(NamedTuple):
    """One task in the words of the log and of the graph."""

    kind: str
    fields: str
    label: str
    notify: tuple | None = None


def move(src, dst, op=None, batch=False):
    """A slice is (rank, memory, offset, size)."""
    first = "0" if batch else ""
    sides = {f"src{first}": src, f"dst{first}": dst}
    fields = ", ".join(f"{side}=rank {r}, {m}, [{o:#x},{o + n:#x})" for side, (r, m, o, n) in sides.items())
    label = "".join(rf"\n{side}{{rank={r}, type={m},offset={o:#x},len={n:#x}}}" for side, (r, m, o, n) in sides.items())
    kind, type_ = ("Batch", "BATCH_") if batch else ("", "")
    if op is None:
        return Item(f"{kind}TransMem", f"protocol=SDMA, {fields}", f"{type_}TRANS_MEM{label}")
    code = ("sum", "prod", "max", "min").index(op)
    fields = f"protocol=RDMA, dataType=4, reduceOp={code}, {fields}"
    return Item(f"{kind}Reduce", fields, rf"{type_}REDUCE{label}\ndtype=float32, op={op}")


def signal(kind, poster, waiter, number):
    fields = f"protocol=RDMA, notify={{recordRank={poster}, waitRank={waiter}, notifyId={number}}}"
    label = rf"{kind.upper()}\nnotify{{srcRank={poster}, dstRank={waiter}, notifyId={number}}}"
    return Item(f"{kind}AICPU", fields, label, (kind, poster, waiter, number))


def record(poster, waiter, number):
    return signal("Record", poster, waiter, number)


def wait(poster, waiter, number):
    return signal("Wait", poster, waiter, number)


def event(kind, cke, mask=0xFFFF):
    shown = "-" if mask == 0xFFFF else hex(mask)
    label = rf"{kind.upper()}\nnotify{{srcRank=-, dstRank=0, cke={cke}, mask={shown}}}"
    return Item(f"{kind}CCU", f"protocol=CCU, ckeId={cke}, ckeMask={mask:#x}", label)


def marker(label):
    return Item("", "", label)


LAUNCH = Item("CcuGraph", "rank=0, queueNum=1, q0SqeNum=1", "CCU_GRAPH")


def handshake(rank, number):
    return [record(rank, 1 - rank, number), wait(1 - rank, rank, number)]


def exchange(body):
    """Two ranks, each of which runs `body(rank, peer)` between two handshakes."""
    return {(rank, 0): [*handshake(rank, 1), *body(rank, 1 - rank), *handshake(rank, 2)] for rank in (0, 1)}


def allgather():
    """Of 4 x fp32. Rank 1 makes its local copy on a second stream."""
    streams = exchange(lambda rank, peer: [move((peer, "INPUT", 0, 16), (rank, "OUTPUT", 16 * peer, 16))])
    streams[0, 0].append(move((0, "INPUT", 0, 16), (0, "OUTPUT", 0, 16)))
    streams[1, 0] += [record(1, 1, 7), wait(1, 1, 8)]
    streams[1, 1] = [wait(1, 1, 7), move((1, "INPUT", 0, 16), (1, "OUTPUT", 16, 16)), record(1, 1, 8)]
    return streams


def allreduce(op="sum"):
    return exchange(
        lambda rank, peer: [
            move((rank, "INPUT", 0, 16), (rank, "OUTPUT", 0, 16)),
            move((peer, "INPUT", 0, 16), (rank, "OUTPUT", 0, 16), op),
        ]
    )


def numbered(streams):
    items = [(*key, item) for key, tasks in sorted(streams.items()) for item in tasks]
    return [(number, *entry) for number, entry in enumerate(items)]


def log_text(streams, collective="AllGather", *, graph_nodes=0, listing=(), layout=None, pid=40, **summary):
    """One operator. `layout` has (rank, bufType, address, size); `streams` of None prints no task list."""
    fields = {"opIndex": 0, "collectiveType": collective, "rankCount": 2, "dataType": "FP32", "elementCount": 4}
    fields |= {"reduceType": "SUM", "opGroupSize": 2, **summary, "containsAivTask": 0}
    if layout is None:
        layout = [(rank, kind, 4096 * (kind + 1), 64) for rank in range(fields["rankCount"]) for kind in range(3)]
    lines = [f"Start checking one op group, opGroupSize={fields['opGroupSize']}"]
    lines += [
        f"[Init MemLayout] rank{r}, bufType= {k}, startAddr={a}, size={n}, globalOffset= 0" for r, k, a, n in layout
    ]
    lines.append("[Main] Op summary, " + ", ".join(f"{key}={value}" for key, value in fields.items()))
    lines += [f"[0x5a0] {_logged(*node)}, ccuTrace={{op=ccu}}" for node in listing]
    if streams is not None:
        lines.append(f"Finished converting task metadata into graph nodes, nonEmptyStreamCount={len(streams)}")
        lines += _task_list(streams)
        lines.append(f"Graphviz DAG dumped, path=/opt/vm data/{GRAPH_NAME}, nodeCount={graph_nodes}")
    lines += ["----------[CheckerV3 Finished]----------", "op[0] Checker Success"]
    return "".join(f"[info][PID:{pid}][TID:41][checker.cc][Log] [HCCL-VM-CHECKER]{line}\n" for line in lines)


def _logged(number, rank, stream, item):
    return f"[Task{item.kind}] node={number}, rank={rank}, stream={stream}, {item.fields}"


def _task_list(streams):
    nodes, ranks = iter(numbered(streams)), sorted({rank for rank, _ in streams})
    for rank in ranks:
        yield f"rankId is : {rank}"
        for stream in sorted(stream for owner, stream in streams if owner == rank):
            yield f"streamIdx : {stream}, taskNum : {len(streams[rank, stream])}"
            for index in range(len(streams[rank, stream])):
                yield f"rankIdx:{rank}, taskIdx:{index}, {_logged(*next(nodes))}"
    yield f"Finished logging V3 SQE task queues, rankNum={len(ranks)}"


def dot_text(nodes, chains):
    """Nodes are (id, rank, stream, item), and chains are runs of ids."""
    names = {node[0]: f"v3_{key}" for key, node in enumerate(reversed(nodes), 1)}
    lines = ["digraph v3_task_graph {", '  graph [layout=neato, label="v3 graph"];', "  // v3_0 -> nowhere"]
    lines.append(r'  v3_0 [label="nodeId=-1\nrank=-, stream=-\ntype=START\nboundary=MAIN_GRAPH", pos="0,0!"];')
    for number, rank, stream, item in reversed(nodes):
        label = rf"nodeId={number}\nrank={rank}, stream={stream}\ntype={item.label}"
        lines.append(f'  {names[number]} [label="{label}", pos="8.000,-0.000!", group="lane"];')
    lines += [f"  {' -> '.join(names[it] for it in chain)} [constraint=true];" for chain in chains if len(chain) > 1]
    roots = set(names) - {later for chain in chains for _, later in pairwise(chain)}
    lines += [f"  v3_0 -> {names[root]} [constraint=false, style=dashed];" for root in sorted(roots)]
    return "\n".join([*lines, "}", ""])


def graph_text(streams, without=()):
    """The graph of AICPU streams, in which the k-th record in the list goes with the k-th wait."""
    nodes = numbered(streams)
    chains = [[node[0] for node in nodes if node[1:3] == key] for key in streams]
    for notify in sorted({node[3].notify[1:] for node in nodes if node[3].notify}):
        sides = [[node[0] for node in nodes if node[3].notify == (kind, *notify)] for kind in ("Record", "Wait")]
        chains += [pair for pair in zip(*sides, strict=False) if pair not in without]
    return dot_text(nodes, chains)


class Kernel(NamedTuple):
    dot: str
    listing: list
    node_count: int

    def log(self, listed=True, **summary):
        listing = self.listing if listed else ()
        streams = {(0, 0): [LAUNCH], (1, 0): [LAUNCH]}
        return log_text(streams, "AllReduce", graph_nodes=self.node_count, listing=listing, **summary)


def ccu_kernel(body, *, unawaited=None, dies=None):
    """On both ranks, a kernel that forks each move of `body(rank, peer)` and waits for it, apart from `unawaited`."""
    nodes, chains, syncs, inside = [(0, 0, 0, LAUNCH), (1, 1, 0, LAUNCH)], [], {}, []

    def add(rank, item, die=0):
        if item.kind:
            item = item._replace(label=rf"{item.label}\ninstr=1, die={die}, mission=1")
            inside.append((len(nodes), rank, 0, item))
        nodes.append((len(nodes), rank, 0, item))
        return len(nodes) - 1

    for rank in (0, 1):
        main = [rank, add(rank, marker(r"START\nboundary=CCU_SUB_GRAPH"))]
        main += [add(rank, event("Record", 1)), add(rank, event("Wait", 1))]
        for index, item in enumerate(body(rank, 1 - rank)):
            fork = [main[-1], add(rank, item, dies[index] if dies else 0), add(rank, event("Record", 9, 1))]
            if index != unawaited:
                main.append(add(rank, event("Wait", 9, 1)))
            chains.append(fork + main[-1:] * (index != unawaited))
        main += [add(rank, event("Record", 2)), add(rank, event("Wait", 2))]
        syncs[rank] = main[2:4], main[-2:]
        chains.append([*main, add(rank, marker(r"END\nboundary=CCU_SUB_GRAPH"))])
    chains += [[syncs[rank][turn][0], syncs[1 - rank][turn][1]] for rank in (0, 1) for turn in (0, 1)]
    return Kernel(dot_text(nodes, chains), inside, len(nodes) + 1)


def through_ms(rank, peer, batch=False):
    """An allreduce of 4 x fp32."""
    own, other = (rank, "MS_CCU", 0, 16), (rank, "MS_CCU", 4096, 16)
    return [
        move((rank, "INPUT", 0, 16), own),
        move((peer, "INPUT", 0, 16), other),
        move(other, own, "sum", batch),
        move(own, (rank, "OUTPUT", 0, 16)),
    ]
