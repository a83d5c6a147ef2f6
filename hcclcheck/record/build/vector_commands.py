"""Finds the AIV kernels of a CMake build. Their compiler is a custom command, so compile_commands.json lacks them."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hcclcheck.record.build.database import is_toolkit_folder, split_command
from hcclcheck.record.build.project import Unit
from hcclcheck.record.settings import Settings

_COMMAND = re.compile(r"(?:cd (?P<folder>\S+|\"[^\"]*\") && )?\S*\b(?:ccec|bisheng)\"? (?P<words>[^&\n]*)")
_SUFFIXES = (".h", ".cc", ".cpp", ".cce", ".asc")
_ARCHITECTURES = {"Ascend950": "dav-c310"}
_OLDER_ARCHITECTURE = "dav-c220"


def find_kernel_units(databases: Sequence[str], root: Path, settings: Settings, binaries: Sequence[str]) -> list[Unit]:
    """Those for the chip that give one of the binaries which the host names. A file that is built twice counts once."""
    chip = _ARCHITECTURES.get(settings.soc, _OLDER_ARCHITECTURE)
    named = set(map(os.path.basename, binaries))
    units: dict[Path, Unit] = {}
    for folder, words in (command for database in databases for command in _commands(Path(database).parent)):
        output = next((word for word in words if word.endswith(".o")), "")
        # The compiler's output is linked once more, under a name without the suffix.
        binary = os.path.basename(output).replace("_tmp.o", ".o")
        sources = [word for word in words if word.endswith(_SUFFIXES) and not word.startswith("-")]
        if sources and any(chip in word for word in words) and binary in named:
            source = Path(os.path.normpath(folder / sources[0]))
            searched = [os.path.normpath(folder / word[2:]) for word in words if word.startswith("-I")]
            flags = [f"-I{os.path.abspath(include)}" for include in settings.includes]
            flags += [f"-I{include}" for include in searched if _is_users(include, root)]
            flags += [word for word in words if word.startswith("-D")]
            units.setdefault(source, Unit(source, (*flags, *(f"-D{define}" for define in settings.defines))))
    return list(units.values())


def _is_users(folder: str, root: Path) -> bool:
    return not is_toolkit_folder(folder, root) and not os.path.isfile(os.path.join(folder, "kernel_operator.h"))


def _commands(build: Path) -> Iterator[tuple[Path, list[str]]]:
    """The folder and the words of each."""
    for recipe in sorted([*build.glob("build.ninja"), *build.glob("**/CMakeFiles/*.dir/build.make")]):
        for line in os.fsdecode(recipe.read_bytes()).splitlines():
            if "--cce-aicore-arch" in line and (command := _COMMAND.search(line)):
                yield build.absolute() / (command["folder"] or "").strip('"'), split_command(command["words"])
