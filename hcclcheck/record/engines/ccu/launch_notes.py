"""Notes on one rank's launches, for a reader who has to find a wrong value: it often comes from the host."""

from collections.abc import Collection, Iterator

from hcclcheck.model.stack import Stack
from hcclcheck.record.engines.ccu.records import Do, Else, End, Group, If, Launch, LoopBody, Transfer, While
from hcclcheck.record.engines.ccu.tokens import token_of
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.run.records import RankRun, Record

_MOST_SKIPPING = 3
_LARGEST_IN_DECIMAL = 1 << 32


def launch_note(run: RankRun, memory: Memory) -> str | None:
    """A note with the line and the arguments of the rank's first launch, or None if its first call has none."""
    launches = [record for call, record in run.with_calls() if isinstance(record, Launch) and not call]
    if not launches:
        return None
    first = launches[0]
    values = (f"[{index}] {_worded(word, run.rank, memory)}" for index, word in enumerate(first.arguments))
    which = f"the first of {len(launches)} kernels" if launches[1:] else "its kernel"
    return (
        f"rank {run.rank} launches {which} at {_place(first.source)}, with the arguments {', '.join(values) or 'none'}"
    )


def skipping_note(run: RankRun, issued: Collection[Stack]) -> str | None:
    """A note on the CCU_IFs that skip their transfers, or None. `issued` has the stacks of the rank's tasks."""
    places = list(dict.fromkeys(_place(test.source) for test in _skipping_tests(run, issued)))[:_MOST_SKIPPING]
    if not places:
        return None
    return f"on rank {run.rank}, the CCU_IF at {' and at '.join(places)} is false, which skips its transfers"


def _skipping_tests(run: RankRun, issued: Collection[Stack]) -> Iterator[If]:
    """The CCU_IFs that directly hold transfers, of which none became a task."""
    blocks: list[tuple[Record, list[Record]]] = []
    for record in run.records:
        if isinstance(record, If | Else | Do | LoopBody) or (isinstance(record, While) and not record.ends_do):
            blocks.append((record, []))
        elif isinstance(record, Transfer | Group) and blocks:
            blocks[-1][1].append(record)
        elif isinstance(record, End) and blocks:
            opening, held = blocks.pop()
            # The tasks of a loop group have the stacks of its bodies, which may be recorded elsewhere.
            is_plain = held and all(isinstance(step, Transfer) for step in held)
            if isinstance(opening, If) and is_plain and not any(step.source in issued for step in held):
                yield opening


def _worded(word: int, rank: int, memory: Memory) -> str:
    if word == token_of(rank):
        return "token"
    if location := memory.locate(word):
        return f"{location.buffer}{location.offset:+#x}"
    return str(word) if word < _LARGEST_IN_DECIMAL else f"{word:#x}"


def _place(stack: Stack) -> str:
    return "".join(f"{frame.file}:{frame.line}" for frame in stack[:1]) or "an unknown line"
