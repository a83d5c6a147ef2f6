"""Tells our own YAML and JSON from other formats, without the cost of importing their reader."""

import re

from hcclcheck.documents.skipping import BLOCK_COMMENT, skipper

_KEY = r"""["']?(?:version|name|collective|ranks|topology|count|dtype|streams|tasks)["']?[ \t]*[:：]"""
_skip_to_content = skipper(r"\s+", r"(?:#|//|%YAML|%TAG)[^\n]*", BLOCK_COMMENT, "---")
_FLOW_MAPPING = r"""[\[\s]*\{\s*(?:["'}/]|\w+:)"""
# A case, or the first of a list of cases, maybe with an anchor.
_START = re.compile(rf"(?:-\s+)?(?:&\w+\s+)?(?:{_KEY}|{_FLOW_MAPPING})", re.IGNORECASE)
# Enough to know a trace whose first lines are damaged, or whose first key is misspelt.
_TELLTALE = rf"""(?im)^[ \t-]*(?:{_KEY}[^\n]*\n[ \t-]*["']?\w+["']?[ \t]*:|streams:|\{{\s*["']?op["']?\s*:)"""


def looks_native(head: str) -> bool:
    """Whether a file that starts with `head` is meant as a YAML or JSON trace, even a broken one.

    Logs can hold anything, so rule them out first.
    """
    return bool(_START.match(head, _skip_to_content(head, 0)) or re.search(_TELLTALE, head))
