"""Estimated times in Chrome's trace event format, which Perfetto and chrome://tracing open."""

from collections.abc import Iterator
from typing import Any, TextIO

from hcclcheck.cost.timing import Timing
from hcclcheck.diagnose.names import Names
from hcclcheck.engine import Facts
from hcclcheck.reports.plain import json_text

_MICROSECONDS = 1e6


class PerfettoWriter:
    """Each rank of each case is a process, and each lane a thread, since a thread's events must not overlap."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._processes = self._tasks = 0
        self._separator = ""
        file.write('{"displayTimeUnit": "ns", "traceEvents": [')

    def add(self, facts: Facts, timing: Timing) -> None:
        for event in self._events(facts, timing):
            self._file.write(f"{self._separator}\n{json_text(event)}")
            self._separator = ","
        self._processes += facts.graph.call_ranks[0]
        self._tasks += len(facts.graph.tasks)

    def close(self) -> None:
        self._file.write("\n]}\n")

    def _events(self, facts: Facts, timing: Timing) -> Iterator[dict[str, Any]]:
        graph, words, critical = facts.graph, facts.calls[0].wording, set(timing.critical_path())
        names, pairing = Names(facts), facts.schedule.pairing
        for rank in range(graph.call_ranks[0]):
            name = f"{graph.calls[0].name} {words.one_rank(rank)}"
            yield {"ph": "M", "name": "process_name", "pid": self._processes + rank + 1, "args": {"name": name}}
        for lane, (first, end) in enumerate(zip(graph.lane_starts, graph.lane_ends, strict=True)):
            stream = graph.run_of(first).stream
            # Perfetto takes a thread's id to be unique over all processes.
            track = {"pid": self._processes + stream.rank + 1, "tid": (1 << 24) + self._tasks + lane}
            name = words.stream_name(stream).removeprefix(f"{words.one_rank(stream.rank)} ")
            yield {"ph": "M", "name": "thread_name", **track, "args": {"name": name}}
            for task in range(first, end):
                witness = names.witness(task)
                start, stop = _rounded(timing.start[task]), _rounded(timing.end[task])
                details: dict[str, Any] = {
                    "task": witness.action,
                    "index": witness.index,
                    "line": witness.line,
                    "critical": task in critical,
                }
                if witness.stack:
                    details["source"] = list(map(str, witness.stack))
                event: dict[str, Any] = {
                    "ph": "X",
                    "name": graph.tasks[task].op.value,
                    "cat": "task",
                    **track,
                    "args": details,
                }
                event |= {"ts": start, "dur": round(stop - start, 3)}
                signal, partner = pairing.signal[task], max(pairing.post_of[task], pairing.wait_of[task])
                if not signal or partner < 0:
                    yield event
                    continue
                post, wait = (task, partner) if signal > 0 else (partner, task)
                flow = hex(self._tasks + post + 1)
                if _rounded(timing.start[wait]) > _rounded(timing.start[post]):
                    yield event | {"bind_id": flow, "flow_out" if signal > 0 else "flow_in": True}
                    continue
                # Perfetto reads in order of time, and drops an arrow whose end it meets first. So this one has
                # events of its own: at the post, and inside the wait but after the post.
                share, end_of_arrow = (0.0, {"ph": "s"}) if signal > 0 else (0.5, {"ph": "f", "bp": "e"})
                moment = timing.start[post] + share * (timing.end[wait] - timing.start[post])
                yield event
                yield {**end_of_arrow, "name": "notify", "cat": "task", **track, "id": flow, "ts": _rounded(moment)}


def _rounded(seconds: float) -> float:
    """Microseconds in whole nanoseconds, which the viewers count in, so that no two events overlap."""
    return round(seconds * _MICROSECONDS, 3)
