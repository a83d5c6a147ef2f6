"""Stated limits on input. docs/limits.md lists them for users."""

from hcclcheck.base.errors import InputError

MAX_RANKS = 16_384
MAX_RANKS_WITH_PAIR_BLOCKS = 4_096
MAX_CASES = 100_000
MAX_TASKS = 20_000_000
MAX_NUMBER = 2**64 - 1
MAX_LINE_CHARS = 1 << 20
MAX_FILE_BYTES = 16 << 30
MAX_REPEAT = 1_000


def check_limit(what: str, value: int, limit: int) -> None:
    if value > limit:
        shown = f"{value:,}" if value < 10**30 else "a huge number"
        raise InputError(f"{what}: {shown} is past the limit of {limit:,}")
