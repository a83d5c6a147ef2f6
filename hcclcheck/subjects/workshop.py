"""What a subject offers if it is built from sources: builds from edited ones, quick runs, and runs of one rank."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hcclcheck.model.stack import Frame
from hcclcheck.model.trace import Trace
from hcclcheck.record import editing, recording
from hcclcheck.record.editing import NotBuilt, Purpose, Repeated, Run

if TYPE_CHECKING:
    from hcclcheck.subjects.subject import Subject

# An edit of a header builds all its readers again.
_MOST_READERS = 8
# By path, the lines that have code, and whether each ran.
Coverage = Mapping[str, Mapping[int, bool]]
Record = Callable[["Subject"], Sequence[Trace]]


class Build(NamedTuple):
    subject: "Subject"
    operator: recording.Operator
    purpose: Purpose = Purpose.CHECKING


class Workshop:
    """A context manager. Its builds last until it ends. Files go by their absolute paths."""

    def __init__(self, operator: recording.Operator, subject_of: Callable[[recording.Operator], "Subject"]) -> None:
        # What runs here does not count as run by the sweep.
        self._operator = replace(operator, watch_folder=None)
        self._subject_of = subject_of
        self.counts_lines = operator.counts_lines  # else `watching` tells nothing
        self.unedited = self._as_build(self._operator)

    def __enter__(self) -> "Workshop":
        self._stack = ExitStack()
        folder = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="hcclcheck-"))
        self._rebuilder = editing.Rebuilder(self._operator, Path(os.path.realpath(folder)))
        self._resident = self._stack.enter_context(closing(editing.Resident()))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def files(self) -> list[str]:
        """Those of the user's that are worth a new build."""
        return sorted(file for file, readers in self._rebuilder.readers.items() if 0 < len(readers) <= _MOST_READERS)

    @property
    def effort(self) -> int:
        return self._rebuilder.effort

    def read_with(self, files: Collection[str]) -> list[str]:
        return self._rebuilder.read_with(files)

    def shown(self, path: str) -> str:
        """As reports and stacks spell it."""
        return self._operator.shown(path)

    def build(self, texts: Mapping[str, bytes], purpose: Purpose) -> Build:
        """With these texts in place of the files'. Raises NotBuilt."""
        return self._as_build(self._rebuilder.build(texts, purpose))._replace(purpose=purpose)

    def quickly(self, run: Run) -> AbstractContextManager[None]:
        """Within this block, traces come several times sooner, and have no stacks. They may raise Repeated."""
        return self._resident.recording(run)

    @contextmanager
    def watching(self, build: Build) -> Iterator[tuple[Build, Callable[[], Coverage]]]:
        """The build to run, and a function that tells what it has run so far."""
        with recording.watching(build.operator) as watch:
            yield self._as_build(watch.operator), watch.lines

    def output_of(self, rank: int, record: Record) -> str:
        """What the rank prints in the case that `record` makes."""
        return editing.output_of(editing.recorded(lambda: record(self.unedited.subject)).job, rank)

    def launch_notes(self, rank: int, record: Record, lacks_tasks: bool) -> list[str]:
        """What the rank's CCU kernels are given in that case, and with `lacks_tasks`, which tasks they skip."""
        return editing.launch_notes(lambda: record(self.unedited.subject), rank, lacks_tasks)

    def debug(self, rank: int, record: Record, stops: Sequence[Frame]) -> None:
        """Runs the rank under gdb. An operator gets the names of its variables, and a library those of the stops."""
        stops = [stop._replace(file=os.path.abspath(stop.file)) for stop in stops]
        is_small = len(self._operator.recipe.objects) <= 4 * _MOST_READERS
        files = [file for file in self.files if is_small or any(stop.file == file for stop in stops)]
        build = self.build({file: Path(file).read_bytes() for file in files}, Purpose.DEBUGGING)
        editing.debug(editing.recorded(lambda: record(build.subject)).job, rank, stops)

    def _as_build(self, operator: recording.Operator) -> Build:
        return Build(self._subject_of(operator), operator)
