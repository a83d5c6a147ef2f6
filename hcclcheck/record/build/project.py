"""What is to be built, wherever that was learnt. All paths are absolute."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# The names of the two libraries that the recorder loads: that of the entries, and that of the AICPU kernels.
HOST_LIBRARY, DEVICE_LIBRARY = "host", "device"
# That of the AIV kernels.
VECTOR_LIBRARY = "vector"


class Unit(NamedTuple):
    source: Path
    flags: tuple[str, ...]  # its include folders and macros


class Library(NamedTuple):
    name: str
    units: Sequence[Unit]
    needs: Sequence[str] = ()  # the earlier libraries that it is linked with
    is_optional: bool = False  # an error in it matters only if it is loaded
    spare_units: Sequence[Unit] = ()  # each is linked only if it defines something that is needed


class Project(NamedTuple):
    folder: str  # as the user wrote it
    root: Path
    libraries: Sequence[Library]
    config_names: Sequence[str] = ()  # of its .json files
    checks_behaviour: bool = True  # undefined behaviour fails; the build takes longer
    counts_lines: bool = True  # a watch can tell which lines ran
    vector_units: Sequence[Unit] = ()  # the files of its AIV kernels
