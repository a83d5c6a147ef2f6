"""The account of a data fault: expected beside actual, and the moves that led there."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hcclcheck.analysis.content import Content, layers_of, sources_of
from hcclcheck.analysis.execution import Execution
from hcclcheck.analysis.findings import Fault
from hcclcheck.analysis.history import History, Origin, Stop, path_to, walk
from hcclcheck.analysis.replay import BadOperand
from hcclcheck.model.collectives import Required, ranks_in
from hcclcheck.model.task import INPUT
from hcclcheck.model.wording import Wording, plural

_MOST_LAYERS_SHOWN = 4


class WrongRange(NamedTuple):
    """Part of a required range. `start` and `end` count in the space, where the buffer begins at `base`."""

    call: int
    rank: int
    space: int
    start: int
    end: int
    base: int
    required: Required
    held: Content | None

    def wanted_layers(self) -> list[tuple[int, int]]:
        """(ranks, input offset) for the first byte."""
        into = self.start - self.base - self.required.offset
        return [(mask, offset + into) for mask, offset in self.required.sources]

    def wanted(self) -> list[tuple[int, int]]:
        """(rank, input offset) for the first byte."""
        return [(rank, offset) for mask, offset in self.wanted_layers() for rank in ranks_in(mask)]


def sources_text(words: Wording, layers: list[tuple[int, int]], size: int) -> str:
    """`input[0x0,0x10) of ranks 0-3, reduced`, from (ranks, input offset)."""
    shown = [f"{words.span(INPUT, offset, size)} of {words.ranks(ranks_in(mask))}" for mask, offset in layers]
    text = " + ".join(shown[:_MOST_LAYERS_SHOWN]) + " + ..." * (len(shown) > _MOST_LAYERS_SHOWN)
    return text + ", reduced" * (len(layers) > 1 or layers[0][0].bit_count() > 1)


def content_text(words: Wording, held: Content | None, start: int, end: int) -> str:
    if held is None:
        return "undefined"
    return sources_text(words, [(mask, start + shift) for shift, mask in layers_of(held)], end - start)


class DataAccounts:
    def __init__(self, execution: Execution, history: History) -> None:
        self._execution, self._history = execution, history
        self._graph, self._words = execution.graph, execution.graph.wording

    def describe_operand(self, fault: Fault, operand: BadOperand, is_src: bool, brief: bool) -> None:
        task, space, start, end, input_offset = operand
        rank, buffer, _ = self._execution.layout.spaces[space]
        actor = self._graph.rank_of(task)
        span = (self._execution.span if actor == rank else self._execution.owned_span)(space, start, end)
        fault.where = (buffer, start, end - start)
        fault.message = f"{self._words.one_rank(actor)} reduces {'from' if is_src else 'into'} {span}"
        if input_offset is None:
            fault.message += ", which is undefined"
        else:
            fault.message += ", which does not hold whole elements"
            fault.notes.append(f"its first byte is from input offset {input_offset:#x}")
        if not brief:
            root = self._history.origin(space, start, self._history.step_of(task))
            if input_offset is None:
                self._trace_hole(fault, root, end - start, self._graph.run_of(task).call, task)
            else:
                fault.witness += self._moves(self._path(root, lambda leaf: leaf.source is not None))

    def describe_result(self, fault: Fault, wrong: WrongRange, brief: bool) -> None:
        words, size, held = self._words, wrong.end - wrong.start, wrong.held
        fault.where = (wrong.required.buffer, wrong.start - wrong.base, size)
        fault.expected = sources_text(words, wrong.wanted_layers(), size)
        fault.actual = content_text(words, held, wrong.start, wrong.end)
        wanted = wrong.wanted()
        absent = [source for source in wanted if not held or not held[1] >> source[0] & 1]
        if held and not absent:  # a custom result can lack one of several parts of a rank
            there = set(sources_of(held, wrong.start))
            absent = [source for source in wanted if source not in there] or wanted
        twice = ranks_in(held[2].twice) if held and held[2] else []
        verdict = {
            "missing-data": "is undefined at the end",
            "wrong-source": "holds the wrong data",
            "reduce-missing-rank": f"lacks the part of {words.ranks(rank for rank, _ in absent)}",
            "reduce-duplicate": f"has {words.ranks(twice)} in it more than once",
            "reduce-offset": "has data from the wrong input offset in it",
        }[fault.code]
        fault.message = f"{words.one_rank(wrong.rank)} {words.span(*fault.where)} {verdict}"
        if brief:
            return
        root = self._history.origin(wrong.space, wrong.start)
        if fault.code == "missing-data":
            fault.witness = []
            self._trace_hole(fault, root, size, wrong.call, None)
            self._follow(fault, wrong, wanted[0])
        elif fault.code == "reduce-missing-rank":
            fault.witness = [(task, "writes it last") for task, _ in fault.witness]
            self._follow(fault, wrong, absent[0])
        elif fault.code == "reduce-duplicate":
            self._trace_duplicate(fault, root, twice[0])
        else:
            right = set(wanted)
            path = self._path(root, lambda leaf: leaf.source is not None and leaf.source not in right)
            fault.witness = self._moves(path) or fault.witness
            if path and (source := path[-1].source):
                self._note_shift(fault, source, dict(wanted).get(source[0]))
            if fault.code == "wrong-source":
                self._follow(fault, wrong, wanted[0], with_moves=False)

    def _note_shift(self, fault: Fault, source: tuple[int, int], wanted: int | None) -> None:
        if fault.witness:
            fault.witness[-1] = (fault.witness[-1][0], f"takes it from the input of {self._words.one_rank(source[0])}")
        if wanted is not None and wanted != source[1]:
            chunk, gap = self._words.chunk_size, abs(source[1] - wanted)
            distance = plural(gap // chunk, "chunk") if chunk and not gap % chunk else f"{gap:#x} bytes"
            fault.notes.append(f"the input offset is {distance} too {'high' if source[1] > wanted else 'low'}")

    def _trace_hole(self, fault: Fault, root: Origin, size: int, call: int, reader: int | None) -> None:
        """Follows undefined bytes back to the place that nothing filled."""

        def stale(node: Origin) -> bool:
            return node.move is not None and self._graph.run_of(node.move[0]).call != call

        path = self._path(root, lambda node: stale(node) or (node.move is None and node.source is None), leaves=False)
        if not path:
            return
        hole, carriers = path[-1], self._moves(path[:-1])
        fault.witness += [(task, "copies undefined bytes") for task, _ in carriers]
        span = self._execution.owned_span(hole.space, hole.offset, hole.offset + size)
        reader = carriers[-1][0] if carriers else reader
        writes = self._history.writes_to(hole.space)
        if hole.move:
            fault.notes.append(f"{span} holds only what another call put there, at {self._graph.cite(hole.move[0])}")
        elif reader is not None and (late := next((it for it in writes if it[5] <= hole.offset < it[6]), None)):
            if late[0] == reader:
                fault.notes.append(f"no task writes {span} before this reduce; it does not start at zero")
            else:
                fault.witness.append((late[0], "fills it too late"))
                fault.notes.append(f"{span} is written only after {self._graph.cite(reader)} has read it")
        else:
            fault.notes.append(f"no task writes {span}")
            near = min(writes, key=lambda it: (max(hole.offset - it[6], it[5] - hole.offset), it[0]), default=None)
            if near is not None and all(task != near[0] for task, _ in fault.witness):
                remark = "stops just short of it" if near[6] == hole.offset else "the nearest write to that buffer"
                fault.witness.append((near[0], remark))

    def _trace_duplicate(self, fault: Fault, root: Origin, rank: int) -> None:
        holds: dict[Origin, bool] = {}
        for node in walk(root):
            parts = [holds[part] for part in node.parts]
            holds[node] = any(parts) or (node.source is not None and node.source[0] == rank)
            if parts == [True, True] and node.move:
                name = self._words.one_rank(rank)
                fault.witness = [(node.move[0], f"both sides hold {name} already")]
                for part, side in zip(node.parts, ("src", "dst"), strict=True):
                    path = self._path(part, lambda leaf: leaf.source is not None and leaf.source[0] == rank)
                    fault.witness += [(task, f"brings {name} to its {side}") for task, _ in self._moves(path)]
                return

    def _follow(self, fault: Fault, wrong: WrongRange, source: tuple[int, int], with_moves: bool = True) -> None:
        """Tells how far the bytes got that should be there."""
        words, spaces, size = self._words, self._execution.layout.spaces, wrong.end - wrong.start
        stops, overwritten = self._history.journey(wrong.call, *source)
        name = f"{words.span(INPUT, source[1], size)} of {words.one_rank(source[0])}"
        if len(stops) == 1 and not overwritten:
            fault.notes.append(f"no task reads {name}")
            return

        def closeness(index: int) -> tuple[bool, bool, bool, int]:
            stop = stops[index]
            there = stop.space == wrong.space
            return (there and stop.offset == wrong.start, there, spaces[stop.space].rank == wrong.rank, stop.hops)

        index = max(range(len(stops)), key=closeness)
        stop, cite = stops[index], self._graph.cite
        note = f"{name} gets as far as {self._execution.owned_span(stop.space, stop.offset, stop.offset + size)}"
        if stop.move is None:
            note = f"{name} is moved, but never comes closer"
        elif not with_moves:
            note += f" ({cite(stop.move[0])})"
        cited = {task for task, _ in fault.witness}
        if index in overwritten:
            task = overwritten[index][0]
            note += f", and {cite(task)} overwrites it there"
            remark = f"overwrites the part of {words.one_rank(source[0])}"
            fault.witness = [(other, remark if other == task else said) for other, said in fault.witness]
            fault.witness += [(task, remark)] * (task not in cited)
        fault.notes.append(note)
        step: Stop | None = stop if with_moves else None
        while step is not None and step.move is not None:
            if step.move[0] not in cited:
                fault.witness.append((step.move[0], f"carries the part of {words.one_rank(source[0])}"))
            step = step.previous

    @staticmethod
    def _path(root: Origin, wanted: Callable[[Origin], bool], leaves: bool = True) -> list[Origin]:
        nodes = walk(root)
        goal = next((node for node in (nodes if leaves else reversed(nodes)) if wanted(node)), None)
        return path_to(root, goal) if goal else []

    @staticmethod
    def _moves(path: Iterable[Origin]) -> list[tuple[int, str]]:
        return [(node.move[0], "") for node in path if node.move]
