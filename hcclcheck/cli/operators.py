"""The flags that say how a C++ operator is built, and which machine it sees."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import parse_choice
from hcclcheck.cli import values
from hcclcheck.cli.overwriting import protect
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.record.settings import DIE_LAYOUTS, SOCS, Settings
from hcclcheck.subjects.opening import Named, open_subject
from hcclcheck.subjects.subject import Subject

_SOC = values.Parsed(
    "name", lambda text: parse_choice("soc", text, SOCS, {soc[6:].replace("_", "").lower(): soc for soc in SOCS})
)
_DIES = values.Parsed("layout", lambda text: parse_choice("layout of dies", text, DIE_LAYOUTS))
_DEFAULTS = Settings()


def operator_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds -D, -I, --entry, --soc and --dies, and passes them as `settings`."""

    @functools.wraps(command)
    def with_settings(
        *,
        defines: tuple[str, ...],
        includes: tuple[str, ...],
        entries: tuple[str, ...],
        soc: str,
        dies: str,
        **flags: Any,
    ) -> Any:
        names = tuple(name.strip() for listed in entries for name in listed.split(","))
        return command(settings=Settings(defines, includes, names, soc, dies), **flags)

    return values.with_options(
        click.option("-D", "--define", "defines", multiple=True, metavar="NAME[=VALUE]",
                     help="C++: define a macro."),
        click.option("-I", "--include", "includes", multiple=True, metavar="FOLDER",
                     help="C++: look for headers there too."),
        click.option("--entry", "entries", multiple=True, metavar="NAME",
                     help="C++: the entry function, if its name is not standard. For sendrecv, SEND,RECV."),
        click.option("--soc", type=_SOC, default=_DEFAULTS.soc, help=f"C++: the chip, one of {', '.join(SOCS)}."),
        click.option("--dies", type=_DIES, default=_DEFAULTS.dies,
                     help="C++: by-layer puts each layer's links on one die, and mixed on both. [default: by-layer]"),
    )(with_settings)  # fmt: skip


def open_subjects(algorithms: Sequence[Named | None], settings: Settings) -> list[Subject]:
    """With a progress bar for those that have to be built."""
    with ProgressBar(label="building") as progress:
        step_done = functools.partial(progress.update, advance=1)
        subjects = [open_subject(algorithm, settings, step_done) for algorithm in dict.fromkeys(algorithms)]
    if settings != _DEFAULTS and not any(subject.machine for subject in subjects):
        raise InputError("-D, -I, --entry, --soc and --dies are for the folder of a C++ operator")
    protect(file for subject in subjects for file in subject.files)
    return subjects
