"""Pairs the cases of two sides, and compares each pair."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.cases.selection import Selected
from hcclcheck.compare.result import Comparison, Side
from hcclcheck.compare.traces import compare_traces


class _Cases:
    """What one side holds."""

    def __init__(self, side: str, found: Iterable[Selected | InputError]) -> None:
        items = list(found)
        self.side = side
        self.errors = [it for it in items if isinstance(it, InputError)]
        self.cases = [it for it in items if isinstance(it, Selected) and not it.case.is_rest]
        self.rests = [it for it in items if isinstance(it, Selected) and it.case.is_rest]


def compare_cases(
    in_a: Iterable[Selected | InputError], in_b: Iterable[Selected | InputError]
) -> Iterator[Comparison | InputError]:
    a, b = _Cases("A", in_a), _Cases("B", in_b)
    yield from a.errors + b.errors
    if any(side.errors and not side.cases for side in (a, b)):
        return
    for ours, theirs in _pairs(a, b):
        if ours and theirs:
            yield _compare(ours, theirs)
        elif ours:
            yield _alone(ours, a, b)
        elif theirs:
            yield _alone(theirs, b, a)
    for side in (a, b):
        for rest in side.rests:
            note = f"{side.side} breaks off, so it may have had more cases"
            yield Comparison(rest.name, "inconclusive", *_sides(rest, side), notes=(note,))


def _pairs(a: _Cases, b: _Cases) -> Iterator[tuple[Selected | None, Selected | None]]:
    """Cases that share a name, as in a folder, pair up in their order."""
    if len(a.cases) == len(b.cases) == 1 and not (a.errors or b.errors):
        yield a.cases[0], b.cases[0]
        return
    by_name: dict[str, deque[Selected]] = defaultdict(deque)
    for case in b.cases:
        by_name[case.name].append(case)
    for case in a.cases:
        yield case, by_name[case.name].popleft() if by_name[case.name] else None
    yield from ((None, case) for cases in by_name.values() for case in cases)


def _compare(ours: Selected, theirs: Selected) -> Comparison | InputError:
    try:
        with collector_paused():
            return compare_traces(ours.load(), theirs.load())
    except InputError as error:
        return error


def _alone(case: Selected, own: _Cases, other: _Cases) -> Comparison:
    if other.errors or other.rests:
        note = f"this case is not in the part of {other.side} that could be read"
        return Comparison(case.name, "inconclusive", *_sides(case, own), notes=(note,))
    return Comparison(case.name, "different", *_sides(case, own), notes=(f"only {own.side} has this case",))


def _sides(case: Selected, own: _Cases) -> tuple[Side | None, Side | None]:
    side = Side(case.name, case.case.file)
    return (side, None) if own.side == "A" else (None, side)
