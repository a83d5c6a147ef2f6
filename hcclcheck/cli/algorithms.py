"""Lets a command that reads traces take an algorithm too, as `sweep` does."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.config import config_option
from hcclcheck.cli.keywords import typed_keywords
from hcclcheck.cli.operators import open_subjects, operator_options
from hcclcheck.cli.overwriting import protect
from hcclcheck.cli.selection import selection_options
from hcclcheck.model.trace import Case
from hcclcheck.reports.plain import printable
from hcclcheck.subjects.opening import names_an_algorithm
from hcclcheck.subjects.subject import Subject

if TYPE_CHECKING:
    from hcclcheck.sweep.request import Request

_ONLY_FOR_ALGORITHMS = (
    "size",
    "option",
    "config",
    "define",
    "include",
    "entry",
    "soc",
    "dies",
    "fabric",
    "engine",
    "select",
    "build",
)
# These mean something else to a sweep.
_NOT_FOR_THE_SWEEP = ("network",)


def algorithm_options(chooser: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """As `selection_options`. `chooser` names the function of `sweep.choosing` that gives an algorithm's cases.

    The command has to be a `KeepsFlags`.
    """

    def cases_of(path: str) -> Iterable[Case] | None:
        if not names_an_algorithm(path):
            return None
        from hcclcheck.sweep import choosing

        cases: Iterable[Case] = getattr(choosing, chooser)(*open_algorithm(path))
        return cases

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_algorithms(
            *, selection: Selection, settings: object, size: object, tuning: object, **flags: Any
        ) -> Any:
            paths = [*flags.get("paths", ()), *(flags[name] for name in ("path", "a", "b") if name in flags)]
            stray = [name for name in typed_keywords(click.get_current_context()) if name in _ONLY_FOR_ALGORITHMS]
            if stray and not any(map(names_an_algorithm, paths)):
                raise click.UsageError(f"--{stray[0]} is for an algorithm, and not for a trace")
            return command(selection=replace(selection, cases_of_algorithm=cases_of), **flags)

        return values.with_options(
            selection_options,
            click.option("--size", help="For an algorithm: bytes of the whole buffer, as in 400MiB+4."),
            click.option(
                "--option", "tuning", multiple=True, metavar="NAME=VALUE", help="For an algorithm, as in sweep."
            ),
            operator_options,
            config_option,
        )(with_algorithms)

    return decorate


def open_algorithm(path: str) -> "tuple[Request, Subject]":
    """With the sweep that the running command's flags, and the algorithm's file of settings, ask for."""
    from hcclcheck.cli.sweep_flags import request_for

    typed = typed_keywords(click.get_current_context())
    if "params" in typed:
        raise InputError("--params is for traces; give an algorithm its parameters with flags", path)
    keywords = {name: value for name, value in typed.items() if name not in _NOT_FOR_THE_SWEEP}
    request, configs = request_for([path], keywords)
    protect(configs)
    for config in configs:
        click.echo(printable(f"note: settings from {config}"), err=True)
    (subject,) = open_subjects([path], request.settings)
    return replace(request, speeds=None), subject
