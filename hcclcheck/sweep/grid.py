"""The values that the user named, and the calls that cross them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.generate.defaults import DEFAULT_COUNT
from hcclcheck.generate.options import Option
from hcclcheck.generate.sizes import CONTEST_SIZES, bytes_per_count, counts_of_size, with_equal_blocks
from hcclcheck.model.call import Call
from hcclcheck.model.collectives import REDUCING, ROOTED
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.topology import Topology
from hcclcheck.subjects.subject import Variant

MAX_COMBINATIONS = 200_000
# With one slot for each rank, a block of twice the buffer takes 2N rounds, so the trace grows as N^3.
_MOST_RANKS_FOR_HUGE_BLOCKS = 32
# A size that the user did not name fills the CCL buffer at most so often, since each round adds tasks.
MOST_ROUNDS = 64
PAST_32_BITS = (4 << 30) + 4112
FORCED = "forced"  # in the name of a case whose algorithm is not the selector's choice


@dataclass(frozen=True, kw_only=True)
class Grid:
    """The values to cross. An axis with none is not named: it gets a usual value, and a few cases for others."""

    topologies: Sequence[Topology] = ()
    counts: Sequence[int] = ()
    sizes: Sequence[int] = ()  # bytes of the whole buffer
    roots: Sequence[int | None] = ()  # None stands for all
    dtypes: Sequence[str] = ()
    operators: Sequence[str] = ()
    ccl_sizes: Sequence[int] = ()
    in_place: Sequence[bool] = ()
    options: Sequence[Option] = ()  # all values of all names
    # What every combination has besides, such as `counts` or `pairs`.
    fixed: Params = field(default_factory=Params)
    given_flags: frozenset[str] = frozenset()  # by the names of their parameters

    def fixes_sizes(self, collective: str) -> bool:
        """Whether the parameters give every size, so that there is no count to vary."""
        return collective == "custom" or bool(self.fixed.counts or self.fixed.send_counts)

    def names_sizes(self, collective: str) -> bool:
        return bool(self.counts or self.sizes) or self.fixes_sizes(collective)

    @property
    def named_topologies(self) -> Sequence[Topology]:
        fixed = self.fixed
        ranks = fixed.stated_ranks or len(fixed.counts or fixed.send_counts or ())
        return self.topologies or ([Topology.parse(fixed.topology or ranks)] if ranks else [])

    def roots_of(self, collective: str, ranks: int) -> Sequence[int | None]:
        if collective not in ROOTED:
            return [None]
        if None in self.roots:
            return range(ranks)
        named = set(self.roots or (0, ranks // 2, ranks - 1))
        return sorted(root for root in named if root is not None and root < ranks)


class Draft(NamedTuple):
    """A combination that has no name yet."""

    call: Call  # of mixed calls, the largest
    words: Sequence[str] = ()  # what tells it from others, besides its topology, count and root
    # If there are any, the first of these rows of calls that is not refused is made in place of `call`.
    mixed: Sequence[Sequence[Call]] = ()
    machine: tuple[Variant, ...] = ()
    options: tuple[Option, ...] = ()  # besides the user's
    algorithm: str = ""  # the one that a library is known to run
    rival_of: str = ""  # if it is forced only to be timed, the algorithm that the library chooses

    @property
    def setting(self) -> str:
        """The end of its name."""
        params = self.call.params
        numbers = {} if self.mixed else {"count": params.count, "root": params.root}
        return "_".join([*(f"{key}{value}" for key, value in numbers.items() if value is not None), *self.words])

    @property
    def setting_on_any_engine(self) -> str:
        """The same for all algorithms of a library that compete on the call."""
        of_the_choice = {FORCED, *(str(value).lower() for key, value in self.machine if key == "engine")}
        return self._replace(words=[word for word in self.words if word not in of_the_choice]).setting


def shapes(collective: str, grid: Grid, topologies: Sequence[str], ccl_size: int) -> Iterator[Draft]:
    """Calls with all parameters but the count and the root. `topologies` and `ccl_size` are the usual ones."""
    fixed = grid.fixed
    chosen = dict.fromkeys(grid.named_topologies or map(Topology.parse, topologies))
    reductions = list(dict.fromkeys(grid.operators)) if collective in (*REDUCING, "custom") else []
    dtypes, ccl_sizes = list(dict.fromkeys(grid.dtypes)), sorted(set(grid.ccl_sizes))
    for topology, dtype, operator, ccl, in_place in product(
        sorted(chosen, key=lambda topology: (topology.ranks, len(topology.servers), len(topology.pods))),
        dtypes or [fixed.dtype or "fp32"],
        [*reductions] or [fixed.reduce or ""],
        ccl_sizes or [fixed.buffers.get(CCL, ccl_size)],
        sorted(set(grid.in_place)) or [bool(fixed.in_place)],
    ):
        shape = replace(
            fixed, collective=collective, ranks=None, topology=topology, dtype=dtype, reduce=operator or None,
            in_place=in_place or None, buffers={**fixed.buffers, CCL: ccl},
        )  # fmt: skip
        words = {dtype: len(dtypes) > 1, operator: len(reductions) > 1, f"ccl{ccl}": len(ccl_sizes) > 1}
        yield Draft(Call(shape), [word for word, is_due in (words | {"inplace": in_place}).items() if is_due])


def crossed(shape: Draft, grid: Grid) -> Iterator[Draft]:
    """The shape at each count and root."""
    params = shape.call.params
    collective = params.collective or ""
    if grid.fixes_sizes(collective) and grid.sizes:
        raise InputError("--size cannot be used where the counts or the buffers are given")
    roots = grid.roots_of(collective, params.stated_ranks or 0)
    check_limit("combinations", len(roots) * (len(grid.counts) + len(grid.sizes)), MAX_COMBINATIONS)
    sized = [replace(params, count=None)] if grid.fixes_sizes(collective) else _sized(params, grid)
    for call, root in product(sized, roots):
        yield shape._replace(call=shape.call._replace(params=replace(call, root=root)))


def edge_counts(ranks: int, element_size: int, ccl_size: int) -> list[int]:
    """Nothing, less than one element a rank, counts that do and do not divide, and more than the CCL buffer holds."""
    fitting = ccl_size // element_size
    counts = {0, 1, ranks - 1, ranks, ranks + 1, min(DEFAULT_COUNT, fitting), fitting // ranks + 1}
    return sorted(counts | {2 * fitting + 1} if ranks <= _MOST_RANKS_FOR_HUGE_BLOCKS else counts)


def count_of_size(params: Params, size: int) -> int:
    """The count with which the whole buffer has at least so many bytes."""
    per_count = bytes_per_count(params.collective or "", params.stated_ranks or 1, params.element_size)
    return max(counts_of_size(size, per_count))


def takes_few_rounds(params: Params, size: int) -> bool:
    return size <= MOST_ROUNDS * params.buffers[CCL]


def large_count(params: Params) -> int:
    """At the contests' size that passes the usual CCL buffer by one element. A small buffer is passed twice."""
    size = CONTEST_SIZES[-1]
    return count_of_size(params, size if takes_few_rounds(params, size) else 2 * params.buffers[CCL] + 1)


def _sized(shape: Params, grid: Grid) -> list[Params]:
    """The call at each count, the smallest first."""
    ranks, counts, sizes = shape.stated_ranks or 0, grid.counts, grid.sizes
    if not counts and not sizes:
        counts = edge_counts(ranks, shape.element_size, shape.buffers[CCL])
        sizes = [size for size in CONTEST_SIZES if takes_few_rounds(shape, size)]
    per_count = bytes_per_count(shape.collective or "", ranks, shape.element_size)
    calls = {count: with_equal_blocks(shape, count) for size in sizes for count in counts_of_size(size, per_count)}
    calls |= {count: replace(shape, count=count) for count in counts}
    return [calls[count] for count in sorted(calls)]
