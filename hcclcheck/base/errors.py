"""The one error that bad input raises, and the warning for input that has no effect."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class InputError(ValueError):
    """A file, parameter or request that cannot be used. The message names the cause."""

    traceback: tuple[str, ...] = ()  # the details of an error in the user's code, as lines of text

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message, file, line)
        self.message = message
        self.file = file
        self.line = line

    def at(self, file: str | None, line: int | None = None) -> "InputError":
        """The same error, with a place filled in where it has none."""
        if self.file is not None and self.file != file:
            return self
        return InputError(self.message, file, self.line or line)

    def __str__(self) -> str:
        return _with_place(self.message, self.file, self.line)


@contextmanager
def placed(file: str | None = None, line: int | None = None, key: str = "") -> Iterator[None]:
    """Gives an InputError from the block this place, where it has none, and puts `key` before its message."""
    try:
        yield
    except InputError as error:
        named = InputError(f"{key}: {error.message}", error.file, error.line) if key else error
        raise named.at(file, line) from None


class KeyMistake(InputError):
    """Its line is that of `key`, which the message names."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key, self.args = key, (message, key)


class Unsupported(InputError):
    """Raised by an algorithm for a shape that it does not serve. `gen` refuses the shape, and `sweep` skips it."""


class UserCodeError(InputError):
    """A user's algorithm raises an exception or does not build."""


class InputWarning(NamedTuple):
    """Input that can be used, but may not do what its author meant."""

    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        return _with_place(self.message, self.file, self.line)


def _with_place(message: str, file: str | None, line: int | None) -> str:
    place = ":".join(str(part) for part in (file, line) if part is not None)
    return f"{place}: {message}" if place else message
