"""Flags as data, so that a command line, a file of settings and the keywords of a function have one meaning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.model.topology import Topology

# The words of each option, by the name of its parameter.
Flags = dict[str, list[str]]

_TYPED = "hcclcheck.typed"


class KeepsFlags(click.Command):
    """A command whose flags can be had as they were typed, with `typed_keywords`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        texts, _, _ = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_TYPED] = {
            max(param.opts, key=len).lstrip("-").replace("-", "_"): value
            for param in self.params
            if isinstance(param, click.Option) and isinstance(value := texts.get(param.name or ""), str | list | bool)
        }
        help_option = self.get_help_option(ctx)
        if ctx.resilient_parsing or (help_option and texts.get(help_option.name or "") is True):
            return super().parse_args(ctx, args)
        return super().parse_args(ctx, self.rewritten(ctx, args, texts))

    def rewritten(self, ctx: click.Context, args: list[str], texts: Mapping[str, Any]) -> list[str]:
        """The words to go on with. `texts` has the text of each parameter."""
        return args


def typed_keywords(context: click.Context) -> dict[str, object]:
    """The value of each flag as it was typed, under `ccl_size` for --ccl-size."""
    keywords: dict[str, object] = context.meta[_TYPED]
    return keywords


def options_by_name(command: click.Command) -> dict[str, click.Option]:
    """Under `ccl_size` for --ccl-size and `D` for -D, and under the name that the command gets it by."""
    options = [param for param in command.params if isinstance(param, click.Option)]
    inner = {option.name or "": option for option in options}
    return inner | {flag.lstrip("-").replace("-", "_"): option for option in options for flag in option.opts}


def as_flags(command: click.Command, keywords: Mapping[str, object]) -> Flags:
    """The words for those keywords that are options of the command."""
    options = options_by_name(command)
    flags: Flags = {}
    for name, value in keywords.items():
        if name in options and value is not None:
            flags.setdefault(options[name].name or "", []).extend(as_words(options[name], value))
    return flags


def call_with_flags(command: click.Command, flags: Flags) -> Any:
    """What the command returns. Flags that it lacks are left out."""
    # GTEST_FILTER is meant for the command line alone.
    flags = {"name_filter": ["--filter=*"], **flags}
    words = [word for param in command.params for word in flags.get(param.name or "", ())]
    try:
        with command.make_context(command.name, words) as context:
            return command.invoke(context)
    except click.UsageError as error:
        raise InputError(error.format_message()) from None


def as_words(option: click.Option, value: object) -> Iterator[str]:
    flag = max(option.opts, key=len)
    if option.is_flag:
        if not isinstance(value, bool):
            raise InputError(f"{flag} is on or off, so it takes true or false")
        yield from [flag] if value else option.secondary_opts[:1]
    elif isinstance(value, Mapping):
        yield from (f"{flag}={name}={','.join(map(_text, _items(listed)))}" for name, listed in value.items())
    elif flag == "--topology" and _depth(value) in (2, 3):
        # A TopoMeta is itself a list, and must not be taken for a list of topologies.
        yield f"{flag}={Topology.parse(value)}"
    elif option.multiple:
        yield from (f"{flag}={_text(item)}" for item in _items(value))
    elif _depth(value) and option.type is click.STRING:
        raise InputError(f"{flag} takes one value")
    else:
        yield f"{flag}={_text(value)}"


def _text(value: object) -> str:
    return f"[{','.join(map(_text, _items(value)))}]" if _depth(value) else str(value)


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _depth(value: object) -> int:
    if isinstance(value, str) or not isinstance(value, Sequence) or not value:
        return 0
    return 1 + _depth(value[0])
