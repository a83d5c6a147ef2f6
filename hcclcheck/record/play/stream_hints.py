"""A stream that the operator creates has to start after the user's stream, and to end before it goes on.

ACL's events leave no task where one is missing, so these hints name the line.
"""

from collections.abc import Iterator, Sequence

from hcclcheck.model.trace import Hint
from hcclcheck.record.play.records import NewThread, RecordEvent, Signal, Synchronize, WaitEvent
from hcclcheck.record.run.records import Call, RankRun, Record, Work

_CODES = ("outside-call",)


def stream_hints(run: RankRun) -> Iterator[Hint]:
    created = {number: new.name for number, new in enumerate(run.select(NewThread)) if new.is_stream and number > 0}
    for records in _calls(run) if created else ():
        for stream, name in created.items():
            work = [at for at, record in enumerate(records) if _moves_data(record, stream)]
            if work and not _waits(stream, records[: work[0]]):
                text = f"{name} waits for no other stream before {_line(records[work[0]])}; "
                yield Hint(f"{text}record an event on stream 0, and let {name} wait for it there", _CODES)
            if work and not _is_waited_for(stream, records[work[-1] :]):
                text = f"no other stream waits for {name} after {_line(records[work[-1]])}; "
                yield Hint(f"{text}record an event on {name} there, and let stream 0 wait for it", _CODES)


def _moves_data(record: Record, stream: int) -> bool:
    return isinstance(record, Work) and not isinstance(record, Signal) and record.thread == stream


def _calls(run: RankRun) -> list[list[Record]]:
    calls: list[list[Record]] = [[]]
    for record in run.records:
        if isinstance(record, Call):
            calls.append([])
        calls[-1].append(record)
    return calls


def _waits(stream: int, records: Sequence[Record]) -> bool:
    recorded = set()
    for record in records:
        match record:
            case RecordEvent():
                recorded.add(record.event)
            case WaitEvent() if record.thread == stream and record.event in recorded:
                return True
            case Synchronize() if record.thread != stream:
                return True
            case Signal() if record.thread == stream and not record.posts:
                return True
    return False


def _is_waited_for(stream: int, records: Sequence[Record]) -> bool:
    recorded = set()
    for record in records:
        match record:
            case RecordEvent() if record.thread == stream:
                recorded.add(record.event)
            case WaitEvent() if record.thread != stream and record.event in recorded:
                return True
            case Synchronize() if record.thread == stream:
                return True
            case Signal() if record.thread == stream and record.posts:
                return True
    return False


def _line(record: Record) -> str:
    return next((f"{frame.file}:{frame.line}" for frame in record.source), "its work")
