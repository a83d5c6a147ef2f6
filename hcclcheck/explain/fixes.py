from collections.abc import Sequence

from hcclcheck.analysis.verdict import Verdict
from hcclcheck.model.options import Options
from hcclcheck.model.trace import Trace


def tested_fixes(traces: Sequence[Trace], options: Options, verdict: Verdict) -> dict[int, str]:
    return {}
