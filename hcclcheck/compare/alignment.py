"""Lines up two sequences in linear time. `difflib` is quadratic on the long, repeating streams of a loop."""

from collections.abc import Callable, Hashable, Iterator, Sequence

# Two items are alike if their keys give the same value.
Key = Callable[[int], Hashable]


def align(a: range, b: range, keys_a: Sequence[Key], keys_b: Sequence[Key]) -> Iterator[tuple[int, int]]:
    """Pairs of alike items, in order. What the first keys leave between their pairs is lined up by the next keys."""
    if not (a and b and keys_a):
        return
    looser = keys_a[1:], keys_b[1:]
    next_a = next_b = 0
    for at_a, at_b in _equal_items(list(map(keys_a[0], a)), list(map(keys_b[0], b))):
        if at_a > next_a and at_b > next_b:
            yield from align(a[next_a:at_a], b[next_b:at_b], *looser)
        yield a[at_a], b[at_b]
        next_a, next_b = at_a + 1, at_b + 1
    yield from align(a[next_a:], b[next_b:], *looser)


def _equal_items(a: Sequence[Hashable], b: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    shorter = min(len(a), len(b))
    head = next((at for at in range(shorter) if a[at] != b[at]), shorter)
    tail = next((at for at in range(shorter - head) if a[-1 - at] != b[-1 - at]), shorter - head)
    rest_a, rest_b = range(len(a) - tail), range(len(b) - tail)
    while pair := _nearest_equal(a, b, rest_a, rest_b):
        yield pair
        rest_a, rest_b = range(pair[0] + 1, rest_a.stop), range(pair[1] + 1, rest_b.stop)
    yield from zip(range(rest_a.stop, len(a)), range(rest_b.stop, len(b)), strict=True)


def _nearest_equal(
    a: Sequence[Hashable], b: Sequence[Hashable], rest_a: range, rest_b: range
) -> tuple[int, int] | None:
    seen_a: dict[Hashable, int] = {}
    seen_b: dict[Hashable, int] = {}
    for step in range(max(len(rest_a), len(rest_b))):
        at_a, at_b = rest_a.start + step, rest_b.start + step
        if at_a in rest_a:
            seen_a.setdefault(a[at_a], at_a)
            if a[at_a] in seen_b:
                return at_a, seen_b[a[at_a]]
        if at_b in rest_b:
            seen_b.setdefault(b[at_b], at_b)
            if b[at_b] in seen_a:
                return seen_a[b[at_b]], at_b
    return None
