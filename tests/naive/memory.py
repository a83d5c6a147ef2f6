"""One entry for each byte: None if undefined, SPOILT, a (rank, input offset), or ("+", value, value)."""

from collections import Counter, defaultdict

SPOILT = "spoilt"  # by a fault that has its own code
ORDER_SENSITIVE = ("sum", "prod")


def is_sum(value):
    return value[0] == "+"


def leaves(value):
    return sorted(leaves(value[1]) + leaves(value[2])) if is_sum(value) else [value]


class Memory:
    def __init__(self, spec, cells=()):
        self.spec = spec
        self.cells = dict(cells)  # byte: (the call that wrote it, value)

    def get(self, byte, call):
        if byte is None:
            return SPOILT
        if byte not in self.cells:
            return self.spec.initial(*byte[:3])
        writer, value = self.cells[byte]
        return value if writer == call else None

    def move(self, node, spoilt=False):
        """Carries out a move, and returns the codes that it gives."""
        codes = set()
        values = [self.get(byte, node.call) for byte in node.reads]
        olds = [self.get(byte, node.call) for byte in node.writes]
        if node.reduces and len(values) == len(olds):
            if None in values + olds:
                codes.add("reduce-undefined")
            if not spoilt and not (self._whole_elements(values) and self._whole_elements(olds)):
                codes.add("misaligned")
            spoilt |= "misaligned" in codes
            values = [
                SPOILT if {old, new} & {None, SPOILT} else ("+", *sorted((old, new), key=repr))
                for old, new in zip(olds, values, strict=True)
            ]
        for index, byte in enumerate(node.writes):
            if byte is not None:
                self.cells[byte] = node.call, SPOILT if spoilt else values[index]
        return codes

    def _whole_elements(self, values):
        """Whether each element's bytes are, in order, those of the same input elements."""
        size = self.spec.element
        for start in range(0, len(values), size):
            origins = {
                tuple((rank, offset - index) for rank, offset in leaves(value))
                for index, value in enumerate(values[start : start + size])
                if value not in (None, SPOILT)
            }
            if len(origins) > 1 or any(offset % size for origin in origins for _, offset in origin):
                return False
        return True

    def results(self, calls):
        """(call, rank, required sources, value) for every required byte."""
        for call in range(calls):
            for (rank, buffer, offset), sources in self.spec.required.items():
                owner = call if buffer in ("input", "output") else None
                yield call, rank, sources, self.get((*self.spec.locate(rank, buffer, offset), owner), call)

    def data_codes(self, calls):
        return {code for *_, sources, value in self.results(calls) if (code := _data_code(sources, value))}

    def trees_differ(self, calls):
        params = self.spec.params
        if "int" in (params.dtype or "int") or (params.reduce or "sum") not in ORDER_SENSITIVE:
            return False
        trees = defaultdict(set)
        for call, rank, sources, value in self.results(calls):
            if value not in (None, SPOILT) and leaves(value) == sources:
                trees[call, tuple(sources)].add((rank, value))
        return any(a[0] != b[0] and a[1] != b[1] for found in trees.values() for a in found for b in found)


def _data_code(sources, value):
    if value is None:
        return "missing-data"
    if value == SPOILT or leaves(value) == sources:
        return None
    if len(sources) == 1:
        return "wrong-source"
    due, found = Counter(rank for rank, _ in sources), Counter(rank for rank, _ in leaves(value))
    if due - found:
        return "reduce-missing-rank"
    if any(found[rank] > max(due[rank], 1) for rank in found):
        return "reduce-duplicate"
    return "wrong-source" if found - due else "reduce-offset"
