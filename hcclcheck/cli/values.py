"""Flags that several commands share, and the types of their values."""

import re
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

import click

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.base.limits import MAX_RANKS, check_limit
from hcclcheck.base.spelling import parse_number
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import parse_collective, parse_dtype, parse_operator
from hcclcheck.reports.plain import printable
from hcclcheck.reports.terminal import Terminal
from hcclcheck.reports.text import write_warning

_IN_BYTES = re.compile(r"[0-9]\s*[kmgt]i?b\b", re.IGNORECASE)

Command = TypeVar("Command", bound=Callable[..., Any])


class Parsed(click.ParamType[Any]):
    """A flag's value, read by a function that raises InputError."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except InputError as error:
            self.fail(error.message, param, ctx)


def _parse_ranks(text: str) -> int:
    ranks = parse_number(text)
    check_limit("ranks", ranks, MAX_RANKS)
    if not ranks:
        raise InputError("there must be at least 1 rank")
    return ranks


def tell(text: str) -> None:
    """Prints a line that is no part of the command's answer, on standard error."""
    click.echo(printable(text), err=True)


def warn(warning: InputWarning) -> None:
    write_warning(Terminal(file=sys.stderr), warning)


def parse_count(text: str) -> int:
    count = parse_number(text)
    if _IN_BYTES.search(text):
        warn(InputWarning(f"--count counts elements, not bytes: {text.strip()} means {count:,} elements"))
    return count


def imported_late(module: str, function: str) -> Callable[[str], object]:
    """That function. Its module is imported only if the flag is given, so that a command starts sooner."""
    return lambda text: getattr(import_module(module), function)(text)


NUMBER = Parsed("number", parse_number)
COUNT = Parsed("number", parse_count)
RANKS = Parsed("number", _parse_ranks)
COLLECTIVE = Parsed("name", parse_collective)
DTYPE = Parsed("type", parse_dtype)
OPERATOR = Parsed("operator", parse_operator)
OPTION = Parsed("NAME=VALUE,...", imported_late("hcclcheck.generate.options", "parse_option"))
PLACE = Parsed("RANK:STREAM:INDEX", imported_late("hcclcheck.queries.places", "parse_place"))
TOPOLOGY = Parsed("shape", Topology.parse)


def with_options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several click decorators as one, in the order of the help text."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


color_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="auto: on a terminal or under FORCE_COLOR, unless NO_COLOR is set.",
)
text_or_json_option = click.option(
    "--format", "output_format", type=click.Choice(["text", "json"]), default="text", help="The form of the output."
)
no_infer_option = click.option(
    "--no-infer", is_flag=True, help="A case that needs an inferred parameter is inconclusive."
)
network_option = click.option(
    "--network",
    metavar="FILE|NAME",
    help="Latencies and bandwidths in YAML or JSON, or ascend950 (derived, not measured). "
    "The default is ascend950 for a C++ operator, and else only illustrative.",
)
filter_option = click.option(
    "--filter", "name_filter", envvar="GTEST_FILTER", default="*", metavar="PATTERNS",
    help="Cases by name, as googletest: 'A.*:B.*-*.big'. GTEST_FILTER is the default.",
)  # fmt: skip
