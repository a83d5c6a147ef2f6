"""Users' text, made safe to print."""

import json
import re

# Control characters, line separators, direction overrides, lone surrogates and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# CI runners obey `##[error]`, `##vso[...]` and `##teamcity[...]` anywhere in a line, and `::error::` at its start.
_HASH_COMMAND = re.compile(r"##(?=\w*\[)")
_COLON_COMMAND = re.compile(r"\A(\s*)::")


def printable(text: str) -> str:
    """One line with nothing that a terminal or a CI runner would act on."""
    return without_ci_commands(without_controls(text))


def without_controls(text: str) -> str:
    """One line, with an escape in place of each character that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def without_ci_commands(line: str) -> str:
    """The line, with one character of each command written as an escape."""
    return _COLON_COMMAND.sub(r"\1:\\x3a", _HASH_COMMAND.sub(r"#\\x23", line))


def json_text(value: object) -> str:
    """One line of JSON that holds no command for a CI runner, and still parses to the very same value."""
    return _HASH_COMMAND.sub(r"#\\u0023", json.dumps(value))
