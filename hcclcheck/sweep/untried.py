"""What a sweep did not try, which its pass therefore does not cover."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from hcclcheck.base.errors import InputError, Unsupported
from hcclcheck.base.phrases import byte_size
from hcclcheck.model.collectives import REDUCING, ROOTED
from hcclcheck.model.result import Result
from hcclcheck.model.task import CCL
from hcclcheck.sweep.affording import limits_sizes
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.grid import MOST_ROUNDS, PAST_32_BITS
from hcclcheck.sweep.reaching import keeps_aiv_brief
from hcclcheck.sweep.request import Request

Outcomes = Sequence[tuple[Combination, Result | InputError]]

# The value that a combination has on each axis. A refusal is laid to the first axis that explains it.
_AXES: dict[str, Callable[[Combination], str]] = {
    "topology": lambda combination: str(combination.params.topology),
    "type": lambda combination: combination.params.dtype or "",
    "operator": lambda combination: combination.params.reduce or "",
    "placement": lambda combination: "in place" if combination.params.in_place else "out of place",
    "CCL buffer": lambda combination: byte_size(combination.params.buffers[CCL]),
    "machine": lambda combination: " ".join(map(str, combination.setup.machine)),
    "input": lambda combination: "null off the root" if combination.call.null_input else "",
}


class Refused(NamedTuple):
    values: dict[str, list[str]]  # by axis: those with which no call was accepted
    others: list[Combination]  # refused, though each of their values was accepted in another


def refused_values(outcomes: Outcomes) -> Refused:
    """What one suite refuses. Empty calls do not count, as they are often accepted before anything is looked at."""
    with_data = [(combination, outcome) for combination, outcome in outcomes if combination.has_data] or outcomes
    left = [combination for combination, outcome in with_data if isinstance(outcome, Unsupported)]
    accepted = [combination for combination, outcome in with_data if not isinstance(outcome, Unsupported)]
    values = {}
    for axis, value_of in _AXES.items() if accepted else ():
        taken = {"", *map(value_of, accepted)}
        if refused := [value for value in dict.fromkeys(map(value_of, left)) if value not in taken]:
            values[axis] = refused
            left = [combination for combination in left if value_of(combination) in taken]
    return Refused(values, left)


def pinned_axes(request: Request, outcomes: Outcomes) -> Iterator[str]:
    """The axes that the flags kept to the named values, and those that no sweep varies."""
    grid = request.grid
    combinations = [combination for combination, _ in outcomes]
    collectives = {combination.params.collective or "" for combination in combinations}
    reduces = bool(collectives & REDUCING)
    has_addresses = any(combination.subject.takes_addresses for combination in combinations)
    subjects = {combination.subject for combination in combinations}
    chooses_algorithms = any(subject.registered for subject in subjects)
    has_cores = any(subject.has_vector_cores for subject in subjects)
    is_aiv_brief = any(keeps_aiv_brief(subject, grid) for subject in subjects)
    is_limited = any(limits_sizes(subject, grid, collective) for subject in subjects for collective in collectives)
    # A named size leaves out the cases for all other axes.
    is_sized = any(map(grid.names_sizes, collectives))
    ccl_sizes = [combination.params.buffers[CCL] for combination in combinations]
    lacks_room = bool(ccl_sizes) and MOST_ROUNDS * median(ccl_sizes) < PAST_32_BITS
    axes = {
        "other topologies": bool(grid.named_topologies),
        "other sizes": is_sized,
        f"sizes of over {MOST_ROUNDS} CCL buffers": lacks_room and not is_sized,
        "other roots": bool(collectives & ROOTED and grid.roots) and None not in grid.roots,
        "other types": is_sized or bool(grid.dtypes),
        "other operators": reduces and (is_sized or bool(grid.operators)),
        "prod": reduces and not (is_sized or grid.operators),
        "in place": True not in grid.in_place and (is_sized or bool(grid.in_place) or not has_addresses),
        "out of place": list(grid.in_place) == [True],
        "other CCL sizes": is_sized or bool(grid.ccl_sizes),
        "other dies": has_addresses and (is_sized or "dies" in grid.given_flags),
        "other numbers of cores": has_cores and (is_sized or "cores" in grid.given_flags),
        "other fabrics": chooses_algorithms and (is_sized or "fabric" in grid.given_flags),
        "other engines": chooses_algorithms and "engines" in grid.given_flags,
        "AIV at large sizes and on more machines (--engine AIV)": is_aiv_brief,
        "AIV at large sizes on many ranks (--size)": is_limited,
        "mixed calls": is_sized,
        "the cases outside --filter": request.name_filter != "*",
        "the other shards": request.shard is not None,
    }
    axes |= {check: True for subject in subjects for check in subject.unchecked}
    return (axis for axis, is_untried in axes.items() if is_untried)
