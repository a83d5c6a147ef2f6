"""Compiles and links through the cache, and asks the compiler which files went into each result."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from subprocess import CompletedProcess
from typing import NamedTuple

from hcclcheck.base.errors import InputError, InputWarning, UserCodeError
from hcclcheck.record.build.cache import Built, Cache, digest
from hcclcheck.record.build.errors import build_error, warnings_in
from hcclcheck.record.build.tools import Tools, Word, find_compiler, words_of

COMMON_HEADER = "common.h"
_SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_NO_ROOM = re.compile(rb"No space left on device|Disk quota exceeded")
_SEARCH_FOLDER = re.compile(r'^ (\S.*)$|^ignoring nonexistent directory "(.*)"$', re.MULTILINE)
PROBED_HEADER = re.compile(rb'__has_include\s*\(\s*[<"]([^>"]+)')
_PLAIN_MESSAGES = ("-fdiagnostics-color=never", "-fmessage-length=0")
# It lies beside the object, so that a build from the cache gives the same warnings.
_MESSAGES = "messages.txt"


class Compiled(NamedTuple):
    path: Path
    files: Sequence[str]  # those that went into it
    warnings: Sequence[InputWarning]


class Compiler:
    """`shown` puts the user's spelling of paths into the text of an error."""

    def __init__(self, shown: Callable[[str], str]) -> None:
        self._command = find_compiler()
        self._shown = shown
        self.user_flags = words_of("CXXFLAGS")
        self.search_paths = [os.environ.get(name) for name in _SEARCH_VARIABLES]
        self.cache = Cache()
        # With its temporary files in the cache, a full disk can only be that of the cache.
        self.tools = Tools(TMPDIR=str(self.cache.folder))
        self.identity = (self._command, self.run(["--version"]), self.run(["-dumpmachine"]))
        self.is_clang = b"clang" in self.identity[1]

    def compile(self, source: Path, flags: Sequence[Word]) -> Compiled:
        # With -MMD, the compiler would not list the headers in -isystem folders.
        arguments = [*(flag for flag in flags if flag != "-MMD"), "-x", "c++", source]

        def object_folder(text: bytes) -> Path:
            # The preprocessed text holds every header, with its path and its lines.
            name = digest(self.identity, arguments, text)

            def make(draft: Path) -> None:
                draft.mkdir()
                compiled = self._succeed([*arguments, "-g1", *_PLAIN_MESSAGES, "-c", "-o", draft / f"{name}.o"])
                (draft / _MESSAGES).write_bytes(compiled.stderr)
                if self.run([*arguments, "-E"]) != text:
                    raise InputError("it was changed while it was being compiled; run the command again", str(source))

            return self.cache.get(name, make)

        folder, files = self.from_preprocessed("compile", arguments, object_folder)
        messages = os.fsdecode((folder / _MESSAGES).read_bytes())
        return Compiled(folder / f"{folder.name}.o", files, warnings_in(messages))

    def from_preprocessed(self, purpose: str, arguments: Sequence[Word], derive: Callable[[bytes], Path]) -> Built:
        """What `derive` puts into the cache for the preprocessed text. Neither runs again until a file changes."""

        def build() -> tuple[Built, set[str]]:
            with self.cache.draft() as rule:
                done = self.tools.run([*self._command, *arguments, "-E", "-v", "-MD", "-MT", "object", "-MF", rule])
                # A failure is repeated without -v, so that its message holds only the errors.
                text = self.run([*arguments, "-E"]) if done.returncode else done.stdout
                files = prerequisites(rule)
            return Built(derive(text), files), _header_folders(files, os.fsdecode(done.stderr))

        return self._unless_unchanged([purpose, *arguments], build)

    def precompile(self, names: Sequence[str], flags: Sequence[str], folder: Path) -> None:
        """Makes the folder. Its COMMON_HEADER includes these standard headers, which are then parsed already."""
        folder.mkdir()
        header = folder / COMMON_HEADER
        header.write_text("".join(f"#include <{name}>\n" for name in names))
        self.run([*flags, "-x", "c++-header", header, "-o", f"{header}.gch"])

    def output(self, name: str, arguments: Sequence[Word]) -> Path:
        """The file that the compiler writes for these arguments. Its name must tell all that goes into it."""
        return self.cache.get(name, lambda draft: self.run([*arguments, "-o", draft]))

    def archive(self, objects: Sequence[Path]) -> Path:
        def make(draft: Path) -> None:
            if (done := self.tools.run(["ar", "rcs", draft, *objects])).returncode:
                raise self.cache.unwritable(done.stderr.decode(errors="replace").strip())

        return self.cache.get(f"{digest(objects)}.a", make)

    def can_build(self, flags: Sequence[str]) -> bool:
        """Whether it builds a program with these flags. Only a yes is cached, as a missing package may be installed."""

        def make(draft: Path) -> None:
            source = self.cache.file_with("int main() {}\n", "-empty.cc")
            self.run([*flags, source, "-o", draft])
            draft.write_bytes(b"")

        try:
            self.cache.get(f"{digest(self.identity, flags)}-works", make)
        except UserCodeError:
            return False
        return True

    def link(self, name: str, arguments: Sequence[Word]) -> Built:
        def build() -> tuple[Built, set[str]]:
            with self.cache.draft() as draft:
                lines = os.fsdecode(self.run([*arguments, "-Wl,-t,-t", "-o", draft])).splitlines()
                path = self.cache.get(f"{digest(draft.read_bytes())}-{name}", draft.replace)
            # A member of an archive is listed as `(archive)member` or `archive(member)`.
            parts = {part for line in lines for part in (line, *re.split(r"[()]", line))}
            files = [part for part in parts if os.path.isfile(part) and self.cache.folder not in Path(part).parents]
            words = [word for argument in map(str, arguments) for word in argument.split(",")]
            searched = {word[2:] or following for word, following in pairwise(words) if word.startswith("-L")}
            return Built(path, files), searched | set(map(os.path.dirname, files))

        return self._unless_unchanged([name, *arguments], build)

    def run(self, arguments: Sequence[Word]) -> bytes:
        """Returns the compiler's output. Raises InputError if it fails."""
        return self._succeed(arguments).stdout

    def _succeed(self, arguments: Sequence[Word]) -> CompletedProcess[bytes]:
        done = self.tools.run([*self._command, *arguments])
        if not done.returncode:
            return done
        if no_room := _NO_ROOM.search(done.stderr):
            raise self.cache.unwritable(no_room[0].decode())
        raise build_error(self._shown(done.stderr.decode(errors="replace")))

    def _unless_unchanged(self, arguments: Sequence[Word], build: Callable[[], tuple[Built, set[str]]]) -> Built:
        key = digest(self.identity, arguments, os.getcwd(), self.search_paths)
        # The compiler does not list itself.
        programs = list(filter(None, map(shutil.which, self._command)))
        return self.cache.unless_unchanged(key, build, programs)


def prerequisites(rule: Path) -> list[str]:
    """The files after the colon of a rule for make."""
    listed = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition(":")[2].partition("\n")[0]
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in re.findall(r"(?:\\ |[^ ])+", listed)]


def _header_folders(files: Sequence[str], verbose_output: str) -> set[str]:
    """The folders in which a new file could take the place of one of these, or change what `__has_include` says."""
    preamble, _, listed = verbose_output.partition("search starts here:")
    matches = _SEARCH_FOLDER.findall(listed) + [match for match in _SEARCH_FOLDER.findall(preamble) if match[1]]
    searched = {os.path.join(present or absent, "") for present, absent in matches}
    names = {file.removeprefix(folder) for file in files for folder in searched if file.startswith(folder)}
    names |= {os.fsdecode(name) for file in files for name in PROBED_HEADER.findall(Path(file).read_bytes())}
    subfolders = {"", *map(os.path.dirname, names)}
    return {os.path.join(folder, sub) for folder in {*searched, *map(os.path.dirname, files)} for sub in subfolders}
