"""The flags that say how a C++ operator is built, and which machine it sees."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from hcclcheck.base.spelling import parse_choice
from hcclcheck.cli import values
from hcclcheck.cli.overwriting import protect
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.record.settings import DIE_LAYOUTS, ENGINES, FABRICS, SOCS, Settings
from hcclcheck.subjects.opening import Named, open_all
from hcclcheck.subjects.subject import Subject

_SOC = values.Parsed(
    "name", lambda text: parse_choice("soc", text, SOCS, {soc[6:].replace("_", "").lower(): soc for soc in SOCS})
)
_DIES = values.Parsed("layout", lambda text: parse_choice("layout of dies", text, DIE_LAYOUTS))
_FABRIC = values.Parsed("name", lambda text: parse_choice("fabric", text, FABRICS))
_ENGINES = values.Parsed(
    "name,...", lambda text: [parse_choice("engine", name.strip(), ENGINES) for name in text.split(",")]
)
_DEFAULTS = Settings()


def operator_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and passes them as `settings`."""

    @functools.wraps(command)
    def with_settings(*, entries: tuple[str, ...], engines: tuple[list[str], ...], **flags: Any) -> Any:
        # The other flags have the names and the types of their fields.
        stated = {field: flags.pop(field) for field in Settings._fields if field in flags}
        named = tuple(dict.fromkeys(engine for listed in engines for engine in listed))
        settings = Settings(
            entries=tuple(name.strip() for listed in entries for name in listed.split(",")),
            engine=named[0] if named else "",
            engines=named,
            **{field: value for field, value in stated.items() if value is not None},
        )
        return command(settings=settings, **flags)

    return values.with_options(
        click.option("-D", "--define", "defines", multiple=True, metavar="NAME[=VALUE]",
                     help="C++: define a macro."),
        click.option("-I", "--include", "includes", multiple=True, metavar="FOLDER",
                     help="C++: look for headers there too."),
        click.option("--entry", "entries", multiple=True, metavar="NAME",
                     help="C++: the entry function, if its name is not standard. For sendrecv, SEND,RECV."),
        click.option("--soc", type=_SOC, default=_DEFAULTS.soc, help=f"C++: the chip, one of {', '.join(SOCS)}."),
        click.option("--dies", type=_DIES, default=_DEFAULTS.dies,
                     help="C++: by-layer puts each layer's links on one die; mixed and halves use both. "
                          "[default: by-layer]"),
        click.option("--fabric", type=_FABRIC, help=f"C++: how the ranks are linked, one of {', '.join(FABRICS)}."),
        click.option("--engine", "engines", type=_ENGINES, multiple=True,
                     help=f"C++: the communicator's engine, of {', '.join(ENGINES)}. A library's sweep takes several."),
        click.option("--select", metavar="ALGORITHM",
                     help="A library: only this algorithm. It is forced if the selector does not choose it."),
        click.option("--build", "builds", multiple=True, metavar="FILE",
                     help="A library: one more compile_commands.json of it, such as the kernel's."),
        click.option("--cores", type=click.IntRange(1, 1024), default=_DEFAULTS.cores, metavar="N",
                     help=f"C++: the vector cores that AIV kernels may use. [default: {_DEFAULTS.cores}]"),
        click.option("--auto-sync", is_flag=True, help="C++: the AIV kernels are compiled with --cce-auto-sync."),
        click.option("--count-in-bytes", is_flag=True, help="C++: the entry takes its count in bytes."),
    )(with_settings)  # fmt: skip


def open_subjects(algorithms: Sequence[Named | None], settings: Settings) -> list[Subject]:
    """With a progress bar for those that have to be built. No output may replace one of their files."""
    with ProgressBar(label="building") as progress:
        subjects = open_all(algorithms, settings, functools.partial(progress.update, advance=1))
    protect(file for subject in subjects for file in subject.files)
    return subjects
