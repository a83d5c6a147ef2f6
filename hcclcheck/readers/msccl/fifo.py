"""How steps become messages, which depends on the size of the call, and the size at which a file is judged."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from hcclcheck.base.limits import check_limit
from hcclcheck.base.phrases import byte_size
from hcclcheck.readers.msccl.loader import Instruction, Loaded
from hcclcheck.readers.msccl.program import MOST_CHUNKS_IN_STEP, Connection, Program, ThreadBlock

MAX_MESSAGE_ENDS = 2_000_000

_DEFAULT_MAX_BYTES = 128 << 20
_DEPTH = {"Simple": 2, "LL": 8, "LL128": 8}
_PAYLOAD = {"Simple": 2 << 20, "LL": 32 << 10, "LL128": 576_000}
_RCCL_PAYLOAD = {"Simple": 2 << 20, "LL": 16 << 10, "LL128": 50_176}
_ROOTED_SIMPLE_PAYLOAD = 512 << 10
_RCCL_STEP_TYPES = frozenset({"s", "r", "cpy", "re", "nop"})


class Pacing(NamedTuple):
    depth: int  # how many messages a FIFO holds
    chunks_in_message: int = MOST_CHUNKS_IN_STEP
    # Set if only large calls hang: which, in words. Only then does each message of a step take up room.
    hanging_calls: str = ""


def pacing(program: Program, loaded: Loaded, loop_chunks: int, call_bytes: int | None) -> Pacing:
    """One way to cut steps into messages that shows the faults of both the smallest call and the largest.

    Small calls have the least back-pressure, and so the most races. Large calls can hang. They also let a forwarding
    step pass on its first chunks before its last are sent, which loses some order.
    """
    whole = Pacing(_DEPTH[program.protocol])
    payload = (_RCCL_PAYLOAD if _rccl_runs(program) else _PAYLOAD)[program.protocol]
    usual = _PAYLOAD[program.protocol]
    if program.protocol == "Simple" and program.collective in ("reduce", "broadcast"):
        payload = usual = _ROOTED_SIMPLE_PAYLOAD
    largest = _largest_call(program) if call_bytes is None else call_bytes
    fewest = 1 if largest is None else max(1, payload // max(1, largest // loop_chunks))
    moving = [transfer for transfer in chain.from_iterable(loaded.values()) if transfer.incoming or transfer.outgoing]
    counts = [transfer.last.chunks for transfer in moving]
    most = max(counts, default=0)
    if most <= fewest or not _counts_agree(moving):
        return whole
    check_limit("sends and receives", sum(-(-chunks // fewest) for chunks in counts), MAX_MESSAGE_ENDS)
    if _finishes(loaded, whole.depth, fewest):
        pipelined = any(
            transfer.incoming and transfer.outgoing and transfer.last.chunks > fewest for transfer in moving
        )
        return whole._replace(chunks_in_message=fewest) if pipelined else whole
    if not _finishes(loaded, whole.depth, most):
        return whole
    safe = bisect_left(range(most), True, lo=fewest + 1, key=lambda chunks: _finishes(loaded, whole.depth, chunks))
    where = " on RCCL" if payload != usual else ""
    return Pacing(whole.depth, safe - 1, f"calls above {byte_size(payload // safe * loop_chunks)}{where}")


def messages(instruction: Instruction, chunks_in_message: int) -> list[tuple[int, int]]:
    """(first chunk, chunks) of each message of a step, counted from the step's own start."""
    total = instruction.last.chunks
    return [(first, min(chunks_in_message, total - first)) for first in range(0, total, chunks_in_message)]


def _rccl_runs(program: Program) -> bool:
    return None not in (program.out_of_place, program.min_bytes, program.max_bytes) and all(
        step.type in _RCCL_STEP_TYPES for block in program.blocks.values() for step in block.steps
    )


def _largest_call(program: Program) -> int | None:
    if program.max_bytes == 0:
        return None
    limit = program.max_bytes or _DEFAULT_MAX_BYTES
    # Only MSCCL loads a file without `outofplace`, and its range leaves out the upper end.
    return limit - 1 if program.out_of_place is None else limit


def _counts_agree(moving: list[Instruction]) -> bool:
    sent: dict[Connection, list[int]] = {}
    received: dict[Connection, list[int]] = {}
    for instruction in moving:
        for counts, connection in ((sent, instruction.outgoing), (received, instruction.incoming)):
            if connection:
                counts.setdefault(connection, []).append(instruction.last.chunks)
    return all(
        one == other
        for connection, counts in sent.items()
        for one, other in zip(counts, received.get(connection, ()), strict=False)
    )


def _finishes(loaded: Loaded, depth: int, chunks_in_message: int) -> bool:
    """Whether every tb reaches its end. Nothing that one tb does can block another, so one schedule tells."""
    queued: Counter[Connection] = Counter()
    done: set[Instruction] = set()
    sleepers: dict[object, list[Iterator[object]]] = {}

    def run(block: ThreadBlock) -> Iterator[object]:
        """Yields what the tb has to wait for."""
        for instruction in loaded[block]:
            for releaser in instruction.releasers:
                while releaser not in done:
                    yield releaser
            incoming, outgoing = instruction.incoming, instruction.outgoing
            for _ in messages(instruction, chunks_in_message) if incoming or outgoing else ():
                while incoming and not queued[incoming]:
                    yield incoming
                while outgoing and queued[outgoing] >= depth:
                    yield outgoing
                for connection, change in ((incoming, -1), (outgoing, 1)):
                    if connection:
                        queued[connection] += change
                        ready.extend(sleepers.pop(connection, ()))
            done.add(instruction)
            ready.extend(sleepers.pop(instruction, ()))

    ready = deque(map(run, loaded))
    while ready:
        runner = ready.popleft()
        for awaited in runner:
            sleepers.setdefault(awaited, []).append(runner)
            break
    return not sleepers
