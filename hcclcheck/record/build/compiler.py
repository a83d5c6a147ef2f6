"""Compiles and links through the cache, and asks the compiler which files went into each result."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from hcclcheck.base.errors import InputError
from hcclcheck.record.build.cache import Built, Cache, digest
from hcclcheck.record.build.errors import build_error
from hcclcheck.record.build.tools import Tools, Word, find_compiler

_SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_NO_ROOM = re.compile(rb"No space left on device|Disk quota exceeded")
_SEARCH_FOLDER = re.compile(r'^ (\S.*)$|^ignoring nonexistent directory "(.*)"$', re.MULTILINE)
_PROBED_HEADER = re.compile(rb'__has_include\s*\(\s*[<"]([^>"]+)')


class Compiler:
    """`shown` puts the user's spelling of paths into the text of an error."""

    def __init__(self, shown: Callable[[str], str]) -> None:
        self._command = find_compiler()
        self._shown = shown
        self.cache = Cache()
        # With its temporary files in the cache, a full disk can only be that of the cache.
        self.tools = Tools(TMPDIR=str(self.cache.folder))
        self.identity = (self._command, self.run(["--version"]), self.run(["-dumpmachine"]))
        self.is_clang = b"clang" in self.identity[1]

    def compile(self, source: Path, flags: Sequence[Word]) -> Built:
        # With -MMD, the compiler would not list the headers in -isystem folders.
        arguments = [*(flag for flag in flags if flag != "-MMD"), "-x", "c++", source]

        def build() -> tuple[Built, set[str]]:
            with self.cache.draft() as rule:
                done = self.tools.run([*self._command, *arguments, "-E", "-v", "-MD", "-MT", "object", "-MF", rule])
                # A failure is repeated without -v, so that its message holds only the errors.
                text = self.run([*arguments, "-E"]) if done.returncode else done.stdout
                files = _prerequisites(os.fsdecode(rule.read_bytes()))

            def make(draft: Path) -> None:
                self.run([*arguments, "-g1", "-c", "-o", draft])
                if self.run([*arguments, "-E"]) != text:
                    raise InputError("it was changed while it was being compiled; run the command again", str(source))

            # The preprocessed text holds every header, with its path and its lines.
            path = self.cache.get(f"{digest(self.identity, arguments, text)}.o", make)
            return Built(path, files), _header_folders(files, os.fsdecode(done.stderr))

        return self._unless_unchanged(arguments, build)

    def link(self, name: str, arguments: Sequence[Word]) -> Built:
        def build() -> tuple[Built, set[str]]:
            with self.cache.draft() as draft:
                lines = os.fsdecode(self.run([*arguments, "-Wl,-t,-t", "-o", draft])).splitlines()
                path = self.cache.get(f"{digest(draft.read_bytes())}-{name}", draft.replace)
            # A member of an archive is listed as `(archive)member` or `archive(member)`.
            parts = {part for line in lines for part in (line, *re.split(r"[()]", line))}
            files = [part for part in parts if os.path.isfile(part) and Path(part).parent != self.cache.folder]
            words = [word for argument in map(str, arguments) for word in argument.split(",")]
            searched = {word[2:] or following for word, following in pairwise(words) if word.startswith("-L")}
            return Built(path, files), searched | set(map(os.path.dirname, files))

        return self._unless_unchanged([name, *arguments], build)

    def run(self, arguments: Sequence[Word]) -> bytes:
        """Returns the compiler's output. Raises InputError if it fails."""
        done = self.tools.run([*self._command, *arguments])
        if not done.returncode:
            return done.stdout
        if no_room := _NO_ROOM.search(done.stderr):
            raise self.cache.unwritable(no_room[0].decode())
        raise build_error(self._shown(done.stderr.decode(errors="replace")))

    def _unless_unchanged(self, arguments: Sequence[Word], build: Callable[[], tuple[Built, set[str]]]) -> Built:
        key = digest(self.identity, arguments, os.getcwd(), [os.environ.get(name) for name in _SEARCH_VARIABLES])
        # The compiler does not list itself, nor the files that hold its flags.
        unlisted = [word[1:] for word in map(str, arguments) if word.startswith("@")]
        unlisted += filter(None, map(shutil.which, self._command))
        return self.cache.unless_unchanged(key, build, unlisted)


def _prerequisites(rule: str) -> list[str]:
    """The files after the colon of a rule for make."""
    listed = rule.replace("\\\n", " ").partition(":")[2].partition("\n")[0]
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in re.findall(r"(?:\\ |[^ ])+", listed)]


def _header_folders(files: Sequence[str], verbose_output: str) -> set[str]:
    """The folders in which a new file could take the place of one of these, or change what `__has_include` says."""
    preamble, _, listed = verbose_output.partition("search starts here:")
    matches = _SEARCH_FOLDER.findall(listed) + [match for match in _SEARCH_FOLDER.findall(preamble) if match[1]]
    searched = {os.path.join(present or absent, "") for present, absent in matches}
    names = {file.removeprefix(folder) for file in files for folder in searched if file.startswith(folder)}
    names |= {os.fsdecode(name) for file in files for name in _PROBED_HEADER.findall(Path(file).read_bytes())}
    subfolders = {"", *map(os.path.dirname, names)}
    return {os.path.join(folder, sub) for folder in {*searched, *map(os.path.dirname, files)} for sub in subfolders}
