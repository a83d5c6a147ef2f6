"""Where the chunks of a program lie, in bytes."""

from collections import Counter
from dataclasses import replace

from hcclcheck.model.collectives import Collective
from hcclcheck.model.params import Params
from hcclcheck.model.task import INPUT, OUTPUT, Slice
from hcclcheck.readers.msccl.call import Call
from hcclcheck.readers.msccl.program import Address, Program

SCRATCH = "scratch"
FIFO = "fifo"
PARTIAL_SUM = "partial_sum"
BUFFERS = {"i": INPUT, "o": OUTPUT, "s": SCRATCH}


class Memory:
    def __init__(self, program: Program, call: Call) -> None:
        self._call = call
        self._collective = Collective(call.params, program.ranks)
        self._allocated: Counter[tuple[int, str]] = Counter()
        # A trace's buffer has one size on all ranks, so a gpu that overruns a smaller scratch gets a buffer of its own.
        largest = max(gpu.scratch_chunks for gpu in program.gpus.values())
        self._scratch_chunks = {SCRATCH: largest}
        self._own_scratch: dict[int, str] = {}
        for block in program.blocks.values():
            size = program.gpus[block.gpu].scratch_chunks
            longest = max((step.chunks for step in block.steps), default=0)  # a fused step may take another's count
            used = (side for step in block.steps for side in (step.src, step.dst) if side and side.buffer == "s")
            if size < largest and any(address.chunk + longest > size for address in used):
                name = self._own_scratch[block.gpu] = f"{SCRATCH}_{size}"
                self._scratch_chunks[name] = size

    @property
    def names(self) -> dict[str, str]:
        """What diagnostics call the buffers."""
        before = {f"before_{name}": f"memory before {name}" for name in BUFFERS.values()}
        return dict.fromkeys(self._scratch_chunks, SCRATCH) | before | {FIFO: "FIFO", PARTIAL_SUM: "partial sum"}

    @property
    def params(self) -> Params:
        """The call's parameters with the size of each buffer."""
        chunks = dict(self._scratch_chunks)
        for (_, buffer), used in self._allocated.items():
            chunks[buffer] = max(used, chunks.get(buffer, 0))
        sizes = {buffer: count * self._call.chunk_size for buffer, count in chunks.items()}
        return replace(self._call.params, buffers={**sizes, **self._call.params.buffers})

    def slice(self, gpu: int, address: Address, first: int, chunks: int) -> Slice:
        buffer = BUFFERS[address.buffer]
        if address.chunk < 0:
            # A slice has no negative offset, so it lies in an empty buffer, where it is out of bounds as well.
            self._allocated[gpu, f"before_{buffer}"] = 0
            return Slice(f"before_{buffer}", 0, self.size(chunks))
        if buffer == SCRATCH:
            buffer = self._own_scratch.get(gpu, SCRATCH)
        return Slice(buffer, (address.chunk + first) * self._call.chunk_size, self.size(chunks))

    def size(self, chunks: int) -> int:
        return chunks * self._call.chunk_size

    def fresh(self, gpu: int, buffer: str, chunks: int) -> Slice:
        """Bytes that nothing else uses."""
        first = self._allocated[gpu, buffer]
        self._allocated[gpu, buffer] += chunks
        return Slice(buffer, self.size(first), self.size(chunks))

    def overlap_in_part(self, gpu: int, one: Address, other: Address, chunks: int) -> bool:
        first, second = (self._unaliased(gpu, self.slice(gpu, address, 0, chunks)) for address in (one, other))
        return first.buffer == second.buffer and 0 < abs(first.offset - second.offset) < first.size

    def _unaliased(self, gpu: int, piece: Slice) -> Slice:
        alias = self._collective.alias(gpu)
        if alias is None or alias[0] != piece.buffer:
            return piece
        return Slice(OUTPUT if piece.buffer == INPUT else INPUT, alias[1] + piece.offset, piece.size)
