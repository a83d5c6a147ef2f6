"""What `--baseline` names: the JSON report of an earlier run or sweep."""

import json
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.documents.loading import read_text
from hcclcheck.documents.source import Source
from hcclcheck.model.baseline import Baseline, KnownFault

_HOW = "a baseline is the JSON report that `--output report.json` writes"


def read_baseline(path: str) -> Baseline:
    try:
        report = json.loads(read_text(Source(path)).lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON ({error.msg}); {_HOW}", path, error.lineno) from None
    except InputError as error:
        raise error.at(path) from None
    except (RecursionError, ValueError):
        raise InputError(f"it is nested too deeply, or has a huge number; {_HOW}", path) from None
    known: dict[str, list[KnownFault]] = {}
    try:
        if report["version"] != 1:
            raise InputError(f"it has version {str(report['version'])[:20]}, and this hcclcheck reads version 1", path)
        for case in report["cases"]:
            known.setdefault(case["name"], []).extend(map(_fault, case["diagnostics"]))
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"it is no report of `run` or `sweep`; {_HOW}", path) from None
    return known


def _fault(found: dict[str, Any]) -> KnownFault:
    tasks = tuple((it["rank"], it["stream"], it["index"]) for it in found["tasks"])
    outline = (tuple(found["ranks"]), found["buffer"], found["offset"], found["size"], tasks)
    return KnownFault(str(found["code"]), str(found["message"]), list(map(str, found.get("fingerprints", ()))), outline)
