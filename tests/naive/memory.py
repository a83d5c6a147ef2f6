"""One entry for each byte: None if undefined, SPOILT, ZERO, a (rank, input offset), or ("+", value, value)."""

from collections import Counter, defaultdict
from itertools import zip_longest

SPOILT = "spoilt"  # by a fault that has its own code
ZERO = "zero"
ORDER_SENSITIVE = ("sum", "prod")


def is_sum(value):
    return value[0] == "+"


def leaves(value):
    return sorted(leaves(value[1]) + leaves(value[2])) if is_sum(value) else [value]


def _added(one, other):
    return other if one == ZERO else one if other == ZERO else ("+", *sorted((one, other), key=repr))


class Memory:
    def __init__(self, spec, cells=()):
        self.spec = spec
        self.cells = dict(cells)  # byte: (the call that wrote it, value)

    def get(self, byte, call):
        if byte not in self.cells:
            return self.spec.initial(*byte[:3])
        writer, value = self.cells[byte]
        return value if writer == call else None

    def move(self, node, spoilt=False):
        """Carries out a move, and returns the codes that it gives. What a source too short leaves out is spoilt."""
        olds, values = [], []
        for src, dst in () if spoilt else zip(node.reads, node.writes, strict=False):
            stray = src in node.stray_reads or dst in node.stray_writes
            olds.append(SPOILT if stray else self.get(dst, node.call))
            values.append(SPOILT if stray else self.get(src, node.call))
        if node.op == "zero":
            values = [SPOILT if byte in node.stray_writes else ZERO for byte in node.writes]
        codes = set()
        if node.reduces:
            if (node.task.reduce or self.spec.params.reduce or "sum") != "sum":
                olds, values = ([None if it == ZERO else it for it in side] for side in (olds, values))
            codes, values = self._reduce(olds, values)
        for byte, value in zip_longest(node.writes, values, fillvalue=SPOILT):
            self.cells[byte] = node.call, value
        return codes

    def _reduce(self, olds, values):
        codes, size, sums = {"reduce-undefined"} if None in olds + values else set(), self.spec.element, []
        for at in range(0, len(values), size):
            sides = olds[at : at + size], values[at : at + size]
            whole = all(map(self._is_one_element, sides))
            if not whole:
                codes.add("misaligned")
            for pair in zip(*sides, strict=True):
                sums.append(_added(*pair) if whole and not {None, SPOILT} & {*pair} else SPOILT)
        return codes, sums

    def _is_one_element(self, values):
        """Whether the data in these bytes starts at an element's start, and goes on with that element."""
        expected = None
        for index, value in enumerate(values):
            if value in (None, SPOILT):
                continue
            origin = ZERO if value == ZERO else [(rank, offset - index) for rank, offset in leaves(value)]
            late = index and values[index - 1] in (None, SPOILT)
            if (
                late
                or origin != (expected or origin)
                or (value != ZERO and any(offset % self.spec.element for _, offset in origin))
            ):
                return False
            expected = origin
        return True

    def results(self, calls):
        """(call, rank, required sources, value) for every required byte."""
        for call in range(calls):
            for (rank, buffer, offset), sources in self.spec.required.items():
                owner = call if buffer in ("input", "output") else None
                yield call, rank, sources, self.get((*self.spec.locate(rank, buffer, offset), owner), call)

    def data_codes(self, calls):
        reduces = "reduce" in (self.spec.name or "")
        return {_data_code(sources, value, reduces) for *_, sources, value in self.results(calls)} - {None}

    def trees_differ(self, calls):
        params = self.spec.params
        if "int" in (params.dtype or "int") or (params.reduce or "sum") not in ORDER_SENSITIVE:
            return False
        trees = defaultdict(set)
        for call, rank, sources, value in self.results(calls):
            if value not in (None, SPOILT, ZERO) and len(sources) > 1:
                trees[call, tuple(leaves(value))].add((rank, value))
        return any(a[0] != b[0] and a[1] != b[1] for found in trees.values() for a in found for b in found)


def _data_code(sources, value, reduces):
    if value in (None, ZERO):
        return "missing-data"
    if value == SPOILT or leaves(value) == sources:
        return None
    if len(sources) == 1 and not reduces:
        return "wrong-source"
    due, found = Counter(rank for rank, _ in sources), Counter(rank for rank, _ in leaves(value))
    if due - found:
        return "reduce-missing-rank"
    if any(found[rank] > max(due[rank], 1) for rank in found):
        return "reduce-duplicate"
    return "wrong-source" if found - due else "reduce-offset"
