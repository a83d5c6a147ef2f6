"""What `gen` and `sweep` share: the flags for uneven calls, and how an exception in an algorithm is shown."""

import re

import click

from hcclcheck.cli.values import Parsed, with_options
from hcclcheck.model.errors import InputError
from hcclcheck.model.params import Matrix
from hcclcheck.model.spelling import parse_number
from hcclcheck.reports.plain import printable


def _row(text: str) -> tuple[int, ...]:
    """`1,2,3`, `1 2 3` or `[1, 2, 3]`."""
    inner = text.strip().strip("[]{}()").replace("，", ",").strip().removesuffix(",")
    return tuple(map(parse_number, inner.split(",") if "," in inner else inner.split() or [""]))


def _rows(text: str) -> Matrix:
    """`1,2;3,4` or `[[1, 2], [3, 4]]`."""
    return tuple(map(_row, re.split(r"[;/]|[]})]\s*,?\s*[\[{(]", text.strip().strip("[]{}(); "))))


def _pairs(text: str) -> Matrix:
    """`0:1,2:3` or `[[0, 1], [2, 3]]`."""
    arrow = r"->|[:>-]"
    pairs = _rows(re.sub(arrow, " ", text.replace(",", ";")) if re.search(arrow, text) else text)
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("write each pair as SENDER:RECEIVER, as in 0:1,2:3")
    return pairs


_ROW, _ROWS = Parsed("N,N,...", _row), Parsed("N,N;N,N", _rows)

UNEVEN_KEYS = ("counts", "displs", "send_counts", "send_displs", "recv_displs", "pairs")

uneven_options = with_options(
    click.option("--counts", type=_ROW, help="allgatherv, reducescatterv: elements for each rank."),
    click.option("--displs", type=_ROW, help="Where those start, in elements. Packed by default."),
    click.option("--send-counts", type=_ROWS, help="alltoallv, alltoallvc: one row for each sender."),
    click.option("--send-displs", type=_ROWS, help="Where each rank's blocks start in its input."),
    click.option("--recv-displs", type=_ROWS, help="Where each rank's blocks start in its output."),
    click.option("--pairs", type=Parsed("S:R,...", _pairs), help="sendrecv: by default each rank sends to the next."),
)


def explain_user_error(error: InputError) -> None:
    """After an error's own line: the user's frames, if it is an exception in their code."""
    from hcclcheck.generate.user_code import UserCodeError

    for line in error.traceback if isinstance(error, UserCodeError) else ():
        click.echo(printable(line), err=True)
