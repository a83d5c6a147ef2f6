"""How an operator's libraries were made, so that they can be made again from edited sources."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Compilation(NamedTuple):
    sources: Sequence[Path]
    flags: Sequence[str]
    files: Sequence[str]  # all that went into it
    last_flags: Sequence[str] = ()  # they win over those of any later build
    ending: Sequence[Path] = ()  # files of ours that follow its one source


@dataclass
class Recipe:
    objects: dict[Path, Compilation] = field(default_factory=dict)
    archives: dict[Path, Sequence[Path]] = field(default_factory=dict)  # their objects
    links: dict[Path, Sequence[str]] = field(default_factory=dict)  # the arguments for each library, in their order
