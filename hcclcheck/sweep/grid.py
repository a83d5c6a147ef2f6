"""Which combinations a sweep builds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.checking import check_calls
from hcclcheck.generate import catalog
from hcclcheck.generate.builder import Algorithm
from hcclcheck.generate.defaults import DEFAULT_CCL_SIZE, DEFAULT_COUNT
from hcclcheck.generate.user_code import names_a_file
from hcclcheck.model.collectives import REDUCING, ROOTED
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.task import CCL
from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import Trace
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.rules.options import Options

MAX_COMBINATIONS = 200_000
DEFAULT_TOPOLOGIES = ("1", "2", "3", "4", "7", "8", "2x3", "2x2x2", "3+2")
# With one slot for each rank, a block of twice the buffer takes 2N rounds, so the trace grows as N^3.
_MOST_RANKS_FOR_HUGE_BLOCKS = 32


@dataclass(frozen=True)
class Grid:
    """The values to combine. An empty sequence means the default, which for counts and roots is the edge cases."""

    topologies: Sequence[Topology] = ()
    counts: Sequence[int] = ()
    roots: Sequence[int | None] = ()  # None stands for all
    dtypes: Sequence[str] = ()
    operators: Sequence[str] = ()
    ccl_sizes: Sequence[int] = ()
    in_place: Sequence[bool] = ()
    # What every combination has besides, such as `counts` or `pairs`.
    fixed: Params = field(default_factory=Params)


class Combination(NamedTuple):
    """One call to build. It can be sent to another process if its algorithm is given by name."""

    name: str
    algorithm: str | Algorithm
    params: Params
    subject: str  # the start of its name, which all shapes of the algorithm share

    def build(self) -> Trace:
        return replace(catalog.build(self.params, self.algorithm), name=self.name)


def check(combination: Combination, options: Options) -> Result:
    """Raises InputError if the combination cannot be built."""
    with collector_paused():
        return check_calls([combination.build()], options).result


def subjects(algorithms: Sequence[str], collectives: Sequence[str]) -> list[tuple[str, str]]:
    """(algorithm, collective) pairs. No algorithms means all built-in ones; no collectives, all that they serve."""
    offered = catalog.algorithms()
    if not algorithms:
        for collective in collectives:
            catalog.choose(collective, None)
        return [(name, collective) for collective in collectives or offered for name in offered[collective]]
    pairs = []
    for algorithm in algorithms:
        if names_a_file(algorithm) and not collectives:
            raise InputError(f"say which collective {algorithm} is, as in --collective allgather")
        served = collectives or [name for name in offered if catalog.built_in_name(algorithm) in offered[name]]
        pairs += [(algorithm, collective) for collective in served]
    return pairs


def combinations(pairs: Iterable[tuple[str | Algorithm, str]], grid: Grid) -> list[Combination]:
    """For each (algorithm, collective), every combination once, the smallest first."""
    found: list[Combination] = []
    names: Counter[str] = Counter()
    for algorithm, collective in dict.fromkeys(pairs):
        label, before = catalog.choose(collective, algorithm).name, len(found)
        for params, suffix in _calls(collective, grid):
            name = f"{catalog.case_name(params, label)}/{suffix}".rstrip("/")
            names[name] += 1
            name += f"#{names[name]}" * (names[name] > 1)
            found.append(Combination(name, algorithm, params, catalog.subject_name(collective, label)))
            if len(found) > MAX_COMBINATIONS:
                raise InputError(f"combinations: the sweep passes the limit of {MAX_COMBINATIONS:,}")
        if len(found) == before:
            raise InputError(f"root: no topology has a rank {min(root or 0 for root in grid.roots)}")
    return found


def edge_counts(ranks: int, element_size: int, ccl_size: int) -> list[int]:
    """Nothing, less than one element a rank, counts that do and do not divide, and more than the CCL buffer holds."""
    fitting = ccl_size // element_size
    counts = {0, 1, ranks - 1, ranks, ranks + 1, min(DEFAULT_COUNT, fitting), fitting // ranks + 1}
    return sorted(counts | {2 * fitting + 1} if ranks <= _MOST_RANKS_FOR_HUGE_BLOCKS else counts)


def _calls(collective: str, grid: Grid) -> Iterator[tuple[Params, str]]:
    fixed = grid.fixed
    stated_ranks = fixed.stated_ranks or len(fixed.counts or fixed.send_counts or ())
    topologies = grid.topologies or (
        [Topology.parse(fixed.topology or stated_ranks)] if stated_ranks else map(Topology.parse, DEFAULT_TOPOLOGIES)
    )
    operators: Sequence[str | None] = _distinct(grid.operators) if collective in (*REDUCING, "custom") else []
    dtypes, ccl_sizes, places = _distinct(grid.dtypes), sorted(set(grid.ccl_sizes)), sorted(set(grid.in_place))
    sized = collective == "custom" or fixed.counts or fixed.send_counts
    for topology in sorted(dict.fromkeys(topologies), key=lambda it: (it.ranks, len(it.servers), len(it.pods))):
        roots = _roots(grid, topology.ranks) if collective in ROOTED else [None]
        check_limit("combinations", len(roots) * len(grid.counts), MAX_COMBINATIONS)
        for dtype, operator, ccl_size, in_place in product(
            dtypes or [fixed.dtype or "fp32"], operators or [fixed.reduce],
            ccl_sizes or [fixed.buffers.get(CCL, DEFAULT_CCL_SIZE)], places or [bool(fixed.in_place)],
        ):  # fmt: skip
            counts = sorted(set(grid.counts)) or edge_counts(topology.ranks, DTYPE_SIZES[dtype], ccl_size)
            for count, root in product([None] if sized else counts, roots):
                params = replace(
                    fixed, collective=collective, ranks=None, topology=topology, count=count, dtype=dtype,
                    reduce=operator, root=root, in_place=in_place or None, buffers={**fixed.buffers, CCL: ccl_size},
                )  # fmt: skip
                words = (
                    count is not None and f"count{count}", root is not None and f"root{root}",
                    len(dtypes) > 1 and dtype, len(operators) > 1 and operator,
                    len(ccl_sizes) > 1 and f"ccl{ccl_size}", in_place and "inplace",
                )  # fmt: skip
                yield params, "_".join(str(word) for word in words if word)


def _roots(grid: Grid, ranks: int) -> Sequence[int | None]:
    if None in grid.roots:
        return range(ranks)
    return sorted(root for root in set(grid.roots or (0, ranks // 2, ranks - 1)) if root is not None and root < ranks)


def _distinct(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(names))
