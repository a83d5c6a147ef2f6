"""Tasks and streams that have been checked, but whose ids are not yet edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hcclcheck.model.task import Stream, Task


@dataclass(slots=True)
class Linked:
    """A task with an `id` or an `after`."""

    task: Task
    id: str | None
    after: tuple[str, ...]


class StreamPart(NamedTuple):
    """A checked stream. `links` has the position of each task with an `id` or an `after`."""

    stream: Stream
    links: Sequence[tuple[int, Linked]]
