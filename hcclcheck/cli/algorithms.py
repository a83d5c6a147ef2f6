"""Lets a command that reads traces take an algorithm too, as `sweep` does."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.config import config_option
from hcclcheck.cli.keywords import options_by_name, typed_keywords
from hcclcheck.cli.operators import open_subjects, operator_options
from hcclcheck.cli.overwriting import protect
from hcclcheck.cli.selection import selection_options
from hcclcheck.cli.sweep_flags import request_for
from hcclcheck.model.trace import Case
from hcclcheck.subjects.opening import names_an_algorithm
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.request import Request

# It gives those cases of an algorithm that a command works on.
Chooser = Callable[[Request, Subject], Iterable[Case]]

_ALGORITHM_OPTIONS = values.with_options(
    click.option("--size", expose_value=False, help="For an algorithm: bytes of the whole buffer, as in 400MiB+4."),
    click.option("--option", multiple=True, expose_value=False, metavar="NAME=VALUE", help="For an algorithm."),
    operator_options,
    config_option,
)
# To a sweep, this means something else.
_NOT_FOR_THE_SWEEP = "network"


def algorithm_options(choose: Chooser | None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """As `selection_options`, for a command that is a `KeepsFlags`. With no chooser, it opens algorithms itself."""

    def cases_of(path: str) -> Iterable[Case] | None:
        return choose(*open_algorithm(path)) if choose and names_an_algorithm(path) else None

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_algorithms(*, selection: Selection, settings: object, **flags: Any) -> Any:
            _need_algorithm_for_its_flags(click.get_current_context())
            return command(selection=replace(selection, cases_of_algorithm=cases_of), **flags)

        return selection_options(_ALGORITHM_OPTIONS(with_algorithms))

    return decorate


def open_algorithm(path: str) -> tuple[Request, Subject]:
    """With the sweep that the running command's flags, and the algorithm's file of settings, ask for."""
    typed = typed_keywords(click.get_current_context())
    if "params" in typed:
        raise InputError("--params is for traces; give an algorithm its parameters with flags", path)
    request, configs = request_for([path], {name: value for name, value in typed.items() if name != _NOT_FOR_THE_SWEEP})
    protect(configs)
    for config in configs:
        values.tell(f"note: settings from {config}")
    (subject,) = open_subjects([path], request.settings)
    return replace(request, speeds=None), subject


def _need_algorithm_for_its_flags(context: click.Context) -> None:
    only_for_algorithms = options_by_name(click.command()(_ALGORITHM_OPTIONS(lambda: None)))
    stray = [name for name in typed_keywords(context) if name in only_for_algorithms]
    arguments = [
        context.params[param.name or ""] for param in context.command.params if isinstance(param, click.Argument)
    ]
    paths = [path for value in arguments for path in ([value] if isinstance(value, str) else value)]
    if stray and not any(map(names_an_algorithm, paths)):
        raise click.UsageError(f"--{stray[0].replace('_', '-')} is for an algorithm, and not for a trace")
