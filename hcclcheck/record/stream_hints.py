"""A stream that the operator creates has to start after the user's stream, and to end before it goes on.

ACL's events leave no task where one is missing, so these hints name the line.
"""

from collections.abc import Iterator, Sequence

from hcclcheck.model.trace import Hint
from hcclcheck.record.records import RankRun, Record

_CODES = ("outside-call",)


def stream_hints(run: RankRun) -> Iterator[Hint]:
    created = [it for it in run.records if it.kind == "stream" and it.id > 0]
    for records in _calls(run) if created else ():
        for stream in created:
            work = [at for at, it in enumerate(records) if it.kind in ("move", "launch") and it.thread == stream.id]
            if work and not _waits(stream.id, records[: work[0]]):
                text = f"{stream.text} waits for no other stream before {_line(records[work[0]])}; "
                yield Hint(f"{text}record an event on stream 0, and let {stream.text} wait for it there", _CODES)
            if work and not _is_waited_for(stream.id, records[work[-1] :]):
                text = f"no other stream waits for {stream.text} after {_line(records[work[-1]])}; "
                yield Hint(f"{text}record an event on {stream.text} there, and let stream 0 wait for it", _CODES)


def _calls(run: RankRun) -> list[list[Record]]:
    calls: list[list[Record]] = [[]]
    for record in run.records:
        if record.kind == "call":
            calls.append([])
        calls[-1].append(record)
    return calls


def _waits(stream: int, records: Sequence[Record]) -> bool:
    recorded = set()
    for record in records:
        if record.kind == "record_event":
            recorded.add(record.id)
        is_wait = record.kind == "wait" or (record.kind == "wait_event" and record.id in recorded)
        if (is_wait and record.thread == stream) or (record.kind == "synchronize" and record.thread != stream):
            return True
    return False


def _is_waited_for(stream: int, records: Sequence[Record]) -> bool:
    recorded = set()
    for record in records:
        if record.thread != stream:
            if record.kind == "wait_event" and record.id in recorded:
                return True
        elif record.kind == "record_event":
            recorded.add(record.id)
        elif record.kind in ("post", "synchronize"):
            return True
    return False


def _line(record: Record) -> str:
    return next((f"{it.file}:{it.line}" for it in record.source), "its work")
