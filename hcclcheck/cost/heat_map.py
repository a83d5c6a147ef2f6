"""Bytes from rank to rank, as a picture in text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from hcclcheck.base.phrases import byte_size
from hcclcheck.reports.terminal import Part

_MOST_CELLS = 32
_STYLES = ("dim", "blue", "blue", "cyan", "cyan", "green", "green", "yellow", "bold yellow", "bold red")


def heat_map(links: Mapping[tuple[int, int], int], ranks: int) -> Iterator[Sequence[Part]]:
    """A grid of digits, which read without colour. With many ranks, a cell stands for a square of them."""
    span = -(-ranks // _MOST_CELLS)
    cells: Counter[tuple[int, int]] = Counter()
    for (src, dst), size in links.items():
        cells[src // span, dst // span] += size
    most, firsts = max(cells.values()), range(0, ranks, span)
    grouping = f"; a cell adds up {span} x {span} ranks" if span > 1 else ""
    yield [("Bytes on each link", "bold"), f" (row sends to column; 9 = {byte_size(most)}, . = none{grouping})"]
    width = len(str(firsts[-1]))
    step = 1 if width < 3 else 2
    yield [(f"  {'':{width}} " + "".join(f"{first:>{3}}".ljust(3 * step) for first in firsts[::step]), "dim")]
    for row, first in enumerate(firsts):
        grades = [-(-9 * cells[row, column] // most) for column in range(len(firsts))]
        yield [(f"  {first:>{width}} ", "dim"), *((f"{grade or '.':>3}", _STYLES[grade]) for grade in grades)]
