"""Tells our own YAML and JSON from other formats, without the cost of importing their reader."""

import re

from hcclcheck.documents.skipping import BLOCK_COMMENT, skipper

_KEY = r"""["']?(?:version|name|collective|ranks|topology|count|dtype|streams|tasks)["']?[ \t]*[:：]"""
_BLANK_OR_COMMENT = (r"\s+", r"(?:#|//|%YAML|%TAG)[^\n]*", BLOCK_COMMENT)
_skip_to_json = skipper(*_BLANK_OR_COMMENT)
_skip_to_yaml = skipper(*_BLANK_OR_COMMENT, "---")
_JSON = re.compile(r"""[\[\s]*\{\s*(?:["'}/]|\w+:)""")
_YAML = re.compile(rf"(?:-\s+)?(?:&\w+\s+)?{_KEY}", re.IGNORECASE)
# Enough to know a trace whose first lines are damaged, or whose first key is misspelt.
_TELLTALE = rf"""(?im)^[ \t-]*(?:{_KEY}[^\n]*\n[ \t-]*["']?\w+["']?[ \t]*:|streams:|\{{\s*["']?op["']?\s*:)"""


def looks_native(head: str) -> bool:
    """Whether a file that starts with `head` is meant as a YAML or JSON trace, even a broken one.

    Logs can hold anything, so rule them out first.
    """
    starts_well = _JSON.match(head, _skip_to_json(head, 0)) or _YAML.match(head, _skip_to_yaml(head, 0))
    return bool(starts_well or re.search(_TELLTALE, head))
