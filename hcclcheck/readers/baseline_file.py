"""What `--baseline` names: the JSON report of an earlier run or sweep."""

import json
import re
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.documents.loading import read_text
from hcclcheck.documents.source import Source
from hcclcheck.documents.version import parse_version
from hcclcheck.model.baseline import Baseline, KnownCase, KnownFault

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
    known: dict[str, KnownCase] = {}
    try:
        parse_version(report["version"])
        for case in report["cases"]:
            if any("fingerprints" not in diagnostic for diagnostic in case["diagnostics"]):
                raise InputError("its faults have no fingerprints; write it again with `--output report.json`", path)
            _add_case(known.setdefault(case["name"], KnownCase()), case)
    except InputError as error:
        raise error.at(path) from None
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"it is no report of `run` or `sweep`; {_HOW}", path) from None
    return known


def _add_case(known: KnownCase, case: dict[str, Any]) -> None:
    known.faults += map(_fault, case["diagnostics"])
    known.task_counts.add(case["tasks"])
    if "hidden" in case:
        known.hidden = {*(known.hidden or ()), *map(str, case["hidden"])}


def _fault(diagnostic: dict[str, Any]) -> KnownFault:
    fingerprints = list(map(str, diagnostic["fingerprints"]))
    unlisted = 0
    # A list that is cut short ends in the total, as "of 5000".
    if fingerprints and (total := re.fullmatch(r"of ([0-9]{1,20})", fingerprints[-1])):
        fingerprints.pop()
        unlisted = int(total[1]) - len(fingerprints)
    return KnownFault(str(diagnostic["code"]), str(diagnostic["message"]), fingerprints, unlisted)
