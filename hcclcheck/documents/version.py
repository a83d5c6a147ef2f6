"""The `version` of a file that has one."""

from hcclcheck.base.errors import InputError
from hcclcheck.documents.nodes import describe

VERSION_SPELLINGS = ("1", "1.0", "v1")


def parse_version(value: object) -> int:
    """Gives 1, whether that is a number or text. Any other version is an InputError."""
    text = str(value).strip().lower()
    if text in VERSION_SPELLINGS:
        return 1
    is_later = text.removeprefix("v").replace(".", "", 1).isdecimal() and float(text.removeprefix("v")) > 1
    advice = "a later hcclcheck may read it" if is_later else "write `version: 1`"
    shown = text[:20] if is_later else describe(value)
    raise InputError(f"this hcclcheck reads version 1 of the format, not {shown}; {advice}")
