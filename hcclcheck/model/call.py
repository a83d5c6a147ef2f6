"""One call of an algorithm, as a sweep makes it."""

from typing import NamedTuple

from hcclcheck.model.params import Params


class Call(NamedTuple):
    """Only C++ can tell calls apart by the fields after `params`."""

    params: Params
    entry: int = 0  # which of the subject's entries for that collective
    stream: int = 0  # which of the caller's streams. The caller puts each call after the one before.
    null_input: bool = False  # in a scatter, every rank but the root passes a null input


class Choice(NamedTuple):
    """How a library starts a call on rank 0."""

    algorithm: str = ""  # empty if the call ends before one is chosen
    is_refused: bool = False
    fails: bool = False
