"""The limits on one YAML document or JSON case. docs/limits.md lists them for users."""

from contextvars import ContextVar

from hcclcheck.model.errors import InputError
from hcclcheck.model.limits import MAX_TASKS

MAX_TEXT_CHARS = 1 << 30
MAX_NESTING = 32
MAX_VALUES = 4_000_000
MAX_ALIASED_VALUES = 2_000_000
MAX_STREAMS = 2_000_000
MAX_CASES = 100_000
# (nesting, values) for a reader whose documents are rightly deeper and larger than traces.
RAISED_LIMITS = ContextVar("RAISED_LIMITS", default=(0, 0))


class LimitError(InputError):
    """Past a limit, so there is no use in reading on or in trying another syntax."""

    def __init__(self, what: str, limit: int, line: int) -> None:
        super().__init__(f"{what} past the limit of {limit:,}", line=line)


class Budget:
    """Counts what has been read, so that a refusal comes before the memory is spent."""

    def __init__(self) -> None:
        self.values = 0  # those that are held as nodes; a checked task or stream gives its own back
        self.aliased = 0
        self.tasks = 0
        self.streams = 0

    def spend_values(self, count: int, line: int) -> None:
        self.values += count
        if self.values > MAX_VALUES and self.values > RAISED_LIMITS.get()[1]:
            raise LimitError("the number of values outside tasks and streams is", MAX_VALUES, line)

    def spend_aliased(self, count: int, line: int) -> None:
        self.aliased += count
        if self.aliased > MAX_ALIASED_VALUES:
            raise LimitError("the number of values that aliases expand to is", MAX_ALIASED_VALUES, line)

    def spend_tasks(self, count: int, line: int) -> None:
        self.tasks += count
        if self.tasks > MAX_TASKS:
            raise LimitError("the number of tasks is", MAX_TASKS, line)

    def spend_stream(self, line: int) -> None:
        self.streams += 1
        if self.streams > MAX_STREAMS:
            raise LimitError("the number of streams is", MAX_STREAMS, line)


def check_nesting(depth: int, line: int) -> None:
    if depth > MAX_NESTING and depth > RAISED_LIMITS.get()[0]:
        raise LimitError("the depth of nesting is", MAX_NESTING, line)
