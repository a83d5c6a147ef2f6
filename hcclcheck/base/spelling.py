"""Names and numbers as people type them, turned into their plain form."""

import re
from collections.abc import Iterable, Mapping
from unicodedata import normalize

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, check_limit

_BINARY_UNITS = {"": 1, "b": 1} | {
    prefix + suffix: 1024**power for power, prefix in enumerate("kmgt", 1) for suffix in ("i", "ib")
}
FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_NUMBER = re.compile(r"\+?(?:0x([0-9a-f]+)|([0-9]+)(?:\.([0-9]+))?(?:e\+?([0-9]{1,2}))?\s*([a-z]*))")


def near_spelling(word: str, known: Iterable[str]) -> str:
    """The end of a message that offers the closest known word, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower()[:100], list(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""


def parse_choice(what: str, text: str, choices: Iterable[str], aliases: Mapping[str, str] | None = None) -> str:
    """The choice that `text` spells, whatever its letter case, dashes and underscores."""
    plain = list(choices)
    known = {squeeze(choice): choice for choice in plain} | dict(aliases or {})
    found = known.get(squeeze(text))
    if found is None:
        hint = near_spelling(text, plain) or f"; use one of {', '.join(plain)}"
        raise InputError(f"unknown {what} '{text[:80]}'{hint}")
    return found


def parse_number(text: str) -> int:
    """A whole number from 0 to 2^64-1: `4096`, `0x100`, `1e3`, `1_000`, `200MiB`."""
    shown = text[:40]
    match = _NUMBER.fullmatch(text.strip().lower().replace("_", "")) if len(text) <= 100 else None
    if match is None:
        raise InputError(f"'{shown}' is not a whole number of 0 or more")
    hexadecimal, whole, fraction, exponent, unit = match.groups(default="")
    if hexadecimal:
        value = int(hexadecimal, 16)
    else:
        if len(whole) > 1 and whole[0] == "0" and int(whole) > 7:
            raise InputError(f"'{shown}' could be octal or decimal; write it without the leading zero")
        if unit not in _BINARY_UNITS:
            if unit.removesuffix("b") + "ib" in _BINARY_UNITS:
                raise InputError(f"'{shown}' could count in 1000s or 1024s; write {unit[0].upper()}iB or plain digits")
            raise InputError(f"'{shown}' has an unknown unit; use KiB, MiB, GiB or TiB")
        scaled = int(whole + fraction) * 10 ** int(exponent or 0) * _BINARY_UNITS[unit]
        value, rest = divmod(scaled, 10 ** len(fraction))
        if rest:
            raise InputError(f"'{shown}' is not a whole number")
    check_limit("number", value, MAX_NUMBER)
    return value


def squeeze(text: str) -> str:
    """Without what people spell differently in a name: letter case, blanks, dashes and underscores."""
    # Chinese input methods type full-width letters.
    return re.sub(r"[\s_-]", "", (text if text.isascii() else normalize("NFKC", text)).lower())
