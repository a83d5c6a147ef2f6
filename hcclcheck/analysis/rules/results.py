"""Compares what the replay leaves in the buffers with what the collective requires."""

from bisect import bisect_right
from collections.abc import Hashable
from functools import cached_property

from hcclcheck.analysis.blocks import Blocks
from hcclcheck.analysis.content import Content, Layer, layers_of, sources_of, stacked
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Findings
from hcclcheck.analysis.history import History
from hcclcheck.analysis.replay import Replay
from hcclcheck.analysis.rules.data_accounts import DataAccounts, WrongRange
from hcclcheck.model.collectives import UNBOUNDED, WIDE_OUTPUT, Required, ranks_in
from hcclcheck.model.task import INPUT, OUTPUT


def check_operands(execution: Execution, findings: Findings, history: History, replay: Replay) -> None:
    graph, accounts = execution.graph, DataAccounts(execution, history)
    for operand in sorted(replay.bad_operands, key=lambda operand: operand.task):
        task, move = graph.tasks[operand.task], execution.moves.by_task[operand.task]
        rank, buffer, _ = execution.layout.spaces[operand.space]
        code = "reduce-undefined" if operand.input_offset is None else "misaligned"
        is_src = operand.space == move[1] and move[2] <= operand.start < move[3]
        cause = (task.op, buffer, is_src, graph.site(operand.task))
        if fault := findings.add(code, cause, [rank], (operand.task,)):
            accounts.describe_operand(fault, operand, is_src, brief=findings.is_crowded())


