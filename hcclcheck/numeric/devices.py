"""Simulated devices that carry out a trace's moves on real bytes."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from hcclcheck.base.errors import InputError
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Blocks, Facts, analyse
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.trace import Trace
from hcclcheck.numeric.arithmetic import Bytes, Values, decode, encode, sample
from hcclcheck.numeric.memory import Memory, Pattern
from hcclcheck.numeric.schedules import random_order


class Hang(InputError):
    """A schedule in which the trace does not finish."""


def fresh_memory(facts: Facts, period: int, inputs: Callable[[int, int], Bytes], stale: Bytes) -> Memory:
    """The memory at the start. `inputs` gives a period of (call, rank); other bytes are a rotation of `stale`."""

    def initial(space: int) -> Blocks[Pattern]:
        owner = facts.layout.spaces[space]
        blocks = Blocks((np.zeros_like(stale) if owner.holds_zeros else stale, 16 * space), merge=False)
        if region := facts.layout.input_region(space):
            blocks.set(region.base, region.end, (inputs(owner.call or 0, owner.rank), -region.base))
        return blocks

    return Memory(period, initial)


def carry_out(facts: Facts, tasks: Iterable[int], memory: Memory) -> None:
    graph, moves = facts.graph, facts.moves
    params = graph.calls[0].params
    for move in filter(None, map(moves.get, tasks)):
        src, dst = (move.src, move.src_start), (move.dst, move.start)
        size, task = min(move.src_size, move.size), graph.tasks[move.task]
        if move.reduces:
            dtype, operator = task.dtype or params.dtype or "uint8", task.reduce or params.reduce or "sum"
            memory.reduce(src, dst, size, dtype, operator)
        elif size:
            memory.move(src, dst, size)


def run_collective(trace: Trace, inputs: Sequence[Values], seed: int) -> list[Values]:
    """One call on whole arrays, one for each rank, in the schedule of that seed. Returns what each rank gets."""
    facts, dtype = analyse(trace), trace.params.dtype or "uint8"
    order = random_order(facts, seed)
    if order.stuck:
        raise Hang(f"{trace.name} hangs at {Names(facts).witness(order.stuck[0]).place}")
    result = INPUT if trace.params.collective == "broadcast" else OUTPUT
    regions = [facts.layout.region(0, rank, result) for rank in range(trace.ranks)]
    given = [encode(values.ravel(), dtype) for values in inputs]
    sizes = [*map(len, given), *(region.size for region in regions)]
    sizes += (move.size for move in facts.moves.values())
    # Longer than any range, so nothing repeats.
    period = 16 * (max(sizes) // 16 + 1)
    stale = sample(np.random.default_rng(seed), period, dtype, "sum", 1)
    memory = fresh_memory(facts, period, lambda _, rank: given[rank], stale)
    carry_out(facts, order.tasks, memory)
    results = (memory.read(region.space, region.base, region.size) if region.size else stale[:0] for region in regions)
    return [decode(data, dtype).copy() for data in results]
