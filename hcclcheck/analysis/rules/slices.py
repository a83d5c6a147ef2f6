"""Rules that one task breaks all by itself."""

from bisect import bisect_right

from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault, Findings
from hcclcheck.analysis.moves import Move
from hcclcheck.model.task import INPUT, OUTPUT, Slice
from hcclcheck.model.wording import plural


def check_slices(execution: Execution, findings: Findings) -> None:
    checker = _Checker(execution, findings)
    for task in execution.moves.suspects:
        checker.check(task)
    checker.check_gaps_and_inputs()


class _Checker:
    def __init__(self, execution: Execution, findings: Findings) -> None:
        self._execution = execution
        self._graph = execution.graph
        self._words = execution.graph.wording
        self._findings = findings

    def check(self, number: int) -> None:
        task, run = self._graph.tasks[number], self._graph.run_of(number)
        move, ranks = self._execution.moves.by_task.get(number), self._graph.call_ranks[run.call]
        if task.peer is not None and task.peer >= ranks:
            if fault := self._add("out-of-bounds", "peer", number, None, by_task=False):
                peer = self._words.one_rank(task.peer)
                fault.message = (
                    f"{self._actor(number)} names {peer}, but there are only {plural(ranks, self._words.rank)}"
                )
                fault.curable = self._graph.traces[run.call].params.stated_ranks is None
            if move:
                self._findings.spoil("out-of-bounds", number, move[5], move[6])
                self._findings.lose("out-of-bounds", number)
        elif move:
            self._check_bounds(move, run.call, run.stream.rank)
        if move:
            self._check_shape(move)
            if move[7]:
                self._check_reduce(move, run.call)

    def _check_bounds(self, move: Move, call: int, rank: int) -> None:
        number, task = move[0], self._graph.tasks[move[0]]
        for verb, owner, piece in (("reads", task.src_rank(rank), task.src), ("writes", task.dst_rank(rank), task.dst)):
            size = self._execution.layout.region(call, owner, piece.buffer)[2]
            if not piece.size or piece.end <= size:
                continue
            if fault := self._add("out-of-bounds", (verb, piece.buffer), number, piece, by_task=False):
                whose = "" if owner == rank else f"{self._words.one_rank(owner)} "
                fault.message = f"{self._actor(number)} {verb} {whose}{self._words.span(*piece)}, past the buffer's end"
                fault.notes.append(
                    f"the buffer is {self._words.span(piece.buffer, 0, size)}" if size else "it is empty"
                )
                fault.curable = piece.buffer in (INPUT, OUTPUT) and bool(self._graph.traces[call].inferred)
            self._findings.spoil("out-of-bounds", number, move[5] + max(0, size - piece.offset), move[6])
            if verb == "writes":
                self._findings.lose("out-of-bounds", number)

    def _check_shape(self, move: Move) -> None:
        number, src, src_start, src_end, dst, start, end, _ = move
        task, span = self._graph.tasks[number], self._words.span
        if task.src.size != task.dst.size:
            if fault := self._add("size-mismatch", None, number, task.dst):
                sizes = f"{plural(task.src.size, 'byte')} into a slice of {plural(task.dst.size, 'byte')}"
                fault.message = f"{self._actor(number)} moves {sizes}"
            self._findings.spoil("size-mismatch", number, start + task.src.size, end)
            if task.src.size > task.dst.size:
                self._findings.lose("size-mismatch", number)
        if src == dst and max(src_start, start) < min(src_end, end):
            if fault := self._add("self-overlap", None, number, task.dst):
                fault.message = (
                    f"{self._actor(number)} moves {span(*task.src)} onto {span(*task.dst)}, which overlaps it"
                )
            self._findings.spoil("self-overlap", number, start, end)

    def _check_reduce(self, move: Move, call: int) -> None:
        number, task, params = move[0], self._graph.tasks[move[0]], self._graph.traces[call].params
        for key, used, wanted in (("reduce", task.reduce, params.reduce), ("dtype", task.dtype, params.dtype)):
            differs = used is not None and wanted is not None and used != wanted
            if differs and (fault := self._add("reduce-mismatch", (used, wanted), number, task.dst, by_task=False)):
                how = "with" if key == "reduce" else "as"
                most = "most reduce tasks have" if key in self._graph.traces[call].inferred else "the case has"
                fault.message = f"{self._actor(number)} reduces {how} {used}, but {most} {wanted}"
                fault.expected, fault.actual = wanted, used
        unit = params.element_size
        values = (("dst offset", task.dst.offset), ("src offset", task.src.offset), ("size", task.dst.size))
        if odd := [f"{name} {value:#x}" for name, value in values if value % unit]:
            if fault := self._add("misaligned", "slice", number, task.dst):
                fault.message = f"{self._actor(number)} reduces parts of {params.dtype} elements"
                fault.notes.append(f"no multiple of {unit} bytes: {', '.join(odd)}")
            self._findings.spoil("misaligned", number, move[5], move[6])

    def check_gaps_and_inputs(self) -> None:
        layout, moves = self._execution.layout, self._execution.moves
        gaps: dict[int, list[tuple[int, int]]] = {}
        inputs = set()
        output_is_written = any(layout.spaces[space].buffer == OUTPUT for space in moves.written)
        for space in moves.written:
            rank, buffer, call = layout.spaces[space]
            if call is None or rank >= self._graph.call_ranks[call]:
                continue
            collective = layout.collectives[call]
            home, base, _ = layout.region(call, rank, OUTPUT)
            if home == space and (found := collective.gaps(rank)):
                gaps[space] = [(base + start, base + end) for start, end in found]
            # A call that is not known and writes no output may be a broadcast.
            exempt = collective.name == "broadcast" or (not collective.name and not output_is_written)
            if buffer == INPUT and not collective.params.in_place and not exempt:
                inputs.add(space)
        if not gaps and not inputs:
            return
        for number, _, _, _, space, start, end, _ in moves.by_task.values():
            if space in inputs and start < end:
                self._report_input(number, space, start, end)
            if space in gaps:
                index = bisect_right(gaps[space], start, key=lambda gap: gap[1])
                if index < len(gaps[space]) and max(start, gaps[space][index][0]) < min(end, gaps[space][index][1]):
                    self._report_gap(number, space, max(start, gaps[space][index][0]), min(end, gaps[space][index][1]))

    def _report_input(self, number: int, space: int, start: int, end: int) -> None:
        owner = self._execution.layout.spaces[space].rank
        if fault := self._findings.add("input-modified", self._graph.site(number), [owner], (number,), "warning"):
            fault.message = f"{self._execution.owned_span(space, start, end)} is written, and the call is out of place"
            fault.where, fault.curable = (INPUT, start, end - start), False
            fault.notes.append("the caller may still need its input")

    def _report_gap(self, number: int, space: int, start: int, end: int) -> None:
        if fault := self._add("out-of-bounds", "gap", number, Slice(OUTPUT, start, end - start), by_task=False):
            where = self._execution.owned_span(space, start, end)
            fault.message = f"{where} is written, but the displacements leave it to the caller"
            fault.curable = bool(self._graph.traces[self._graph.run_of(number).call].inferred)

    def _add(self, code: str, cause: object, number: int, piece: Slice | None, by_task: bool = True) -> Fault | None:
        task = self._graph.tasks[number]
        kind = (task.op, task.src.buffer, task.dst.buffer) if by_task else None
        fault = self._findings.add(
            code, (cause, kind, self._graph.site(number)), [self._graph.rank_of(number)], (number,)
        )
        if fault:
            fault.where, fault.curable = piece, False
            fault.rank = (task.src_rank if piece is task.src else task.dst_rank)(self._graph.rank_of(number))
        return fault

    def _actor(self, number: int) -> str:
        return self._words.one_rank(self._graph.rank_of(number))
