"""No command writes over a file that it reads. This is checked here, for all commands, before they start."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import click

from hcclcheck.base.errors import InputError
from hcclcheck.readers.folders import is_own_report, scan_folder
from hcclcheck.readers.formats import starts_as_trace

# By the names of the parameters. Every other parameter that is plain text may name a file to read.
_WRITTEN = ("output", "outputs", "perfetto", "save_params")
_NO_FILES = ("name_filter", "fault", "defines", "entries")
# The others write reports, which never replace a trace.
_WRITING_TRACES = ("gen", "convert", "plan")
# A program's imports and includes, and a log's graphs, are inputs too, though nobody names them.
_NEVER_WRITTEN = (
    ".py", ".dot", ".c", ".cc", ".cpp", ".cxx", ".asc", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".tpp",
)  # fmt: skip


def check_outputs(context: click.Context) -> None:
    """Raises InputError if a file that the command is to write must not be lost."""
    outputs = _outputs(context)
    seen = set()
    for path in outputs:
        real = os.path.realpath(path)
        if any(name.lower().removesuffix(".gz").endswith(_NEVER_WRITTEN) for name in (path, real)):
            raise InputError("no command writes Python, C++ or DOT files; name another file to write", path)
        if real in seen and (os.path.isfile(real) or not os.path.exists(real)):
            raise InputError("the command would write this file twice; name another file for one of them", path)
        seen.add(real)
    protect(_inputs(context, outputs))
    # A flag that is taken for a switch, as in `--perfetto *.yaml`, makes a trace the file to write.
    if context.info_name not in _WRITING_TRACES and (trace := next(filter(starts_as_trace, outputs), None)):
        raise InputError("this holds a trace, which the report would destroy; name another file to write", trace)


def protect(inputs: Iterable[str]) -> None:
    """Raises InputError if the running command is to write one of these files, under any name."""
    context = click.get_current_context(silent=True)
    outputs = {_identity(path): path for path in _outputs(context)} if context else {}
    outputs.pop(None, None)
    for source in inputs if outputs else ():
        if path := outputs.get(_identity(source)):
            raise InputError("this is an input of the command; name another file to write", path)


def _outputs(context: click.Context) -> list[str]:
    return [path for name in _WRITTEN for path in dict.fromkeys(_texts(context, name)) if path != "-"]


def _inputs(context: click.Context, outputs: Sequence[str]) -> Iterator[str]:
    for param in context.command.params:
        name = param.name or ""
        if param.type is not click.STRING or name in (*_WRITTEN, *_NO_FILES):
            continue
        for text in _texts(context, name):
            if not os.path.isdir(text):
                # The second is the file of `file.py:function`.
                yield from (text, text.rpartition(":")[0].removesuffix(":"))
            elif name == "paths" and not (folder := scan_folder(text, outputs)).is_operator:
                yield from folder.traces
            else:
                yield from _files_of_code(text)


def _files_of_code(folder: str) -> Iterator[str]:
    """C++ may include any file. Only what hcclcheck has written is taken to be none of its sources."""
    named_as_traces, others = scan_folder(folder)
    files = (file for file in (*named_as_traces, *others) if os.path.isfile(file) and os.path.getsize(file))
    return (file for file in files if not starts_as_trace(file) and not is_own_report(file))


def _texts(context: click.Context, name: str) -> Sequence[str]:
    value = context.params.get(name)
    return [value] if isinstance(value, str) else value or ()


def _identity(path: str) -> tuple[int, int] | None:
    """The device and inode of a plain file, or else None. `-` is standard input."""
    with suppress(OSError, ValueError):
        status = os.fstat(0) if path == "-" else os.stat(path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
