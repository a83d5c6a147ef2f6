"""Which combinations a sweep builds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.cases.checking import check_calls
from hcclcheck.diagnose.case_text import describe_calls
from hcclcheck.generate import catalog, operators
from hcclcheck.generate.catalog import Prepared
from hcclcheck.generate.defaults import DEFAULT_CCL_SIZE, DEFAULT_COUNT
from hcclcheck.generate.options import Option, option_sets
from hcclcheck.generate.sizes import CONTEST_SIZES, bytes_per_count, counts_of_size, with_equal_blocks
from hcclcheck.generate.user_code import names_a_file
from hcclcheck.model.collectives import REDUCING, ROOTED
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.task import CCL
from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import Trace
from hcclcheck.record.settings import CCL_SIZE
from hcclcheck.rules.options import Options

MAX_COMBINATIONS = 200_000
DEFAULT_TOPOLOGIES = ("1", "2", "3", "4", "7", "8", "2x3", "2x2x2", "3+2")
# Those of the contests, and the smallest.
OPERATOR_TOPOLOGIES = ("2", "3", "8", "4x1", "2x8", "8+4")
# With one slot for each rank, a block of twice the buffer takes 2N rounds, so the trace grows as N^3.
_MOST_RANKS_FOR_HUGE_BLOCKS = 32


@dataclass(frozen=True)
class Grid:
    """The values to combine. An empty sequence means the default, which for counts and roots is the edge cases."""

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


class Combination(NamedTuple):
    """One case to build. It can be sent to another process unless its algorithm is a function."""

    name: str
    algorithm: Prepared
    params: Params
    subject: str  # the start of its name, which all shapes of the algorithm share
    # If there are any, these calls are made in place of `params`, which is the largest of them.
    mixed: tuple[Params, ...] = ()
    options: tuple[Option, ...] = ()


def check(combination: Combination, options: Options) -> tuple[Result, Trace]:
    """With the trace of its first call. Raises InputError if the combination cannot be built."""
    name, operator = combination.name, catalog.operator_of(combination.algorithm)
    with collector_paused():
        if operator is None:
            trace = replace(catalog.build(combination.params, combination.algorithm, combination.options), name=name)
            return check_calls([trace], options).result, trace
        # A second call of C++ takes another path, so it is really made.
        calls = combination.mixed or [combination.params] * options.repeat
        traces = operators.record(operator, name, calls, combination.options)
        # If the calls are alike, a fix for one holds for all.
        distinct = traces[:1] if all(trace == traces[0] for trace in traces) else traces
        result = check_calls(distinct, replace(options, repeat=len(traces) // len(distinct))).result
    return replace(result, name=name, description=describe_calls(traces)), traces[0]


def subjects(algorithms: Sequence[Prepared], collectives: Sequence[str]) -> list[tuple[Prepared, str]]:
    """(algorithm, collective) pairs. No algorithms means all built-in ones; no collectives, all that they serve."""
    offered = catalog.algorithms()
    if not algorithms:
        for collective in collectives:
            catalog.choose(collective, None)
        return [(name, collective) for collective in collectives or offered for name in offered[collective]]
    return [(algorithm, name) for algorithm in algorithms for name in collectives or _served_by(algorithm)]


def _served_by(algorithm: Prepared) -> list[str]:
    if operator := catalog.operator_of(algorithm):
        from hcclcheck.record.recording import served_collectives

        return served_collectives(operator)
    if not isinstance(algorithm, str) or names_a_file(algorithm):
        raise InputError(f"say which collective {algorithm} is, as in --collective allgather")
    return [name for name, offered in catalog.algorithms().items() if catalog.built_in_name(algorithm) in offered]


def combinations(pairs: Iterable[tuple[Prepared, str]], grid: Grid) -> list[Combination]:
    """For each (algorithm, collective), every combination once, the smallest first."""
    found: list[Combination] = []
    names: Counter[str] = Counter()
    tunings = option_sets(grid.options)
    for algorithm, collective in dict.fromkeys(pairs):
        label, before = catalog.label(collective, algorithm, tunings[0]), len(found)
        calls = _calls(collective, grid, in_cpp=catalog.operator_of(algorithm) is not None)
        for (params, suffix, mixed), tuning in ((call, tuning) for call in calls for tuning in tunings):
            words = "_".join(filter(None, [suffix, *map(str, tuning)]))
            name = f"{catalog.case_name(params, label)}/{words}".rstrip("/")
            names[name] += 1
            name += f"#{names[name]}" * (names[name] > 1)
            found.append(Combination(name, algorithm, params, catalog.subject_name(collective, label), mixed, tuning))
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


def _calls(collective: str, grid: Grid, in_cpp: bool) -> Iterator[tuple[Params, str, tuple[Params, ...]]]:
    """The parameters, the end of the name, and the mixed calls of each combination."""
    is_sized = collective == "custom" or bool(grid.fixed.counts or grid.fixed.send_counts)
    if is_sized and grid.sizes:
        raise InputError("--size cannot be used where the counts or the buffers are given")
    for shape, words in _shapes(collective, grid, in_cpp):
        ranks = shape.stated_ranks or 0
        roots = _roots(grid, ranks) if collective in ROOTED else [None]
        check_limit("combinations", len(roots) * (len(grid.counts) + len(grid.sizes)), MAX_COMBINATIONS)
        for call, root in product([replace(shape, count=None)] if is_sized else _sized(shape, grid, in_cpp), roots):
            own = [f"count{call.count}"] * (call.count is not None) + [f"root{root}"] * (root is not None)
            yield replace(call, root=root), "_".join(own + words), ()
        if in_cpp and roots and not (is_sized or grid.counts or grid.sizes):
            large = max(counts_of_size(CONTEST_SIZES[-1], bytes_per_count(collective, ranks, shape.element_size)))
            turns = zip((1, large, 1), (roots[0], roots[-1], roots[len(roots) // 2 - (len(roots) == 2)]), strict=True)
            mixed = tuple(replace(shape, count=count, root=root) for count, root in turns)
            yield mixed[1], "_".join(["mixed", *words]), mixed


def _shapes(collective: str, grid: Grid, in_cpp: bool) -> Iterator[tuple[Params, list[str]]]:
    """All parameters but the count and the root, and the words that tell them apart in a name."""
    fixed = grid.fixed
    stated_ranks = fixed.stated_ranks or len(fixed.counts or fixed.send_counts or ())
    usual = map(Topology.parse, OPERATOR_TOPOLOGIES if in_cpp else DEFAULT_TOPOLOGIES)
    topologies = grid.topologies or ([Topology.parse(fixed.topology or stated_ranks)] if stated_ranks else usual)
    reductions: Sequence[str | None] = _distinct(grid.operators) if collective in (*REDUCING, "custom") else []
    dtypes, ccl_sizes = _distinct(grid.dtypes), sorted(set(grid.ccl_sizes))
    for topology, dtype, operator, ccl_size, in_place in product(
        sorted(dict.fromkeys(topologies), key=lambda it: (it.ranks, len(it.servers), len(it.pods))),
        dtypes or [fixed.dtype or "fp32"],
        reductions or [fixed.reduce],
        ccl_sizes or [fixed.buffers.get(CCL, CCL_SIZE if in_cpp else DEFAULT_CCL_SIZE)],
        sorted(set(grid.in_place)) or [bool(fixed.in_place)],
    ):
        shape = replace(
            fixed, collective=collective, ranks=None, topology=topology, dtype=dtype, reduce=operator,
            in_place=in_place or None, buffers={**fixed.buffers, CCL: ccl_size},
        )  # fmt: skip
        words = (
            len(dtypes) > 1 and dtype, len(reductions) > 1 and operator, len(ccl_sizes) > 1 and f"ccl{ccl_size}",
            in_place and "inplace",
        )  # fmt: skip
        yield shape, [str(word) for word in words if word]


def _sized(shape: Params, grid: Grid, in_cpp: bool) -> list[Params]:
    """The call at each count, the smallest first."""
    ranks, counts, sizes = shape.stated_ranks or 0, grid.counts, grid.sizes
    if not counts and not sizes:
        counts, sizes = edge_counts(ranks, shape.element_size, shape.buffers[CCL]), CONTEST_SIZES * in_cpp
    per_count = bytes_per_count(shape.collective or "", ranks, shape.element_size)
    calls = {count: with_equal_blocks(shape, count) for size in sizes for count in counts_of_size(size, per_count)}
    calls |= {count: replace(shape, count=count) for count in counts}
    return [calls[count] for count in sorted(calls)]


def _roots(grid: Grid, ranks: int) -> Sequence[int | None]:
    if None in grid.roots:
        return range(ranks)
    return sorted(root for root in set(grid.roots or (0, ranks // 2, ranks - 1)) if root is not None and root < ranks)


def _distinct(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(names))
