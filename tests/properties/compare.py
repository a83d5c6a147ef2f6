"""Where the checker and the naive model have to agree."""

from hcclcheck.cases.checking import check_calls
from hcclcheck.inference.complete import complete
from hcclcheck.rules.options import Options
from tests.naive.model import DATA_CODES, judge

# What a race makes depend on the schedule. The two need not try the same one.
_OPEN_AFTER_RACE = {*DATA_CODES, "reduce-undefined", "misaligned", "reduce-order", "unordered-reduce"}
_SPOILING = {"out-of-bounds", "size-mismatch", "self-overlap", "misaligned", "reduce-undefined"}


def checked(sample, fixes=False):
    """The search for fixes takes most of the time, so it runs only on request."""
    options = Options(sample.repeat, deterministic=sample.deterministic, infer=False, fixes=fixes)
    return check_calls([complete(sample.trace)], options).result


def disagreement(sample, due=None, fixes=False):
    """In words, or nothing."""
    due, result = due or judge(*sample), checked(sample, fixes)
    errors = {found.code for found in result.diagnostics if found.severity == "error"}
    if "notify-reuse" in errors | due.errors:
        # Even the pairing is open, and one of the two may hang before it gets to the reuse.
        agreed = all(side & {"notify-reuse", "deadlock"} for side in (errors, due.errors))
    else:
        agreed = (result.codes ^ due.codes) | (errors ^ due.errors) <= _open_codes(due, result)
    if agreed and result.status == due.status:
        return ""
    return f"checker: {result.status} {sorted(result.codes)}, model: {due.status} {sorted(due.codes)}"


def _open_codes(due, result):
    if "race" in due.errors:
        return _OPEN_AFTER_RACE
    found = set()
    if "unordered-reduce" in due.codes:  # the trees vary, and so does which reduce meets bad bytes first
        found.add("reduce-order")
        if len(due.errors & _SPOILING | result.codes & _SPOILING) > 1:
            found |= {"reduce-undefined", "misaligned"}
    if "misaligned" in due.errors:  # no rule says how many bytes around the cut it spoils
        found |= {*DATA_CODES, "reduce-undefined", "reduce-order"}
    if due.errors & {"out-of-bounds", "size-mismatch"}:  # data that such a move loses need not be reported as missing
        found |= {"missing-data", "reduce-missing-rank"} - result.codes
    return found
