"""Pairs the cases of two sides, and compares each pair."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.cases.selection import Selected
from hcclcheck.compare.result import Comparison, Outcome, Side
from hcclcheck.compare.traces import compare_traces


class _Cases:
    """What one side holds."""

    def __init__(self, side: str, selected: Iterable[Selected | InputError]) -> None:
        items = list(selected)
        self.side = side
        self.errors = [item for item in items if isinstance(item, InputError)]
        self.cases = [item for item in items if isinstance(item, Selected) and not item.case.is_rest]
        self.rests = [item for item in items if isinstance(item, Selected) and item.case.is_rest]

    def unpaired(self, case: Selected, status: Outcome, note: str) -> Comparison:
        """The outcome for a case that only this side has."""
        side = Side(case.name, case.case.file)
        a, b = (side, None) if self.side == "A" else (None, side)
        return Comparison(case.name, status, a, b, notes=(note,))


def compare_cases(
    in_a: Iterable[Selected | InputError], in_b: Iterable[Selected | InputError]
) -> Iterator[Comparison | InputError]:
    a, b = _Cases("A", in_a), _Cases("B", in_b)
    yield from a.errors + b.errors
    if any(side.errors and not side.cases for side in (a, b)):
        return
    if len(a.cases) == len(b.cases) == 1 and not (a.errors or b.errors):
        yield _compare(a.cases[0], b.cases[0])
    else:
        yield from _compare_by_name(a, b)
    for cases in (a, b):
        for rest in cases.rests:
            yield cases.unpaired(rest, "inconclusive", f"{cases.side} breaks off, so it may have had more cases")


def _compare_by_name(a: _Cases, b: _Cases) -> Iterator[Comparison | InputError]:
    """Cases that share a name, as in a folder, pair up in their order."""
    by_name: dict[str, deque[Selected]] = defaultdict(deque)
    for case in b.cases:
        by_name[case.name].append(case)
    for case in a.cases:
        twins = by_name[case.name]
        yield _compare(case, twins.popleft()) if twins else _alone(case, a, b)
    yield from (_alone(case, b, a) for left_over in by_name.values() for case in left_over)


def _compare(ours: Selected, theirs: Selected) -> Comparison | InputError:
    try:
        with collector_paused():
            return compare_traces(ours.load(), theirs.load())
    except InputError as error:
        return error


def _alone(case: Selected, holder: _Cases, other: _Cases) -> Comparison:
    if other.errors or other.rests:
        return holder.unpaired(case, "inconclusive", f"this case is not in the part of {other.side} that could be read")
    return holder.unpaired(case, "different", f"only {holder.side} has this case")
