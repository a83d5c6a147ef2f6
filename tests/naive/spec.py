"""Each collective's buffers and required result, byte by byte."""

from itertools import accumulate

from hcclcheck.model.vocabulary import DTYPE_SIZES

UNSIZED = 2**63


def packed(counts):
    return [0, *accumulate(counts)][:-1]


class Spec:
    """`required[rank, buffer, offset]` is the list of (rank, input offset) that the byte must be made of."""

    def __init__(self, trace):
        self.params = params = trace.params
        self.name = params.collective
        self.ranks = trace.ranks
        self.root = params.root or 0
        self.element = DTYPE_SIZES[params.dtype] if params.dtype else 1
        self.required = {}
        self.sizes = {}
        self.own_block = {}  # where the smaller buffer lies in the larger, in place
        self.has_gaps = self.name in ("allgatherv", "alltoallv", "alltoallvc")
        for rank in range(self.ranks):
            self.sizes[rank, "input"], self.sizes[rank, "output"] = self._describe(rank)

    def _need(self, rank, offset, size, sources, buffer="output"):
        for byte in range(size):
            self.required[rank, buffer, offset + byte] = sorted((peer, start + byte) for peer, start in sources)

    def _describe(self, rank):
        """Notes what `rank` must end with, and returns the sizes of its input and output."""
        params, name, everyone = self.params, self.name, range(self.ranks)
        size = (params.count or 0) * self.element
        whole = size * self.ranks
        if name in ("allgather", "gather"):
            self.own_block[rank] = rank * size
            if name == "allgather" or rank == self.root:
                for peer in everyone:
                    self._need(rank, peer * size, size, [(peer, 0)])
            return size, whole
        if name in ("allreduce", "reduce"):
            if name == "allreduce" or rank == self.root:
                self._need(rank, 0, size, [(peer, 0) for peer in everyone])
            return size, size
        if name in ("reducescatter", "scatter"):
            self.own_block[rank] = rank * size
            self._need(
                rank, 0, size, [(peer, rank * size) for peer in ([self.root] if name == "scatter" else everyone)]
            )
            return whole, size
        if name == "broadcast":
            self._need(rank, 0, size, [(self.root, 0)], buffer="input")
            return size, size
        if name in ("alltoall", "batchsendrecv"):
            for peer in everyone:
                self._need(rank, peer * size, size, [(peer, rank * size)])
            return whole, whole
        if name == "sendrecv":
            for sender, receiver in params.pairs:
                if receiver == rank:
                    self._need(rank, 0, size, [(sender, 0)])
            return size, size
        if name in ("allgatherv", "reducescatterv"):
            return self._describe_vector(rank)
        if name in ("alltoallv", "alltoallvc"):
            return self._describe_matrix(rank)
        for output in params.outputs or ():
            if output.rank == rank:
                self._need(rank, output.dst.offset, output.dst.size, output.sources, output.dst.buffer)
        sizes = params.buffers.get("input", UNSIZED), params.buffers.get("output", UNSIZED)
        self.own_block[rank] = rank * min(sizes)
        return sizes

    def _blocks(self, counts, displs):
        """(offset, size) in bytes of each block, and how far they reach."""
        blocks = [(at * self.element, n * self.element) for at, n in zip(displs or packed(counts), counts, strict=True)]
        return blocks, max((offset + size for offset, size in blocks if size), default=0)

    def _describe_vector(self, rank):
        blocks, reach = self._blocks(self.params.counts, self.params.displs)
        self.own_block[rank], own_size = blocks[rank]
        if self.name == "reducescatterv":
            self._need(rank, 0, own_size, [(peer, blocks[rank][0]) for peer in range(self.ranks)])
            return reach, own_size
        for peer, (offset, size) in enumerate(blocks):
            self._need(rank, offset, size, [(peer, 0)])
        return own_size, reach

    def _describe_matrix(self, rank):
        counts, send_displs, recv_displs = self.params.send_counts, self.params.send_displs, self.params.recv_displs
        sent = [self._blocks(counts[peer], send_displs and send_displs[peer]) for peer in range(self.ranks)]
        received, reach = self._blocks([row[rank] for row in counts], recv_displs and recv_displs[rank])
        for peer, (offset, size) in enumerate(received):
            self._need(rank, offset, size, [(peer, sent[peer][0][rank][0])])
        return sent[rank][1], reach

    def size(self, rank, buffer):
        return self.sizes.get((rank, buffer), self.params.buffers.get(buffer, UNSIZED))

    def in_place(self, rank):
        return bool(self.params.in_place) and (self.name not in ("scatter", "gather") or rank == self.root)

    def has_input(self, rank):
        return self.name not in ("scatter", "broadcast") or rank == self.root

    def locate(self, rank, buffer, offset):
        """The one name of a byte that, in place, has two."""
        if (rank, buffer) in self.sizes and self.in_place(rank):
            inputs, outputs = self.sizes[rank, "input"], self.sizes[rank, "output"]
            smaller, larger = ("input", "output") if inputs < outputs else ("output", "input")
            if buffer == smaller:
                return rank, larger, offset + (self.own_block.get(rank, 0) if inputs != outputs else 0)
        return rank, buffer, offset

    def initial(self, rank, buffer, offset):
        """The (rank, input offset) that a located byte holds at the start, or None."""
        _, home, start = self.locate(rank, "input", 0)
        if buffer == home and self.has_input(rank) and 0 <= offset - start < self.size(rank, "input"):
            return rank, offset - start
        return None

    def is_gap(self, rank, buffer, offset):
        """Whether a located byte lies between the blocks of an output."""
        _, home, start = self.locate(rank, "output", 0)
        inside = buffer == home and 0 <= offset - start < self.size(rank, "output")
        return self.has_gaps and inside and (rank, "output", offset - start) not in self.required
