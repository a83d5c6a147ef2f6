"""Moves that a correct trace could do without."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from hcclcheck.analysis.blocks import Blocks
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.replay import Replay
from hcclcheck.model.result import Witness
from hcclcheck.model.wording import byte_size


@dataclass(frozen=True)
class Waste:
    """One place. Those with the same `kind` and `likeness` are told together."""

    kind: str  # unused-move, duplicate-transfer or needless-handshake
    message: str
    tasks: tuple[Witness, ...]
    size: int
    likeness: Hashable


def unused_moves(execution: Execution) -> Iterator[Waste]:
    """Going backwards, a byte is live if the result needs it or a later live move reads it."""
    graph, layout = execution.graph, execution.layout
    ranges = list(layout.required_ranges())  # first, since it may add spaces
    live = [Blocks(False, merge=True) for _ in layout.spaces]
    for _, _, required, space, start in ranges:
        live[space].set(start, start + required.size, True)
    found = []
    for task, src, src_start, _, dst, start, end, reduces in reversed(execution.timeline):
        used = [(first, last) for first, last, alive in live[dst].get(start, end) if alive]
        if not reduces:
            live[dst].set(start, end, False)
        for first, last in used:
            live[src].set(first - start + src_start, last - start + src_start, True)
        if unused := end - start - sum(last - first for first, last in used):
            found.append((task, unused, bool(used)))
    for task, unused, partly in sorted(found):
        what = f"{byte_size(unused)} of what this move writes" if partly else "what this move writes"
        witness = (graph.witness(task),)
        yield Waste("unused-move", f"{what} is never used", witness, unused, (partly, _role(execution, task)))


def duplicate_transfers(execution: Execution) -> Iterator[Waste]:
    graph, spaces, replay = execution.graph, execution.layout.spaces, Replay(execution)
    # For each link and set of sources: by input offset, the first task to carry those bytes over it.
    carried: dict[Hashable, Blocks[int | None]] = {}
    for move in execution.timeline:
        task, src, src_start, src_end, dst = move[:5]
        link = spaces[src].rank, spaces[dst].rank
        size, earlier = 0, task
        for start, end, held in replay.memory[src].get(src_start, src_end) if link[0] != link[1] else ():
            if held is None:
                continue
            key = link, held[1], held[2]
            firsts = carried.get(key) or carried.setdefault(key, Blocks(None, merge=False))
            for low, high, first in firsts.get(start + held[0], end + held[0]):
                if first is None:
                    firsts.set(low, high, task)
                else:
                    size, earlier = size + high - low, first
        replay.run((move,))
        if size:
            sender, receiver = map(graph.wording.one_rank, link)
            message = f"{byte_size(size)} go from {sender} to {receiver} a second time"
            tasks = graph.witness(task, "again"), graph.witness(earlier, "first")
            yield Waste("duplicate-transfer", message, tasks, size, _role(execution, task))


def grouped(found: Iterable[Waste]) -> list[list[Waste]]:
    groups: dict[Hashable, list[Waste]] = {}
    for waste in found:
        groups.setdefault((waste.kind, waste.likeness), []).append(waste)
    return list(groups.values())


def _role(execution: Execution, number: int) -> Hashable:
    task = execution.graph.tasks[number]
    return task.op, task.src.buffer, task.dst.buffer, execution.graph.site(number)
