"""Simulated devices that carry out a trace's moves on real bytes."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from hcclcheck.analysis.blocks import Blocks
from hcclcheck.analysis.execution import Execution
from hcclcheck.model.errors import InputError
from hcclcheck.model.task import INPUT, OUTPUT
from hcclcheck.model.trace import Trace
from hcclcheck.numeric.arithmetic import Bytes, Values, decode, encode, sample
from hcclcheck.numeric.memory import Memory, Pattern
from hcclcheck.numeric.schedules import random_order


class Hang(InputError):
    """A schedule in which the trace does not finish."""


def fresh_memory(execution: Execution, period: int, inputs: Callable[[int, int], Bytes], stale: Bytes) -> Memory:
    """`inputs` gives one period of the input of (call, rank). All other bytes start as some rotation of `stale`."""

    def initial(space: int) -> Blocks[Pattern]:
        blocks = Blocks((stale, 16 * space), merge=False)
        rank, _, call = execution.layout.spaces[space]
        if defined := execution.layout.input_region(space):
            blocks.set(*defined, (inputs(call or 0, rank), -defined[0]))
        return blocks

    return Memory(period, initial)


def carry_out(execution: Execution, tasks: Iterable[int], memory: Memory) -> None:
    graph, moves = execution.graph, execution.moves.by_task
    params = graph.traces[0].params
    for move in filter(None, map(moves.get, tasks)):
        number, src, src_start, src_end, dst, start, end, reduces = move
        size, task = min(src_end - src_start, end - start), graph.tasks[number]
        if reduces:
            dtype, operator = task.dtype or params.dtype or "uint8", task.reduce or params.reduce or "sum"
            memory.reduce((src, src_start), (dst, start), size, dtype, operator)
        elif size:
            memory.move((src, src_start), (dst, start), size)


def run_collective(trace: Trace, inputs: Sequence[Values], seed: int) -> list[Values]:
    """One call on whole arrays, one for each rank, in the schedule of that seed. Returns what each rank gets."""
    execution, dtype = Execution(trace), trace.params.dtype or "uint8"
    order = random_order(execution, seed)
    if order.stuck:
        raise Hang(f"{trace.name} hangs at {execution.graph.witness(order.stuck[0]).place}")
    result = INPUT if trace.params.collective == "broadcast" else OUTPUT
    regions = [execution.layout.region(0, rank, result) for rank in range(trace.ranks)]
    given = [encode(values.ravel(), dtype) for values in inputs]
    sizes = [*map(len, given), *(size for _, _, size in regions)]
    sizes += (move[6] - move[5] for move in execution.moves.by_task.values())
    # Longer than any range, so nothing repeats.
    period = 16 * (max(sizes) // 16 + 1)
    stale = sample(np.random.default_rng(seed), period, dtype, "sum", 1)
    memory = fresh_memory(execution, period, lambda _, rank: given[rank], stale)
    carry_out(execution, order.tasks, memory)
    return [
        decode(memory.read(space, base, size) if size else stale[:0], dtype).copy() for space, base, size in regions
    ]
