"""The rules, each as directly as it can be written. For small traces with every parameter stated."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

from tests.naive.graph import CALLERS, Run, unroll, with_queues
from tests.naive.memory import Memory
from tests.naive.spec import Spec

DATA_CODES = frozenset({"missing-data", "wrong-source", "reduce-missing-rank", "reduce-duplicate", "reduce-offset"})
# No further task can cure these.
_OF_ONE_TASK = frozenset({"out-of-bounds", "size-mismatch", "self-overlap", "reduce-mismatch", "misaligned"})


class Verdict(NamedTuple):
    status: str
    codes: frozenset  # of every level
    errors: frozenset


def judge(trace, repeat=1, deterministic=False):
    """The verdict of the rules alone: `expect` and `allow` play no part.

    With a race or a reused notify, the codes about data are those of one schedule.
    """
    if trace.incidents:
        codes = frozenset(incident.code for incident in trace.incidents)
        return Verdict("failed", codes, codes, *[frozenset()] * (len(Verdict._fields) - 3))
    spec = Spec(trace)
    nodes = unroll(trace, spec, repeat)
    run = Run(nodes)
    faults = {node: set(_task_faults(node, spec)) for node in nodes}
    found = {(code, "error") for codes in faults.values() for code in codes}
    found |= {*_input_writes(nodes, spec, trace), *_stream_shapes(nodes)}
    if trace.params.incomplete:
        found = {(code, level) for code, level in found if code in _OF_ONE_TASK or code == "input-modified"}
        found.add(("incomplete-trace", "note"))
    else:
        found |= {
            *_notifies(nodes, run, trace.params.counters or ()),
            *_races(run, deterministic),
            *_outside_call(nodes, run, spec),
        }
        if run.stuck:
            found.add(("deadlock", "error"))
        else:
            found |= {(code, "error") for code in _replay(spec, run, faults, repeat, deterministic)}
            if _in_flight(trace, spec, repeat, nodes, run):
                found.add(("in-flight", "error"))
    if spec.name is None:
        found.add(("unknown-collective", "note"))
    levels = {level for _, level in found}
    return Verdict(
        "failed" if "error" in levels else "inconclusive" if "note" in levels else "passed",
        frozenset(code for code, _ in found),
        frozenset(code for code, level in found if level == "error"),
    )


def _task_faults(node, spec):
    task, params = node.task, spec.params
    if node.notify and not 0 <= node.peer < spec.ranks:
        yield "out-of-bounds"
    if not node.moves:
        return
    if node.stray_reads or node.stray_writes or any(spec.is_gap(*byte[:3]) for byte in node.writes):
        yield "out-of-bounds"
    if node.op != "zero" and task.src.size != task.dst.size:
        yield "size-mismatch"
    if set(node.reads) & set(node.writes):
        yield "self-overlap"
    if node.reduces:
        stated = (task.reduce, params.reduce), (task.dtype, params.dtype)
        if any(mine and due and mine != due for mine, due in stated):
            yield "reduce-mismatch"
        if any(number % spec.element for number in (task.src.offset, task.dst.offset, task.dst.size)):
            yield "misaligned"


def _input_writes(nodes, spec, trace):
    written = {(node.dst_rank, byte[1]) for node in nodes for byte in node.writes}
    one_buffer = spec.name == "broadcast" or (spec.name is None and all(name != "output" for _, name in written))
    for rank in range(spec.ranks) if not one_buffer and not spec.params.in_place else ():
        may_be_in_place = trace.params.incomplete and (rank, "output") not in written
        if (rank, "input") in written and not may_be_in_place:
            yield "input-modified", "warning" if trace.input_is_scratch else "error"


def _stream_shapes(nodes):
    streams = defaultdict(list)
    for node in nodes:
        if node.stream != 0 and node.ordered and not node.beside and not node.idle:
            streams[node.call, node.rank, node.stream].append(node)
    for tasks in streams.values():
        ends = [(node.op, node.peer == node.rank) for node in (tasks[0], tasks[-1])]
        if ends != [("wait", True), ("post", True)]:
            yield "stream-shape", "error"


def counted_notifies(nodes, names=None):
    """Those of these names, or else the rdma ones, that have one posting and one waiting stream, both ordered."""

    def counts(node):
        return node.op == "wait" or node.task.link == "rdma" if names is None else node.task.notify in names

    users = defaultdict(list)
    for node in nodes:
        if node.notify:
            users[node.notify].append(node)
    return {
        notify
        for notify, tasks in users.items()
        if all(node.ordered and counts(node) for node in tasks)
        and max(Counter(op for op, _ in {(node.op, node.stream) for node in tasks}).values()) == 1
    }


def _notifies(nodes, run, counters):
    counted, exempt = counted_notifies(nodes), counted_notifies(nodes, counters)
    totals = Counter((node.op, node.notify) for node in nodes)
    for notify in {node.notify for node in nodes if node.notify}:
        if totals["post", notify] > totals["wait", notify] and len(run.posts[notify]) > len(run.waits[notify]):
            yield "unconsumed-post", "error"
        posts = run.posts[notify]
        waiting = [node for node in run.stuck if node.op == "wait" and node.notify == notify and run.started(node)]
        waits = run.waits[notify] + waiting
        for k, wait in enumerate(run.waits[notify]):
            early_post = k + 1 < len(posts) and not run.before(wait, posts[k + 1])
            early_wait = k + 1 < len(waits) and not any(
                wait is ahead or run.before(wait, ahead) for ahead in waits[k + 1].ahead
            )
            if (early_post or early_wait) and notify not in exempt:
                yield "notify-reuse", "warning" if notify in counted else "error"


def accesses(node):
    for byte in node.reads:
        yield byte, "read"
    for byte in node.writes:
        yield byte, "reduce" if node.reduces else "write"


def _races(run, deterministic):
    for _, _, kinds in _unordered(run):
        yield (
            ("unordered-reduce", "error" if deterministic else "warning") if kinds == {"reduce"} else ("race", "error")
        )


def _in_flight(trace, spec, repeat, nodes, run):
    def faults(nodes, run):
        pairs = {frozenset((one.number, other.number)) for one, other, kinds in _unordered(run) if kinds != {"reduce"}}
        return pairs | {(number, owner, kind) for number, owner, kind, late in _outside(nodes, run, spec) if late}

    if not any(node.op.startswith("write") and node.task.link == "rdma" for node in nodes):
        return False
    queued = with_queues(unroll(trace, spec, repeat), run)
    return bool(faults(queued, Run(queued)) - faults(nodes, run))


def _unordered(run):
    users = defaultdict(list)
    for node in run.order:
        for byte, kind in accesses(node):
            users[byte].append((node, kind))
    for history in set(map(tuple, users.values())):
        for (first, first_kind), (second, second_kind) in combinations(history, 2):
            kinds = {first_kind, second_kind}
            if first is second or kinds == {"read"} or run.before(first, second):
                continue
            yield first, second, kinds


def _outside_call(nodes, run, spec):
    return {("outside-call", "error") for _ in _outside(nodes, run, spec)}


def _outside(nodes, run, spec):
    main = defaultdict(list)
    for node in nodes:
        if node.stream == 0:
            main[node.call, node.rank].append(node)
    for node in run.order:
        for owner, kind in {(byte[0], kind) for byte, kind in accesses(node) if byte[1] in CALLERS}:
            tasks = main[node.call, owner]
            if node in tasks or owner >= spec.ranks:
                continue
            ends = all(task in run.past for task in tasks)
            late = ends and not any(run.before(node, task) for task in tasks)
            if late or not any(run.before(task, node) for task in tasks):
                yield node.number, owner, kind, late


def _replay(spec, run, faults, repeat, deterministic):
    memory, codes = Memory(spec), set()
    for node in run.order:
        if node.moves:
            codes |= memory.move(node, spoilt=bool(faults[node] & {"self-overlap", "misaligned"}))
    if deterministic and memory.trees_differ(repeat):
        codes.add("reduce-order")
    return codes | memory.data_codes(repeat)
