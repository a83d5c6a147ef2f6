"""The flags for uneven calls."""

import click

from hcclcheck.cli.values import Parsed, with_options
from hcclcheck.generate.axes import parse_pairs, parse_row, parse_rows

_ROW, _ROWS = Parsed("N,N,...", parse_row), Parsed("N,N;N,N", parse_rows)

uneven_options = with_options(
    click.option("--counts", type=_ROW, help="allgatherv, reducescatterv: elements for each rank."),
    click.option("--displs", type=_ROW, help="Where those start, in elements. Packed by default."),
    click.option("--send-counts", type=_ROWS, help="alltoallv, alltoallvc: one row for each sender."),
    click.option("--send-displs", type=_ROWS, help="Where each rank's blocks start in its input."),
    click.option("--recv-displs", type=_ROWS, help="Where each rank's blocks start in its output."),
    click.option("--pairs", type=Parsed("S:R,...", parse_pairs), help="sendrecv: each sender and its receiver."),
)
