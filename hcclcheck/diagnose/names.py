"""Tasks, streams, bytes and notifies as a reader is told of them."""

import os
from collections.abc import Sequence
from functools import cached_property

from hcclcheck.base.phrases import first_few, plural
from hcclcheck.diagnose.focus import Foci
from hcclcheck.engine import Content, Facts, Layer
from hcclcheck.model.collectives import ranks_in
from hcclcheck.model.result import Witness
from hcclcheck.model.stack import Frame
from hcclcheck.model.task import INPUT

_MOST_LAYERS_SHOWN = 4


class Names:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._graph = facts.graph
        self.words = facts.calls[0].wording

    def witness(self, task: int, remark: str = "") -> Witness:
        run, call = self._graph.run_of(task), self._graph.call_of(task)
        stream, position, trace = run.stream, task - run.start, self._facts.calls[call]
        place, stack = trace.wording.place(stream, position), stream.tasks[position].source
        file, line = trace.tasks_file or trace.file, stream.lines[position] if stream.lines else None
        if line is None and stack:
            file, line = stack[0].file, stack[0].line
        return Witness(
            rank=stream.rank,
            stream=stream.id,
            index=stream.steps[position] if stream.steps else position,
            position=position,
            call=call,
            file=file,
            line=line,
            place=f"call {call + 1} {place}" if len(self._facts.calls) > 1 else place,
            action=trace.wording.action(stream, position),
            remark=remark,
            stack=stack,
            focus=self.focus(task),
            has_own_line=bool(stream.lines) or not stack,
        )

    def focus(self, task: int) -> Frame | None:
        stack = self._graph.tasks[task].source
        return self._foci.of(stack, self._graph.rank_of(task)) if stack else None

    def cite(self, task: int, with_call: bool = True) -> str:
        """A task in running text: `line 412`, or its place where lines do not tell tasks apart."""
        witness = self.witness(task)
        with_call &= len(self._facts.calls) > 1
        place = witness.place if with_call else witness.place.removeprefix(f"call {witness.call + 1} ")
        if witness.line is None:
            return place
        if witness.focus and not witness.has_own_line:
            return f"{self.source_line(witness.focus)} ({place.rpartition(' ')[0]})"
        if not self._lines_tell_apart:
            return f"{place} (line {witness.line})"
        return f"line {witness.line} of call {witness.call + 1}" if with_call else f"line {witness.line}"

    def source_line(self, frame: Frame) -> str:
        """`line 12`, with the file's name unless most tasks come from that file."""
        line = f"line {frame.line}"
        return line if frame.file == self._foci.main_file else f"{line} of {os.path.basename(frame.file)}"

    def actor(self, task: int) -> str:
        """`rank 1`."""
        return self.words.one_rank(self._graph.rank_of(task))

    def stream(self, task: int) -> str:
        """`rank 1 stream 2`."""
        return self.words.stream_name(self._graph.run_of(task).stream)

    def span(self, space: int, start: int, end: int, seen_from: int | None = None) -> str:
        """`rank 1 ccl[0x0,0x10)`, without the rank if that is `seen_from`."""
        owner = self._facts.layout.spaces[space]
        if owner.holds_zeros:
            return "zeros"
        span = self.words.span(owner.buffer, start, end - start)
        return span if owner.rank == seen_from else f"{self.words.one_rank(owner.rank)} {span}"

    def notify(self, task: int) -> str:
        """That of a post or wait: `notify 'ready' from rank 0 to rank 1`."""
        words, key = self.words, self._facts.schedule.pairing.key(task)
        bare = words.bare_local_notifies if self._graph.tasks[task].peer is None else words.bare_remote_notifies
        name = key.notify if bare else f"{words.notify} '{key.notify}'"
        if key.poster == key.waiter:
            return f"{name} on {words.one_rank(key.poster)}"
        return f"{name} from {words.one_rank(key.poster)} to {words.one_rank(key.waiter)}"

    def notify_counts(self, task: int) -> str:
        """`notify 'ready' on rank 0 has 2 posts and 1 wait`."""
        pairing = self._facts.schedule.pairing
        posts, waits = len(pairing.posts_like(task)), len(pairing.waits_like(task))
        return f"{self.notify(task)} has {plural(posts, self.words.post)} and {plural(waits, self.words.wait)}"

    def layers(self, layers: Sequence[Layer], start: int, end: int) -> str:
        """`input[0x0,0x10) of ranks 0-3, reduced`, for the bytes from `start` to `end` of some space."""
        parts = (
            f"{self.words.span(INPUT, start + layer.shift, end - start)} of {self.words.ranks(ranks_in(layer.ranks))}"
            for layer in layers
        )
        text = first_few(parts, _MOST_LAYERS_SHOWN, " + ")
        return f"{text}, reduced" if len(layers) > 1 or layers[0].ranks.bit_count() > 1 else text

    def content(self, held: Content | None, start: int, end: int) -> str:
        if held is None:
            return "undefined"
        return "zeros" if held.is_zero else self.layers(held.layers, start, end)

    @cached_property
    def _foci(self) -> Foci:
        return Foci(self._facts)

    @cached_property
    def _lines_tell_apart(self) -> bool:
        """Not so in JSON on one line, or where streams share tasks through a YAML alias."""
        for trace in self._facts.calls:
            by_stream = [stream.lines for stream in trace.streams if stream.lines and not stream.steps]
            reached = 0
            for first, last, count in sorted((lines[0], lines[-1], len(lines)) for lines in by_stream):
                if first <= reached or last - first < count - 1:
                    return False
                reached = last
        return True
