"""Exit codes."""

from collections.abc import Iterable

PASSED = 0
FAILED = 1
UNUSABLE = 2
INCONCLUSIVE = 3
INTERRUPTED = 130


def exit_code(statuses: Iterable[str], errors: int = 0) -> int:
    seen = set(statuses)
    if errors:
        return UNUSABLE
    if "failed" in seen:
        return FAILED
    return INCONCLUSIVE if "inconclusive" in seen else PASSED
