"""The limits on one YAML or JSON document. docs/limits.md lists them for users."""

from hcclcheck.base.errors import InputError

MAX_TEXT_CHARS = 1 << 30
MAX_NESTING = 32
MAX_VALUES = 4_000_000
MAX_ALIASED_VALUES = 2_000_000


class LimitError(InputError):
    """Past a limit, so there is no use in reading on or in trying another syntax."""

    @classmethod
    def past(cls, what: str, limit: int, line: int) -> "LimitError":
        return cls(f"{what} past the limit of {limit:,}", line=line)


class AliasLimitError(LimitError):
    """Aliases expand to too much."""


class YamlDepthError(LimitError):
    """Within our limit of nesting, but past that of libyaml."""


class Budget:
    """Counts what has been read, so that a refusal comes before the memory is spent."""

    def __init__(self, most_nesting: int | None = None, most_values: int | None = None) -> None:
        self.most_nesting = most_nesting or MAX_NESTING
        self._most_values = most_values or MAX_VALUES
        self.values = 0  # those that are held as nodes
        self._aliased = 0

    def spend_values(self, count: int, line: int) -> None:
        self.values += count
        if self.values > self._most_values:
            raise LimitError.past("the number of values outside tasks and streams is", self._most_values, line)

    def spend_aliased(self, count: int, line: int) -> None:
        self._aliased += count
        if self._aliased > MAX_ALIASED_VALUES:
            raise AliasLimitError.past("the number of values that aliases expand to is", MAX_ALIASED_VALUES, line)

    def check_nesting(self, depth: int, line: int) -> None:
        if depth > self.most_nesting:
            raise LimitError.past("the depth of nesting is", self.most_nesting, line)
