"""Tasks and streams that have been checked, but whose ids are not yet edges."""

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
    """A checked stream. `links` has each task with an `id` or an `after`, by its position."""

    stream: Stream
    links: dict[int, Linked]
