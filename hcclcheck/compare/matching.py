"""A quick guess at which task of B each task of A has become. It never goes back on a choice."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from hcclcheck.compare.alignment import Key, align
from hcclcheck.compare.shape import Chain, Link, Shape
from hcclcheck.engine import NONE
from hcclcheck.model.task import MOVES, ZEROS

# A task that more chains have says little about which chain is which, and would make the vote quadratic.
_MOST_HOLDERS = 8

_ChainKey = Callable[[Chain], Hashable]


class Matching:
    """`in_b` has the vertex of B for each of A, or NONE, and `in_a` is the reverse."""

    def __init__(self, a: Shape, b: Shape) -> None:
        self.a, self.b = a, b
        self.in_b = [NONE] * len(a.labels)
        self.in_a = [NONE] * len(b.labels)
        self.chain_in_b = [NONE] * len(a.chains)
        self.chain_in_a = [NONE] * len(b.chains)
        # As `chain_in_a`, for the chains of A: each stands for itself once it is paired.
        self._paired = [NONE] * len(a.chains)
        self._to_follow: deque[int] = deque()
        self._pair_chains()
        for chain, other in enumerate(self.chain_in_b):
            for vertex, twin in self._lined_up(chain, other) if other != NONE else ():
                self.in_b[vertex], self.in_a[twin] = twin, vertex
        self._pair_notifies()

    def _pair_chains(self) -> None:
        """From the surest sign to the weakest."""
        for key in (_main_stream, _label):
            for ours, theirs in self._free_groups(key):
                if len(ours) == len(theirs) == 1:
                    self._pair(ours[0], theirs[0])
        if NONE in self.chain_in_b and NONE in self.chain_in_a:
            self._follow_links()
        self._pair_in_order(_label)
        for ours, theirs in self._free_groups(_kind):
            self._pair_by_vote(ours, theirs)
        self._pair_in_order(_kind)

    def _pair_notifies(self) -> None:
        """Each goes where most of its posts and waits have gone."""
        votes = Counter(
            (notify, other)
            for notify in range(self.a.trace.task_count, len(self.a.labels))
            for task in self.a.linked(notify, Link.USER)
            if self.in_b[task] != NONE
            for other in self.b.linked(self.in_b[task], Link.NOTIFY)
        )
        for (notify, other), _ in votes.most_common():
            if self.in_b[notify] == self.in_a[other] == NONE:
                self.in_b[notify], self.in_a[other] = other, notify

    def _pair(self, chain: int, other: int) -> None:
        self.chain_in_b[chain], self.chain_in_a[other] = other, chain
        self._paired[chain] = chain
        # The links of a chain that has changed may mislead, so they come last.
        if self.a.chains[chain].label == self.b.chains[other].label:
            self._to_follow.appendleft(chain)
        else:
            self._to_follow.append(chain)

    def _free_groups(self, key: _ChainKey) -> list[tuple[list[int], list[int]]]:
        ours, theirs = _free_by(key, self.a, self.chain_in_b), _free_by(key, self.b, self.chain_in_a)
        return [(chains, theirs[value]) for value, chains in ours.items() if value is not None and value in theirs]

    def _pair_in_order(self, key: _ChainKey) -> None:
        for ours, theirs in self._free_groups(key):
            for chain, other in self._free_pairs(ours, theirs):
                self._pair(chain, other)
                self._follow_links()

    def _free_pairs(self, ours: Iterable[int], theirs: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The chains that are not paired, side by side. Lazy, so it passes over those paired in the meantime."""
        free_ours = (chain for chain in ours if self.chain_in_b[chain] == NONE)
        return zip(free_ours, (other for other in theirs if self.chain_in_a[other] == NONE), strict=False)

    def _follow_links(self) -> None:
        """Equal chains that hang on the same place of paired chains belong together."""
        while self._to_follow:
            chain = self._to_follow.popleft()
            for vertex, twin in self._lined_up(chain, self.chain_in_b[chain]):
                ours = _free_neighbours(self.a, vertex, self.chain_in_b)
                theirs = _free_neighbours(self.b, twin, self.chain_in_a) if ours else {}
                for place, chains in ours.items():
                    for pair in self._free_pairs(chains, theirs.get(place, ())):
                        self._pair(*pair)

    def _pair_by_vote(self, ours: Sequence[int], theirs: Sequence[int]) -> None:
        """Chains that have changed go to those with which they share most."""
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for other in theirs:
            for sign in _signs(self.b, other, self.chain_in_a):
                holders[sign].append(other)
        votes: Counter[tuple[int, int]] = Counter()
        for chain in ours:
            for sign in _signs(self.a, chain, self._paired):
                if len(others := holders.get(sign, ())) <= _MOST_HOLDERS:
                    votes.update((chain, other) for other in others)
        for (chain, other), _ in votes.most_common():
            if self.chain_in_b[chain] == self.chain_in_a[other] == NONE:
                self._pair(chain, other)

    def _lined_up(self, chain: int, other: int) -> Iterator[tuple[int, int]]:
        a, b = self.a, self.b
        ours, theirs = a.chains[chain], b.chains[other]
        if ours.label == theirs.label:
            return zip(ours.vertices, theirs.vertices, strict=True)
        return align(ours.vertices, theirs.vertices, _task_keys(a, self._paired), _task_keys(b, self.chain_in_a))


def _label(chain: Chain) -> Hashable:
    return chain.label


def _main_stream(chain: Chain) -> Hashable:
    return chain.rank if chain.stream and chain.stream.id == 0 and chain.stream.ordered else None


def _kind(chain: Chain) -> Hashable:
    return chain.rank, chain.stream and (chain.stream.id == 0, chain.stream.ordered)


def _free_by(key: _ChainKey, shape: Shape, twins: Sequence[int]) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for number, twin in enumerate(twins):
        if twin == NONE and shape.chains[number].stream:
            groups[key(shape.chains[number])].append(number)
    return groups


def _free_neighbours(shape: Shape, vertex: int, twins: Sequence[int]) -> dict[tuple[Link, int, int], list[int]]:
    neighbours: dict[tuple[Link, int, int], list[int]] = {}
    for link, other in shape.links(vertex):
        if shape.is_task(other) and twins[shape.chain_of[other]] == NONE:
            place = link, shape.chain(other).label, shape.position(other)
            neighbours.setdefault(place, []).append(shape.chain_of[other])
    return neighbours


def _signs(shape: Shape, chain: int, in_a: Sequence[int]) -> Iterable[Hashable]:
    """Its tasks, and the places in paired chains that it is linked to."""
    signs: dict[Hashable, None] = {}
    for vertex in shape.chains[chain].vertices:
        signs[shape.labels[vertex]] = None
        for link, other in shape.links(vertex):
            if (twin := in_a[shape.chain_of[other]]) != NONE:
                signs[link, twin, shape.position(other)] = None
    return signs


def _task_keys(shape: Shape, in_a: Sequence[int]) -> list[Key]:
    """What makes two tasks alike, from the strictest to the loosest."""

    def with_partner(task: int) -> Hashable:
        # Tells apart the posts that start different streams.
        partner = shape.partner[task]
        return shape.labels[task], NONE if partner == NONE else in_a[shape.chain_of[partner]]

    def family(task: int) -> Hashable:
        # A move can turn into another move, but not into a wait.
        op = shape.facts.graph.tasks[task].op
        return None if op in MOVES or op in ZEROS else op

    return [with_partner, shape.labels.__getitem__, family]
