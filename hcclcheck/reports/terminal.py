"""Lines of styled text: coloured by rich on a terminal, plain and unwrapped in a pipe."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO

from hcclcheck.reports.plain import printable, without_ci_commands, without_controls

if TYPE_CHECKING:
    from rich.console import Console

# Plain text, or (text, rich style).
Part = str | tuple[str, str]
Lines = Iterator[Sequence[Part]]


def unstyled(parts: Sequence[Part]) -> str:
    return printable("".join(part if isinstance(part, str) else part[0] for part in parts))


class Terminal:
    """Text is never read as markup. Control characters and commands for a CI runner are shown, not sent."""

    def __init__(self, color: str = "auto", file: TextIO | None = None) -> None:
        self.file = file or sys.stdout
        # Many tools take FORCE_COLOR=0 for "no".
        forced = os.environ.get("FORCE_COLOR", "").lower() not in ("", "0", "false")
        able = self.file.isatty() and os.environ.get("TERM") != "dumb"
        wanted = (forced or able) and not os.environ.get("NO_COLOR")
        self.colored = color == "always" or (color == "auto" and wanted)
        self._console: Console | None = None

    def line(self, *parts: Part) -> None:
        if not self.colored:
            self.file.write(unstyled(parts).rstrip() + "\n")
            return
        from rich.console import Console
        from rich.text import Text

        if self._console is None:
            self._console = Console(force_terminal=True, no_color=False, color_system="256", soft_wrap=True)
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        # Captured, because rich would end the process on a closed pipe.
        with self._console.capture() as captured:
            self._console.print(Text.assemble(*((without_controls(text), style) for text, style in styled)))
        self.file.write(without_ci_commands(captured.get()))

    def lines(self, lines: Iterable[Sequence[Part]]) -> None:
        for parts in lines:
            self.line(*parts)

    def flush(self) -> None:
        self.file.flush()
