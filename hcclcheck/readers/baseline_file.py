"""What `--baseline` names: the JSON report of an earlier run or sweep."""

import json
import re
from typing import Any

from hcclcheck.base.errors import InputError, placed
from hcclcheck.documents.loading import read_text
from hcclcheck.documents.source import Source
from hcclcheck.documents.version import parse_version
from hcclcheck.model.baseline import Baseline, KnownCase, KnownFault

_HOW = "a baseline is the JSON report that `--output report.json` writes"


def read_baseline(path: str) -> Baseline:
    with placed(path):
        report = _parsed(read_text(Source(path)))
        try:
            return _known_cases(report)
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"it is no report of `run` or `sweep`; {_HOW}") from None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON ({error.msg}); {_HOW}", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError(f"it is nested too deeply, or has a huge number; {_HOW}") from None


def _known_cases(report: Any) -> Baseline:
    parse_version(report["version"])
    by_name: dict[str, KnownCase] = {}
    for case in report["cases"]:
        known = by_name.setdefault(case["name"], KnownCase())
        known.faults += map(_fault, case["diagnostics"])
        known.task_counts.add(case["tasks"])
        if "hidden" in case:
            known.hidden = {*(known.hidden or ()), *map(str, case["hidden"])}
    return by_name


def _fault(diagnostic: dict[str, Any]) -> KnownFault:
    if "fingerprints" not in diagnostic:
        raise InputError("its faults have no fingerprints; write it again with `--output report.json`")
    fingerprints = list(map(str, diagnostic["fingerprints"]))
    unlisted = 0
    # A list that is cut short ends in the total, as "of 5000".
    if fingerprints and (total := re.fullmatch(r"of ([0-9]{1,20})", fingerprints[-1])):
        fingerprints.pop()
        unlisted = int(total[1]) - len(fingerprints)
    return KnownFault(str(diagnostic["code"]), str(diagnostic["message"]), fingerprints, unlisted)
