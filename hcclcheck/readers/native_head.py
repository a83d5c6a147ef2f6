"""Tells our own YAML and JSON from other formats, without the cost of importing their reader."""

import re

_KEY = r"""["']?(?:version|name|collective|ranks|topology|count|dtype|streams|tasks)["']?[ \t]*[:：]"""
_BLANK_OR_COMMENT = r"(?>\s++|(?:#|//|%YAML|%TAG)[^\n]*+|/\*(?s:.*?)\*/)*+"
_JSON = _BLANK_OR_COMMENT + r"""(?>\[\s*+)*+\{\s*+(?:["'}/]|\w+:)"""
_YAML = _BLANK_OR_COMMENT + rf"(?>---{_BLANK_OR_COMMENT})*+(?:-\s++)?(?:&\w+\s++)?{_KEY}"
# Enough to know a trace whose first lines are damaged, or whose first key is misspelt.
_TELLTALE = rf"""^[ \t-]*+(?:{_KEY}[^\n]*+\n[ \t-]*+["']?\w+["']?[ \t]*:|streams:|\{{\s*["']?op["']?\s*:)"""


def looks_native(head: str) -> bool:
    """Whether a file that starts with `head` is meant as a YAML or JSON trace, even a broken one.

    Logs can hold anything, so rule them out first.
    """
    return bool(re.match(_JSON, head) or re.match(_YAML, head, re.I) or re.search(_TELLTALE, head, re.I | re.MULTILINE))
