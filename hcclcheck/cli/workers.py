"""The flags --jobs and --shard."""

import re
from collections.abc import Callable
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.base.workers import Shard
from hcclcheck.cli import values


def _parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not match or int(match[1]) >= int(match[2]):
        raise InputError(f"'{text[:40]}' is not I/N with I from 0 to N-1, as in 0/4")
    return Shard(int(match[1]), int(match[2]))


def worker_options(jobs: int) -> Callable[[Any], Any]:
    """`jobs` is the default."""
    return values.with_options(
        click.option("-j", "--jobs", type=click.IntRange(0, 256), default=jobs, show_default=True, metavar="N",
                     help="Check N cases at once; 0 means one for each processor."),
        click.option("--shard", type=values.Parsed("I/N", _parse_shard), help="Only every Nth case; I counts from 0."),
    )  # fmt: skip
