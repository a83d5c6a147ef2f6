"""The flags that say how a C++ operator is built, and which machine it sees."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from hcclcheck.base.spelling import parse_choice
from hcclcheck.cli import values
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.record.settings import DIE_LAYOUTS, SOCS, Settings

if TYPE_CHECKING:
    from hcclcheck.generate.catalog import Prepared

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
        click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="C++: define a macro."),
        click.option("-I", "includes", multiple=True, metavar="FOLDER", help="C++: look for headers there too."),
        click.option("--entry", "entries", multiple=True, metavar="NAME",
                     help="C++: the entry function, if its name is not standard. For sendrecv, SEND,RECV."),
        click.option("--soc", type=_SOC, default=_DEFAULTS.soc, help=f"C++: the chip, one of {', '.join(SOCS)}."),
        click.option("--dies", type=_DIES, default=_DEFAULTS.dies,
                     help="C++: by-layer puts each layer's links on one die, and mixed on both. [default: by-layer]"),
    )(with_settings)  # fmt: skip


def prepare_all(algorithms: Sequence[str], settings: Settings) -> "list[Prepared]":
    """Builds those that are C++ operators."""
    from hcclcheck.generate import catalog

    with ProgressBar(label="building") as progress:
        prepared = [
            catalog.prepare(algorithm, settings, lambda step: progress.update(step, advance=1))
            for algorithm in algorithms
        ]
    if settings != _DEFAULTS and not any(map(catalog.operator_of, prepared)):
        raise click.UsageError("-D, -I, --entry, --soc and --dies are for the folder of a C++ operator")
    return prepared
