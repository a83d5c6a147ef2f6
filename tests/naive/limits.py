"""The most that one rank takes of each thing that a device can limit."""

from hcclcheck.model.task import Op


def uses(trace):
    placed = [(stream, task) for stream in trace.streams for task in stream.tasks]
    ranks = range(trace.ranks)

    def notifies(rank):
        return {(task.peer, task.notify) for stream, task in placed if stream.rank == rank and task.op is Op.WAIT}

    def channels(rank, peer):
        return {stream.id for stream, task in placed if (stream.rank, task.peer) == (rank, peer) and task.src.size}

    def scratch(rank):
        written = [task.dst for stream, task in placed if task.dst_rank(stream.rank) == rank and task.dst.size]
        buffers = {it.buffer for it in written} - {"input", "output"}
        return sum(max(it.end for it in written if it.buffer == buffer) for buffer in buffers)

    return {
        "streams": max(len({stream.id for stream, _ in placed if stream.rank == rank}) for rank in ranks),
        "notifies": max(len(notifies(rank)) for rank in ranks),
        "channels_per_peer": max(len(channels(rank, peer)) for rank in ranks for peer in ranks if peer != rank),
        "transfer_size": max(task.src.size for stream, task in placed if task.peer not in (None, stream.rank)),
        "scratch": max(map(scratch, ranks)),
    }
