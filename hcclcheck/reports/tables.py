"""Rows of text in columns."""

from collections.abc import Iterator, Sequence

from hcclcheck.reports.terminal import Part


def table_lines(rows: Sequence[Sequence[str]], heading: bool = True) -> Iterator[Sequence[Part]]:
    """The first and last columns are text, and those between are numbers."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for number, (first, *middle, last) in enumerate(rows):
        cells = (" " * (width - cell_len(cell)) + cell for cell, width in zip(middle, widths[1:], strict=False))
        padded = first + " " * (widths[0] - cell_len(first))
        yield [("  ".join([padded, *cells, last]), "bold" if heading and not number else "")]
