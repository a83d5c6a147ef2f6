"""Sizes as the contests state them: the bytes of the whole buffer."""

from dataclasses import replace

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_NUMBER, check_limit
from hcclcheck.base.spelling import parse_number
from hcclcheck.model.collectives import WIDE_INPUT, WIDE_OUTPUT, WITH_COUNTS, WITH_SEND_COUNTS
from hcclcheck.model.params import Params

CONTEST_SIZES = (4, 512 << 10, 512 << 20, (400 << 20) + 4)
_WITH_BLOCKS = WIDE_INPUT | WIDE_OUTPUT | WITH_COUNTS | WITH_SEND_COUNTS


def parse_size(text: str) -> int:
    """`512KiB`, or a sum, as `400MiB+4`."""
    size = sum(map(parse_number, text.split("+")))
    check_limit("size", size, MAX_NUMBER)
    return size


def bytes_per_count(collective: str, ranks: int, element_size: int) -> int:
    """How much the whole buffer grows with each element of a block."""
    if collective == "custom":
        raise InputError("--size does not apply to custom, whose sizes are in `buffers`")
    return element_size * (ranks if collective in _WITH_BLOCKS else 1)


def counts_of_size(size: int, per_count: int) -> set[int]:
    """The counts that give this size: rounded down and up, as operators expect either."""
    return {size // per_count, -(-size // per_count)}


def with_equal_blocks(params: Params, count: int) -> Params:
    """The parameters with `count` elements in every block. On a v form, `count` alone would vary by rank."""
    row = (count,) * (params.stated_ranks or 0)
    if params.collective in WITH_COUNTS:
        return replace(params, count=count, counts=row)
    if params.collective in WITH_SEND_COUNTS:
        return replace(params, count=count, send_counts=(row,) * len(row))
    return replace(params, count=count)
