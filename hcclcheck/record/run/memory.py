"""The addresses that the ranks' buffers are given. Nothing is mapped there, so large buffers cost nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.model.collectives import Collective
from hcclcheck.model.task import CCL, INPUT, OUTPUT

_BUFFERS = (INPUT, OUTPUT, CCL)
_LEAST_WINDOW = 1 << 36
# Linux puts nothing between these, and a signal tells which address was touched.
_QUIET_START, _QUIET_END = 1 << 44, 5 << 44
# Past all memory. A signal for such an address does not name it.
_FAR_START, _FAR_END = 1 << 57, 1 << 62


class Location(NamedTuple):
    rank: int
    buffer: str
    offset: int  # may be negative


class Memory:
    """Each buffer starts in the middle of a window of its own, so that an address before it can be told."""

    def __init__(self, calls: Sequence[Collective]) -> None:
        self._calls = calls
        ranks = calls[0].ranks
        largest = max(call.size(rank, buffer) for call in calls for rank in range(ranks) for buffer in _BUFFERS)
        self._window = max(_LEAST_WINDOW, 4 << largest.bit_length())
        size = self._window * ranks * len(_BUFFERS)
        self.start = _QUIET_START if size <= _QUIET_END - _QUIET_START else _FAR_START
        self.end = self.start + size
        if self.end > _FAR_END:
            raise InputError("the buffers of all ranks do not fit into 64-bit addresses; give a smaller count")

    def address(self, rank: int, buffer: str) -> int:
        return self.start + (rank * len(_BUFFERS) + _BUFFERS.index(buffer)) * self._window + self._window // 2

    def argument(self, call: Collective, rank: int, buffer: str) -> int:
        """In place, one buffer lies inside the other."""
        alias = call.alias(rank) if call.name != "broadcast" else None
        if alias is None or alias.buffer != buffer:
            return self.address(rank, buffer)
        return self.address(rank, OUTPUT if buffer == INPUT else INPUT) + alias.offset

    def size(self, call: int, rank: int, buffer: str) -> int:
        return self._calls[call].size(rank, buffer)

    def locate(self, address: int) -> Location | None:
        if not self.start <= address < self.end:
            return None
        window, offset = divmod(address - self.start, self._window)
        rank, buffer = divmod(window, len(_BUFFERS))
        return Location(rank, _BUFFERS[buffer], offset - self._window // 2)
