"""Which combinations a sweep builds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.generate.defaults import DEFAULT_COUNT
from hcclcheck.generate.options import Option, option_sets
from hcclcheck.generate.sizes import CONTEST_SIZES, bytes_per_count, counts_of_size, with_equal_blocks
from hcclcheck.model.collectives import REDUCING, ROOTED
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.topology import Topology
from hcclcheck.subjects.subject import Subject, Usual, case_name, suite_name
from hcclcheck.sweep.combination import Combination

MAX_COMBINATIONS = 200_000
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


def combinations(pairs: Iterable[tuple[Subject, str]], grid: Grid) -> list[Combination]:
    """For each (subject, collective), every combination once, the smallest first."""
    made: list[Combination] = []
    names: Counter[str] = Counter()
    tunings = option_sets(grid.options)
    for subject, collective in dict.fromkeys(pairs):
        label, before = subject.label(collective, tunings[0]), len(made)
        for (params, setting, mixed), tuning in (
            (call, tuning) for call in _calls(collective, grid, subject.usual) for tuning in tunings
        ):
            words = "_".join(filter(None, [setting, *map(str, tuning)]))
            name = f"{case_name(params, label)}/{words}".rstrip("/")
            names[name] += 1
            made.append(
                Combination(
                    name=name if names[name] == 1 else f"{name}#{names[name]}",
                    subject=subject,
                    suite=suite_name(collective, label),
                    setting=setting,
                    params=params,
                    mixed=mixed,
                    options=tuning,
                )
            )
            if len(made) > MAX_COMBINATIONS:
                raise InputError(f"combinations: the sweep passes the limit of {MAX_COMBINATIONS:,}")
        if len(made) == before:
            raise InputError(f"root: no topology has a rank {min(root or 0 for root in grid.roots)}")
    return made


def edge_counts(ranks: int, element_size: int, ccl_size: int) -> list[int]:
    """Nothing, less than one element a rank, counts that do and do not divide, and more than the CCL buffer holds."""
    fitting = ccl_size // element_size
    counts = {0, 1, ranks - 1, ranks, ranks + 1, min(DEFAULT_COUNT, fitting), fitting // ranks + 1}
    return sorted(counts | {2 * fitting + 1} if ranks <= _MOST_RANKS_FOR_HUGE_BLOCKS else counts)


def _calls(collective: str, grid: Grid, usual: Usual) -> Iterator[tuple[Params, str, tuple[Params, ...]]]:
    """The parameters, the end of the name, and the mixed calls of each combination."""
    is_sized = collective == "custom" or bool(grid.fixed.counts or grid.fixed.send_counts)
    if is_sized and grid.sizes:
        raise InputError("--size cannot be used where the counts or the buffers are given")
    for shape, words in _shapes(collective, grid, usual):
        ranks = shape.stated_ranks or 0
        roots = _roots(grid, ranks) if collective in ROOTED else [None]
        check_limit("combinations", len(roots) * (len(grid.counts) + len(grid.sizes)), MAX_COMBINATIONS)
        for call, root in product([replace(shape, count=None)] if is_sized else _sized(shape, grid, usual), roots):
            own = [f"count{call.count}"] * (call.count is not None) + [f"root{root}"] * (root is not None)
            yield replace(call, root=root), "_".join(own + words), ()
        if usual.mixes_calls and roots and not (is_sized or grid.counts or grid.sizes):
            large = max(counts_of_size(CONTEST_SIZES[-1], bytes_per_count(collective, ranks, shape.element_size)))
            turns = zip((1, large, 1), (roots[0], roots[-1], roots[len(roots) // 2 - (len(roots) == 2)]), strict=True)
            mixed = tuple(replace(shape, count=count, root=root) for count, root in turns)
            yield mixed[1], "_".join(["mixed", *words]), mixed


def _shapes(collective: str, grid: Grid, usual: Usual) -> Iterator[tuple[Params, list[str]]]:
    """All parameters but the count and the root, and the words that tell them apart in a name."""
    fixed = grid.fixed
    stated_ranks = fixed.stated_ranks or len(fixed.counts or fixed.send_counts or ())
    unnamed = map(Topology.parse, usual.topologies)
    topologies = grid.topologies or ([Topology.parse(fixed.topology or stated_ranks)] if stated_ranks else unnamed)
    reductions: Sequence[str | None] = _distinct(grid.operators) if collective in (*REDUCING, "custom") else []
    dtypes, ccl_sizes = _distinct(grid.dtypes), sorted(set(grid.ccl_sizes))
    for topology, dtype, operator, ccl_size, in_place in product(
        sorted(dict.fromkeys(topologies), key=lambda it: (it.ranks, len(it.servers), len(it.pods))),
        dtypes or [fixed.dtype or "fp32"],
        reductions or [fixed.reduce],
        ccl_sizes or [fixed.buffers.get(CCL, usual.ccl_size)],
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


def _sized(shape: Params, grid: Grid, usual: Usual) -> list[Params]:
    """The call at each count, the smallest first."""
    ranks, counts, sizes = shape.stated_ranks or 0, grid.counts, grid.sizes
    if not counts and not sizes:
        counts, sizes = edge_counts(ranks, shape.element_size, shape.buffers[CCL]), usual.sizes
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
