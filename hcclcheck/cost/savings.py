"""What removing the waste saves. Each figure comes from timing the trace without it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclcheck.cost.handshakes import Needless
from hcclcheck.cost.network import Network
from hcclcheck.cost.timing import Timing
from hcclcheck.cost.waste import Waste, duplicate_transfers, grouped, unused_moves
from hcclcheck.engine import Facts, analyse

# Tasks timed again for one case, unless the search is asked for in full.
_BUDGET_TASKS = 400_000


class Saving(NamedTuple):
    """Waste that is removed together. `seconds_after` is the time without it, if that was worked out."""

    places: Sequence[Waste]
    seconds_after: float | None

    @property
    def kind(self) -> str:
        return self.places[0].kind

    @property
    def size(self) -> int:
        return sum(place.size for place in self.places)


def find_savings(facts: Facts, network: Network, timing: Timing, needless: Needless, in_full: bool) -> list[Saving]:
    """The moves and handshakes that can go. The group that saves the most time comes first."""
    groups = grouped([*unused_moves(facts), *duplicate_transfers(facts)])
    groups.sort(key=lambda group: -sum(place.size for place in group))
    timed = len(groups) if in_full else max(1, _BUDGET_TASKS // (len(facts.graph.tasks) + 1))
    savings = [Saving(group, _seconds_without(facts, network, group)) for group in groups[:timed]]
    savings += (Saving(group, None) for group in groups[timed:])
    # Handshakes are only shown to be needless all together, so they are one saving.
    if needless.trace:
        savings.append(Saving(needless.handshakes, Timing(analyse(needless.trace), network).seconds))
    return sorted(savings, key=lambda saving: timing.seconds if saving.seconds_after is None else saving.seconds_after)


def _seconds_without(facts: Facts, network: Network, places: Sequence[Waste]) -> float:
    moves = dict(facts.moves)
    for place in places:
        if place.move is not None and (move := moves.pop(place.move)).src_size > place.size:
            moves[place.move] = replace(move, src_end=move.src_end - place.size)
    return Timing(facts, network, moves).seconds
