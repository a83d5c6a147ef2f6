"""`hcclcheck.yaml` and --config: the flags of a sweep in a file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from hcclcheck.base.errors import InputError, placed
from hcclcheck.base.spelling import FLAGS
from hcclcheck.cli.keywords import Flags, as_words, options_by_name
from hcclcheck.documents.nodes import Null
from hcclcheck.documents.settings import built_in_named, entries, only_document

FILE_NAME = "hcclcheck.yaml"
_BUILT_IN = {"contest": str(Path(__file__).parents[1] / "sweep" / "contest.yaml"), "none": ""}
# By the names of the parameters. A flag replaces a whole group of settings that say the same thing.
_GROUPS = ({"count", "size"}, {"in_place", "out_of_place"}, {"quiet", "verbose"})
# A flag adds to these, and replaces only a value of the same name.
_ADDING = ("defines", "tuning", "includes", "ignore")
# These are relative to the file.
_PATHS = ("includes", "builds", "baseline", "outputs")
_PATHS_OR_NAMES = ("limits", "network", "config")
_MOST_LEVELS = 8

config_option = click.option(
    "--config", metavar="FILE|NAME", expose_value=False,
    help=f"Flags of sweep in YAML, or contest, or none. By default {FILE_NAME} in the operator's folder.",
)  # fmt: skip


class Configured(NamedTuple):
    flags: Flags
    sources: Sequence[str]  # the files that were used, as the report names them


def with_config(given: Flags, algorithms: Iterable[str]) -> Configured:
    """The given flags, laid over those of the file that they name or that lies with the algorithms."""
    flags, sources = dict(given), list[str]()
    named = _value(flags.pop("config")[-1]) if "config" in flags else _file_with(algorithms)
    while named:
        built_in = built_in_named(named, "config", list(_BUILT_IN))
        if built_in == "none":
            break
        if len(sources) == _MOST_LEVELS:
            raise InputError("config: these files name each other in a circle", named)
        sources.append(built_in or named)
        stated = _read(_BUILT_IN[built_in] if built_in else named)
        named = _value(stated.pop("config")[-1]) if "config" in stated else None
        flags = _laid_over(stated, flags)
    return Configured(flags, sources)


def _file_with(algorithms: Iterable[str]) -> str | None:
    folders = (os.path.dirname(path) if path.endswith(".json") else path for path in algorithms)
    files = [file for folder in folders if os.path.lexists(file := os.path.join(folder, FILE_NAME))]
    if any(_read(file) != _read(files[0]) for file in files[1:]):
        raise InputError(f"{' and '.join(files)} differ; choose one with --config")
    return files[0] if files else None


def _read(path: str) -> Flags:
    from hcclcheck.cli.sweep import command

    options = {name: option for name, option in options_by_name(command).items() if len(name) > 1}
    keys = [flag[2:] for option in options.values() for flag in option.opts if flag.startswith("--")]
    negated = {flag[2:]: option for option in options.values() for flag in option.secondary_opts}
    aliases = {name.replace("_", ""): max(option.opts, key=len)[2:] for name, option in options.items()}
    keys = list(dict.fromkeys([*keys, *negated]))
    flags: Flags = {}
    with placed(path):
        node = only_document(path, "config", keys, may_be_empty=True)
        for key, value, line in entries(node, keys, aliases, None) if node else ():
            option = negated.get(key) or options[key.replace("-", "_")]
            try:
                words = _words(option, value, os.path.dirname(path), is_negated=key in negated)
            except (InputError, click.BadParameter) as error:
                raise InputError(f"{key}: {error.message}", line=line) from None
            flags.setdefault(option.name or "", []).extend(words)
    return flags


def _words(option: click.Option, value: object, folder: str, is_negated: bool) -> list[str]:
    if value is None or isinstance(value, Null):
        raise InputError("it has no value")
    if option.is_flag:
        if (truth := FLAGS.get(str(value).lower())) is None:
            raise InputError("write true or false")
        return list(as_words(option, truth != is_negated))
    words = list(as_words(option, value))
    for word in words:
        option.type.convert(_value(word), option, None)
    return [f"{word.partition('=')[0]}={_placed(option, _value(word), folder)}" for word in words]


def _placed(option: click.Option, value: str, folder: str) -> str:
    path = os.path.join(folder, os.path.expanduser(value))
    is_file = option.name in _PATHS_OR_NAMES and (os.path.isfile(path) or "." in value or os.sep in value)
    return os.path.normpath(path) if value != "-" and (option.name in _PATHS or is_file) else value


def _laid_over(below: Mapping[str, list[str]], above: Mapping[str, list[str]]) -> Flags:
    replaced = set(above).union(*(group for group in _GROUPS if not group.isdisjoint(above)))
    flags = {name: words for name, words in below.items() if name not in replaced} | dict(above)
    for name in set(_ADDING) & set(below) & set(above):
        named = {_value(word).partition("=")[0] for word in above[name]}
        flags[name] = above[name] + [word for word in below[name] if _value(word).partition("=")[0] not in named]
    return flags


def _value(word: str) -> str:
    """The value in `--flag=value`."""
    return word.partition("=")[2]
