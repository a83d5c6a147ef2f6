"""What a schedule leaves in the buffers, against the result on one device and against other copies of it."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from hcclcheck.engine import Facts
from hcclcheck.model.collectives import ranks_in
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.numeric import arithmetic
from hcclcheck.numeric.arithmetic import Bytes, Values
from hcclcheck.numeric.memory import Address, Memory, bytes_of, stretches


class Deviation(NamedTuple):
    """One element. `error` is relative to the expected value."""

    error: float
    wrong: bool
    call: int
    rank: int
    buffer: str
    offset: int
    expected: str
    actual: str


class _Target(NamedTuple):
    call: int
    rank: int
    buffer: str
    offset: int
    size: int
    sources: tuple[tuple[int, int], ...]
    address: Address

    @property
    def terms(self) -> int:
        """How many values are reduced into each element."""
        return sum(mask.bit_count() for mask, _ in self.sources)


class Reference:
    """`inputs` gives one period of the input of (call, rank)."""

    def __init__(self, facts: Facts, period: int, inputs: Callable[[int, int], Bytes]) -> None:
        params, layout = facts.calls[0].params, facts.layout
        self._dtype, self._operator = params.dtype or "uint8", params.reduce or "sum"
        self._period, self._inputs = period, inputs
        self._targets = [
            _Target(call, rank, required.buffer, required.offset, required.size, required.sources, (space, start))
            for call, rank, required, space, start in layout.required_ranges()
        ]
        self._expected: dict[Hashable, Values] = {}
        terms = max((target.terms for target in self._targets), default=1)
        self.tolerance = arithmetic.tolerance(self._dtype, self._operator, terms)

    def worst(self, memory: Memory) -> Deviation | None:
        """The element with the largest error, a wrong one if there is any. None if all are exact."""
        return max(self._deviations(memory), key=lambda deviation: (deviation.wrong, deviation.error), default=None)

    def ranks_agree(self, memory: Memory) -> bool | None:
        """Whether ranks that are to hold the same values hold the same bits. None if no two are."""
        firsts: dict[Hashable, _Target] = {}
        copies = []
        for target in self._targets:
            first = firsts.setdefault((target.call, target.sources, target.size), target)
            if first.rank != target.rank:
                copies.append((first.address, target.address, target.size))
        return all(self._equal((memory, one), (memory, other), size) for one, other, size in copies) if copies else None

    def same_results(self, one: Memory, other: Memory) -> bool:
        return all(self._equal((one, target.address), (other, target.address), target.size) for target in self._targets)

    def _equal(self, one: tuple[Memory, Address], other: tuple[Memory, Address], size: int) -> bool:
        for first, last in stretches([one, other], size, 1):
            sides = [
                memory.read(space, at + first, min(last - first, self._period)) for memory, (space, at) in (one, other)
            ]
            if sides[0].tobytes() != sides[1].tobytes():
                return False
        return True

    def _deviations(self, memory: Memory) -> Iterator[Deviation]:
        # Many ranks hold one array, which need be looked at only once.
        seen: set[Hashable] = set()
        for target in self._targets:
            # A custom result need not be whole elements.
            lengths = target.size, *(offset for _, offset in target.sources)
            dtype = "uint8" if any(length % DTYPE_SIZES[self._dtype] for length in lengths) else self._dtype
            space, start = target.address
            for first, last in stretches([(memory, target.address)], target.size, DTYPE_SIZES[dtype]):
                size = min(last - first, self._period)
                pieces = memory[space].get(start + first, start + first + size)
                arrays = ((id(data), shift + start) for _, _, (data, shift) in pieces)
                key = target.call, target.sources, first, size, *arrays
                if len(pieces) > 1 or key not in seen:
                    seen.add(key)
                    yield from self._compare(target, first, memory.read(space, start + first, size), dtype)

    def _compare(self, target: _Target, first: int, data: Bytes, dtype: str) -> Iterator[Deviation]:
        unit, terms = DTYPE_SIZES[dtype], target.terms
        if terms == 1:
            ((mask, offset),) = target.sources
            plain = bytes_of((self._inputs(target.call, mask.bit_length() - 1), offset), first, len(data))
            if plain.tobytes() == data.tobytes():
                return
            expected = arithmetic.decode(plain, dtype)
        else:
            places = np.arange(len(data) // unit) + first % self._period // unit
            expected = self._reduction(target, dtype).take(places, mode="wrap")
        actual, limit = arithmetic.decode(data, dtype), arithmetic.tolerance(dtype, self._operator, terms)
        with np.errstate(all="ignore"):
            due = arithmetic.widened(expected)
            errors = np.abs(arithmetic.widened(actual) - due) / np.where(due == 0, 1, np.abs(due))
            errors = np.where(np.isnan(errors), np.inf, errors)
        wrong = errors > limit
        if not limit:  # a float cannot tell large integers apart
            wrong = (arithmetic.encode(expected, dtype) != data).reshape(-1, unit).any(axis=1)
        at = int(np.where(wrong, errors + 1, 0).argmax() if wrong.any() else errors.argmax())
        if wrong[at] or errors[at]:
            place = target.call, target.rank, target.buffer, target.offset + first + at * unit
            yield Deviation(float(errors[at]), bool(wrong[at]), *place, _shown(expected[at]), _shown(actual[at]))

    def _reduction(self, target: _Target, dtype: str) -> Values:
        key = target.call, target.sources, dtype
        if key not in self._expected:
            terms = [
                bytes_of((self._inputs(target.call, rank), offset), 0, self._period)
                for mask, offset in target.sources
                for rank in ranks_in(mask)
            ]
            self._expected[key] = arithmetic.on_one_device(terms, dtype, self._operator)
        return self._expected[key]


def _shown(value: object) -> str:
    return str(value) if isinstance(value, int | np.integer) else f"{float(value):.9g}"  # type: ignore[arg-type]
