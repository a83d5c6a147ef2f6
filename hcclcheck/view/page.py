"""Puts the cases, the script and the style into one file."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.reports.plain import printable

_SCRIPTS = (
    "canvas.js", "contents.js", "tasks.js", "rows.js", "marks.js", "timeline.js", "strips.js",
    "elements.js", "cases.js", "cards.js", "readouts.js", "legends.js", "search.js", "source.js", "link.js",
    "app.js", "keys.js",
)  # fmt: skip


def page(cases: Sequence[dict[str, Any]], errors: Sequence[InputError]) -> str:
    script = "\n".join(map(_source, _SCRIPTS))
    data = json.dumps({"cases": cases, "errors": [printable(str(error)) for error in errors]}, separators=(",", ":"))
    parts = {
        "style": _source("style.css"),
        "script": script,
        # The browser runs this one script and no other, whatever the data holds.
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        # With no `<`, no text of the user's can end its element.
        "data": data.replace("<", "\\u003c"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _source("page.html"))


def _source(name: str) -> str:
    return files("hcclcheck.view").joinpath(f"assets/{name}").read_text(encoding="utf-8")
