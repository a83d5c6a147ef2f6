"""The limits on one case. docs/limits.md lists them for users."""

from hcclcheck.base.limits import MAX_TASKS
from hcclcheck.documents.budget import Budget, LimitError

MAX_STREAMS = 2_000_000


class CaseBudget(Budget):
    """A task or stream that has been checked gives its values back, and counts here."""

    def __init__(self) -> None:
        super().__init__()
        self.tasks = 0
        self.streams = 0

    def spend_tasks(self, count: int, line: int) -> None:
        self.tasks += count
        if self.tasks > MAX_TASKS:
            raise LimitError.past("the number of tasks is", MAX_TASKS, line)

    def spend_stream(self, line: int) -> None:
        self.streams += 1
        if self.streams > MAX_STREAMS:
            raise LimitError.past("the number of streams is", MAX_STREAMS, line)
