"""What the recorder sends: one JSON object a line. runtime/report.h writes them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from hcclcheck.model.stack import Stack

_FLOOD = (b'{"kind":"move"', b'{"kind":"post"', b'{"kind":"wait"', b'{"kind":"instruction"', b'{"kind":"launch"')


@dataclass(slots=True)
class Record:
    """Each kind uses a few of the fields. In a CCU instruction, `dst`, `src`, `size` and `event` are handles."""

    kind: str
    stack: int = 0
    id: int = 0
    text: str = ""
    op: str = ""
    thread: int = 0
    channel: int | None = None
    owner: int | None = None
    entry: int | None = None  # of a batch transfer
    peer: int = 0
    index: int = 0
    count: int = 0
    slot: int = 0
    die: int = 0
    event: int = 0
    mask: int = 0
    equal: int = 0
    dst: int = 0
    src: int = 0
    size: int = 0
    dtype: int | None = None
    reduce: int | None = None
    values: Sequence[int] = ()
    # The frames of `stack`, once they have been looked up.
    source: Stack = ()
    timed_out: int = 0


@dataclass
class RankRun:
    """All that one rank's process did."""

    rank: int
    records: list[Record] = field(default_factory=list)
    stacks: dict[int, Sequence[int]] = field(default_factory=dict)
    output: str = ""  # the end of what it printed
    signal: int = 0  # the one that killed it

    @property
    def last(self) -> Record:
        return self.records[-1] if self.records else Record("")

    @property
    def ended_well(self) -> bool:
        return self.last.kind in ("done", "stall")

    def find(self, kind: str) -> Record | None:
        return next((it for it in self.records if it.kind == kind), None)


def read_runs(lines: Iterable[bytes], with_tasks: bool) -> list[RankRun]:
    """A rank that hit a limit may have sent a flood of tasks, which are of no use then."""
    runs: list[RankRun] = []
    for line in lines:
        if not with_tasks and line.startswith(_FLOOD):
            continue
        # A process that is killed can leave half a line before the supervisor's.
        record = Record(**json.loads(line[line.rfind(b'{"kind":"') :].decode(errors="replace")))
        if record.kind == "rank":
            runs.append(RankRun(record.id))
        elif record.kind == "stack":
            runs[-1].stacks[record.id] = record.values
        elif record.kind == "exit":
            runs[-1].output, runs[-1].signal = record.text, record.id
        else:
            runs[-1].records.append(record)
    return runs