def check_results(execution: Execution, findings: Findings, history: History, replay: Replay) -> None:
    layout = execution.layout
    judge = _Judge(execution, findings, history)
    for call, collective in enumerate(layout.collectives):
        regions = layout.regions[call]
        # A result in scratch is judged as its own call leaves it, since the next call may write there.
        in_scratch = any(output.dst.buffer not in (INPUT, OUTPUT) for output in collective.params.outputs or ())
        read = (replay.of_call(call) if in_scratch and call + 1 < len(layout.collectives) else replay).read
        for rank in range(collective.ranks):
            parts = collective.required(rank)
            while required := next(parts, None):
                buffer, offset, size, sources, _ = required
                space, base, _ = regions.get((rank, buffer)) or layout.region(call, rank, buffer)
                offset += base
                for start, end, held in read(space, offset, offset + size, call):
                    if held is None or len(sources) > 1 or held[2] or (held[1], held[0] + offset) != sources[0]:
                        hole_end = judge.judge(WrongRange(call, rank, space, start, end, base, required, held))
                        # One hole is one fault, however many ranks' blocks it spans.
                        if hole_end > offset + size and collective.name in WIDE_OUTPUT:
                            parts = collective.required(rank, first_peer=(hole_end - base) // size)


def _code(required: Required, start: int, held: Content | None) -> str | None:
    """`start` is where the required range begins in its space."""
    if held is None:
        return "missing-data"
    _, ranks, mixture = held[:3]
    wanted = stacked((offset - start, mask) for mask, offset in required.sources)
    if not ranks or (wanted == layers_of(held) and (mixture is None or mixture.whole)):
        return None
    if not required.reduced:
        return "wrong-source"
    everyone = twice = 0
    for _, mask in wanted:
        everyone, twice = everyone | mask, twice | everyone & mask
    # A custom result may take several parts of one rank's input, and then they have to be counted.
    surplus = [_times(rank, layers_of(held)) - _times(rank, wanted) for rank in ranks_in(twice)]
    if everyone & ~ranks or (min(surplus, default=0) < 0 and (mixture is None or mixture.whole)):
        return "reduce-missing-rank"
    if (mixture and mixture.twice & ~twice) or max(surplus, default=0) > 0:
        return "reduce-duplicate"
    return "wrong-source" if ranks & ~everyone else "reduce-offset"


def _times(rank: int, layers: list[Layer]) -> int:
    return sum(mask >> rank & 1 for _, mask in layers)


class _Judge:
    def __init__(self, execution: Execution, findings: Findings, history: History) -> None:
        self._execution, self._findings, self._history = execution, findings, history
        self._accounts = DataAccounts(execution, history)
        self._writers: dict[int, Blocks[int | None]] = {}
        self._starts: dict[int, list[int]] = {}
        self._first_causes: dict[Hashable, Hashable] = {}

    def judge(self, wrong: WrongRange) -> int:
        """If it reports bytes that no task writes, returns where that hole ends; else 0."""
        code = _code(wrong.required, wrong.base + wrong.required.offset, wrong.held)
        if code is None or self._follows_from_stray_move(code, wrong):
            return 0
        writer = self._last_writers(wrong.space).get(wrong.start, wrong.start + 1)[0][2]
        cause = self._kind_of_write(writer)
        if writer is not None and wrong.required.reduced:
            # A reduction passes through many hands, so its last writer says little about the cause.
            cause = True
        elif writer is not None:
            if (code, cause) not in self._first_causes:
                self._first_causes[code, cause] = self._kind_of_write(self._first_wrong_write(wrong, writer))
            cause = self._first_causes[code, cause]
        if code == "wrong-source" and wrong.held:
            cause = (cause, wrong.held[1].bit_count() > 1)
        if fault := self._findings.add(code, cause, [wrong.rank], () if writer is None else (writer,), call=wrong.call):
            self._accounts.describe_result(fault, wrong, brief=self._findings.is_crowded())
        if writer is not None or wrong.held is not None:
            return 0
        starts = self._write_starts(wrong.space)
        return starts[bisect_right(starts, wrong.start, hi=len(starts) - 1)]

    def _kind_of_write(self, task: int | None) -> Hashable:
        graph = self._execution.graph
        return None if task is None else (graph.tasks[task].src.buffer, graph.site(task))

    def _first_wrong_write(self, wrong: WrongRange, writer: int | None) -> int | None:
        """Bytes that are passed on from a result that is wrong already share its cause."""
        layout, node = self._execution.layout, self._history.origin(wrong.space, wrong.start)
        wanted = wrong.wanted_layers()
        while len(node.parts) == 1:
            node = node.parts[0]
            rank, buffer, call = layout.spaces[node.space]
            if call == wrong.call and buffer == wrong.required.buffer and rank < layout.collectives[call].ranks:
                offset = node.offset - layout.region(call, rank, buffer)[1]
                for _, start, size, sources, _ in layout.collectives[call].required(rank):
                    if 0 <= offset - start < size and [(it, at + offset - start) for it, at in sources] == wanted:
                        writer = node.move[0] if node.move else None
        return writer

    def _last_writers(self, space: int) -> Blocks[int | None]:
        if space not in self._writers:
            blocks = self._writers[space] = Blocks[int | None](None, merge=False)
            for move in self._history.writes_to(space):
                if move[5] < move[6]:
                    blocks.set(move[5], move[6], move[0])
        return self._writers[space]

    def _write_starts(self, space: int) -> list[int]:
        if space not in self._starts:
            self._starts[space] = [*sorted(move[5] for move in self._history.writes_to(space)), UNBOUNDED]
        return self._starts[space]

    def _follows_from_stray_move(self, code: str, wrong: WrongRange) -> bool:
        """Whether what is absent was last seen in a move that a reported fault cut short or sent nowhere."""
        if not self._findings.astray or code not in ("missing-data", "reduce-missing-rank"):
            return False
        carried, size = self._stray_inputs, wrong.end - wrong.start
        absent = [(mask & ~wrong.held[1] if wrong.held else mask, offset) for mask, offset in wrong.wanted_layers()]
        return all(mask.bit_count() <= len(carried) for mask, _ in absent) and all(
            any(start <= offset and offset + size <= end for start, end in carried.get(rank, ()))
            for mask, offset in absent
            for rank in ranks_in(mask)
        )

    @cached_property
    def _stray_inputs(self) -> dict[int, list[tuple[int, int]]]:
        """For each rank, the ranges of its input that such moves carried."""
        execution, replay = self._execution, Replay(self._execution)
        carried: dict[int, list[tuple[int, int]]] = {}
        done = 0
        for step, move in enumerate(execution.timeline):
            if move[0] in self._findings.astray and move[2] < move[3]:
                replay.run(execution.timeline[done:step])
                done = step
                for start, end, held in replay.memory[move[1]].get(move[2], move[3]):
                    for rank, offset in sources_of(held, start) if held else ():
                        carried.setdefault(rank, []).append((offset, offset + end - start))
        return carried
