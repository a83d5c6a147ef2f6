"""How strictly a case is judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hcclcheck.model.baseline import Baseline
from hcclcheck.model.device import DeviceLimits
from hcclcheck.model.result import Severity
from hcclcheck.model.trace import Trace
from hcclcheck.rules.findings import Finding


@dataclass(frozen=True)
class Options:
    repeat: int = 1
    strict: bool = False
    deterministic: bool = False
    ignore: frozenset[str] = frozenset()
    infer: bool = True
    fixes: bool = True  # look for tested fixes
    fix_any_size: bool = False  # and do so however long the checks take
    limits: DeviceLimits | None = None
    baseline: Baseline = field(default_factory=dict, compare=False)
    lists_hidden: bool = False  # note what the faults hide, so that the report can serve as a baseline

    def ignored_in(self, calls: Sequence[Trace]) -> frozenset[str]:
        """With the codes that every call allows."""
        return self.ignore | frozenset.intersection(*(frozenset(trace.params.allow or ()) for trace in calls))

    def severity(self, finding: Finding) -> Severity:
        promoted = self.strict or (self.deterministic and finding.code == "unordered-reduce")
        return "error" if finding.severity == "warning" and promoted else finding.severity
