"""The copies and reduces that have an effect, with their slices turned into ranges of spaces."""

from hcclcheck.analysis.graph import BETWEEN_CALLS, Graph
from hcclcheck.analysis.layout import Layout
from hcclcheck.model.task import MOVES, REDUCES, WRITES, Op

# (task, src space, src start, src end, dst space, dst start, dst end, whether it reduces). A plain tuple, for speed.
Move = tuple[int, int, int, int, int, int, int, bool]


class Moves:
    """One pass over all tasks. It also sets aside those that a rule has to look at more closely."""

    def __init__(self, graph: Graph, layout: Layout) -> None:
        self.by_task: dict[int, Move] = {}
        # Tasks that may break a rule all by themselves.
        self.suspects: list[int] = []
        # Moves that may touch an input or output from outside that rank's main stream.
        self.visitors: list[Move] = []
        # One object for each offset, so that a search among blocks stays in the processor's cache.
        self._offsets: dict[int, int] = {}
        for run in graph.runs:
            if run.call != BETWEEN_CALLS:
                self._resolve(graph, layout, run.start, run.end, run.call, run.stream.rank, run.stream.id == 0)
        self._offsets.clear()
        self.written = {move[4] for move in self.by_task.values()}

    def _resolve(self, graph: Graph, layout: Layout, start: int, end: int, call: int, rank: int, main: bool) -> None:
        tasks, regions, spaces, by_task = graph.tasks, layout.regions[call], layout.spaces, self.by_task
        ranks, post, wait, shared = graph.call_ranks[call], Op.POST, Op.WAIT, self._offsets.setdefault
        for number in range(start, end):
            task = tasks[number]
            op, peer = task.op, task.peer
            if op is post or op is wait:
                if peer is not None and peer >= ranks:
                    self.suspects.append(number)
                continue
            if op not in MOVES:
                continue
            src_buffer, src_offset, src_size = task.src
            dst_buffer, dst_offset, dst_size = task.dst
            src_rank = dst_rank = rank
            if peer is not None and op is not Op.COPY and op is not Op.REDUCE:
                if op in WRITES:
                    dst_rank = peer
                else:
                    src_rank = peer
            src, src_base, src_limit = regions.get((src_rank, src_buffer)) or layout.region(call, src_rank, src_buffer)
            dst, dst_base, dst_limit = regions.get((dst_rank, dst_buffer)) or layout.region(call, dst_rank, dst_buffer)
            src_start, dst_start = src_base + src_offset, dst_base + dst_offset
            reduces = op in REDUCES
            if src_size == dst_size and (not src_size or (src == dst and src_start == dst_start and not reduces)):
                continue
            src_end, dst_end = src_start + src_size, dst_start + dst_size
            move = (
                number, src, shared(src_start, src_start), shared(src_end, src_end),
                dst, shared(dst_start, dst_start), shared(dst_end, dst_end), reduces,
            )  # fmt: skip
            by_task[number] = move
            odd = (
                src_size != dst_size
                or src_offset + src_size > src_limit
                or dst_offset + dst_size > dst_limit
                or (src == dst and abs(src_start - dst_start) < src_size)
            )
            if reduces and not odd:
                params = graph.traces[call].params
                odd = (
                    (src_offset | dst_offset | src_size) & (params.element_size - 1) != 0
                    or (task.dtype is not None and task.dtype != params.dtype)
                    or (task.reduce is not None and task.reduce != params.reduce)
                )
            if odd:
                self.suspects.append(number)
            if (spaces[src].call is not None and (src_rank != rank or not main)) or (
                spaces[dst].call is not None and (dst_rank != rank or not main)
            ):
                self.visitors.append(move)
