"""Tables that fit the width of a terminal, with nothing left out."""

from collections.abc import Sequence
from textwrap import wrap

from hcclcheck.reports.tables import table_lines
from hcclcheck.reports.terminal import Lines

WIDTH = 120
_GAP = 2
# A last column that is wider than this is wrapped before the first one loses room.
_LAST_COLUMN = 44


def fitted_table(rows: Sequence[Sequence[str]]) -> Lines:
    """As `table_lines`. A first cell that is too long gets a line of its own, and a last cell is wrapped."""
    from rich.cells import cell_len, chop_cells

    _, *middle, last_width = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    room = WIDTH - sum(middle) - _GAP * (len(middle) + 1)
    first_room = room - min(last_width, _LAST_COLUMN)
    first_width = max((width for row in rows if (width := cell_len(row[0])) <= first_room), default=0)
    blanks = [""] * len(middle)
    cells: list[list[str]] = []
    above: dict[int, str] = {}  # by the number of the row that it stands above
    for first, *figures, last in rows:
        if cell_len(first) > first_room:
            above[len(cells)], first = first, ""
        start, *rest = wrap(last, room - first_width, break_on_hyphens=False) or [""]
        cells += [[first, *figures, start], *(["", *blanks, part] for part in rest)]
    for number, line in enumerate(table_lines(cells)):
        if number in above:
            yield from ([part] for part in chop_cells(above[number], WIDTH))
        yield line
