"""What a command has to say about its input, apart from the cases and the errors."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hcclcheck.base.errors import InputWarning


@dataclass
class Remarks:
    show: Callable[[InputWarning], None] = lambda warning: None
    warnings: dict[InputWarning, None] = field(default_factory=dict)  # an ordered set
    # Files in a folder that were not read, because their names are not those of traces.
    left_out: list[str] = field(default_factory=list)

    def warn(self, warning: InputWarning) -> None:
        if warning not in self.warnings:
            self.warnings[warning] = None
            self.show(warning)
