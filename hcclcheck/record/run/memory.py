"""The addresses that the ranks' buffers are given. Nothing is mapped there, so large buffers cost nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.model.collectives import Collective
from hcclcheck.model.task import CCL, INPUT, OUTPUT

_OF_A_CALL = (INPUT, OUTPUT)
_LEAST_WINDOW = 1 << 36
# Linux puts nothing between these, and a signal tells which address was touched. The two TiB after them are for
# runtime/vector_memory.h, and for the pointers that runtime/sides.cc spoils.
_QUIET_START, _QUIET_END = 1 << 44, 0x4E << 40
# Past all memory. A signal for such an address does not name it.
_FAR_START, _FAR_END = 1 << 57, 1 << 62


class Location(NamedTuple):
    rank: int
    buffer: str
    offset: int  # may be negative
    call: int | None = None  # the one that is given this buffer; None for the ccl, which serves all


class Memory:
    """Each buffer starts in the middle of a window of its own, so that an address before it can be told.

    A rank has one ccl, and a new input and output for each call.
    """

    def __init__(self, calls: Sequence[Collective]) -> None:
        self.calls = calls
        ranks = calls[0].ranks
        buffers = (CCL, *_OF_A_CALL)
        largest = max(call.size(rank, buffer) for call in calls for rank in range(ranks) for buffer in buffers)
        self._window = max(_LEAST_WINDOW, 4 << largest.bit_length())
        self.reach = self._window // 2  # of the bytes from the start of a buffer on, those that count as its own
        self._windows_per_rank = 1 + len(calls) * len(_OF_A_CALL)
        size = self._window * ranks * self._windows_per_rank
        self.start = _QUIET_START if size <= _QUIET_END - _QUIET_START else _FAR_START
        self.end = self.start + size
        if self.end > _FAR_END:
            raise InputError("the buffers of all ranks do not fit into 64-bit addresses; give a smaller count")

    def address(self, rank: int, buffer: str, call: int = 0) -> int:
        window = rank * self._windows_per_rank
        if buffer != CCL:
            window += 1 + call * len(_OF_A_CALL) + _OF_A_CALL.index(buffer)
        return self.start + window * self._window + self._window // 2

    def argument(self, call: int, rank: int, buffer: str) -> int:
        """The address that the entry is given. In place, one buffer lies inside the other."""
        collective = self.calls[call]
        alias = collective.alias(rank) if collective.name != "broadcast" else None
        if alias is None or alias.buffer != buffer:
            return self.address(rank, buffer, call)
        return self.address(rank, OUTPUT if buffer == INPUT else INPUT, call) + alias.offset

    def size(self, call: int, rank: int, buffer: str) -> int:
        return self.calls[call].size(rank, buffer)

    def locate(self, address: int) -> Location | None:
        if not self.start <= address < self.end:
            return None
        window, offset = divmod(address - self.start, self._window)
        offset -= self._window // 2
        rank, window = divmod(window, self._windows_per_rank)
        if window == 0:
            return Location(rank, CCL, offset)
        call, buffer = divmod(window - 1, len(_OF_A_CALL))
        return Location(rank, _OF_A_CALL[buffer], offset, call)
