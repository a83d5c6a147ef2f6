"""Reads a mapping of names and values as the flags of a command, so that both have one meaning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.model.topology import Topology


def options_by_name(command: click.Command) -> dict[str, click.Option]:
    """Under `ccl_size` for --ccl-size and `D` for -D, and under the name that the command gets it by."""
    options = [param for param in command.params if isinstance(param, click.Option)]
    inner = {option.name or "": option for option in options}
    return inner | {flag.lstrip("-").replace("-", "_"): option for option in options for flag in option.opts}


def call_with_keywords(command: click.Command, keywords: Mapping[str, object]) -> Any:
    """What the command returns. Each keyword is one of `options_by_name`."""
    options = options_by_name(command)
    words = [word for name, value in keywords.items() for word in as_words(options[name], value)]
    try:
        with command.make_context(command.name, words) as context:
            return command.invoke(context)
    except click.UsageError as error:
        raise InputError(error.format_message()) from None


def as_words(option: click.Option, value: object) -> Iterator[str]:
    flag = max(option.opts, key=len)
    if option.is_flag:
        if not isinstance(value, bool | None):
            raise InputError(f"{flag} is on or off, so it takes true or false")
        yield from [flag] if value else option.secondary_opts[:1] if value is False else ()
    elif isinstance(value, Mapping):
        yield from (f"{flag}={name}={','.join(map(str, _items(listed)))}" for name, listed in value.items())
    elif flag == "--topology" and _depth(value) in (2, 3):
        # A TopoMeta is itself a list, and must not be taken for a list of topologies.
        yield f"{flag}={Topology.parse(value)}"
    elif len(items := _items(value)) > 1 and not option.multiple:
        raise InputError(f"{flag} takes one value")
    else:
        yield from (f"{flag}={item}" for item in items)


def _items(value: object) -> list[object]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _depth(value: object) -> int:
    if isinstance(value, str) or not isinstance(value, Sequence) or not value:
        return 0
    return 1 + _depth(value[0])
