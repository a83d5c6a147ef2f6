"""The flags for uneven calls."""

import click

from hcclcheck.cli.values import Parsed, imported_late, with_options

_AXES = "hcclcheck.generate.axes"
_ROW = Parsed("N,N,...", imported_late(_AXES, "parse_row"))
_ROWS = Parsed("N,N;N,N", imported_late(_AXES, "parse_rows"))
_PAIRS = Parsed("S:R,...", imported_late(_AXES, "parse_pairs"))

uneven_options = with_options(
    click.option("--counts", type=_ROW, help="allgatherv, reducescatterv: elements for each rank."),
    click.option("--displs", type=_ROW, help="Where those start, in elements. Packed by default."),
    click.option("--send-counts", type=_ROWS, help="alltoallv, alltoallvc: one row for each sender."),
    click.option("--send-displs", type=_ROWS, help="Where each rank's blocks start in its input."),
    click.option("--recv-displs", type=_ROWS, help="Where each rank's blocks start in its output."),
    click.option("--pairs", type=_PAIRS, help="sendrecv: each sender and its receiver."),
)
