"""The names of the rules."""

from hcclcheck.model.spelling import parse_choice

# Left out where they merely follow from another reported fault.
DATA_CODES = ("missing-data", "wrong-source", "reduce-missing-rank", "reduce-duplicate", "reduce-offset")
NOTE_CODES = ("incomplete-trace", "unknown-collective")

# In the order of a report: causes before their likely effects.
CODES = (
    "deadlock", "stream-shape", "unconsumed-post", "notify-reuse", "out-of-bounds", "size-mismatch", "self-overlap",
    "reduce-mismatch", "misaligned", "race", "outside-call", "reduce-undefined", *DATA_CODES, "reduce-order",
    "unordered-reduce", "input-modified", *NOTE_CODES,
)  # fmt: skip


def parse_code(text: str) -> str:
    return parse_choice("code", text, CODES)
