"""The cases for a library that chooses among its algorithms: a few small ones for each that can be reached.

A probe tells which algorithm a call gets, for a small part of the cost of a case. So each machine is probed at many
sizes. An algorithm gets its sizes and the other axes on the first machine that chooses it, and one case on a few more.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import cycle
from typing import NamedTuple

from hcclcheck.generate.options import Option
from hcclcheck.model.call import Choice
from hcclcheck.model.collectives import REDUCING, WITH_COUNTS, WITH_SEND_COUNTS
from hcclcheck.model.task import CCL
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.record.settings import SWEPT_CORES, engine_of
from hcclcheck.subjects.subject import Setup, Subject, Variant
from hcclcheck.sweep.covering import with_gaps, with_idle_rank
from hcclcheck.sweep.grid import FORCED, Draft, Grid, crossed, shapes
from hcclcheck.sweep.ground import IN_PLACE_ALLOWED, changed, enlarged, topology_of
from hcclcheck.sweep.sites import Site, sites_for

# A selector's limits lie between these. Each has an odd tail.
_LADDER = tuple((1 << power) + 1 for power in (12, *range(15, 32)))
_MOST_FURTHER_SITES = 3
# Beyond so many ranks a case takes seconds, so an algorithm gets only one or two there.
_MOST_RANKS_FOR_AXES = 8
_DTYPES_EACH = 4
_SMALL_CCL = 2 << 20
_VECTOR_BLOCK_BYTES = 512 << 10
_MOST_ROUNDS_OF_SMALL_CCL = 4
_MOST_PLACES_FOR_FORCING = 8
_FREE_CHOICE = Variant("select", "")


class _Place(NamedTuple):
    """A site with an engine, and what is chosen there."""

    site: Site
    setup: Setup
    sized: Sequence[Draft]  # the counts that a sweep always tries, or those that were named
    ladder: Sequence[Draft]


class Reach:
    """Plans the cases of one collective, site by site."""

    def __init__(self, subject: Subject, collective: str, grid: Grid, tuning: tuple[Option, ...]) -> None:
        self._subject, self._collective, self._grid, self._tuning = subject, collective, grid, tuning
        self._is_sized = grid.names_sizes(collective)
        self._sites: Counter[str] = Counter()  # on how many each algorithm has cases
        self._refused: dict[str, Draft] = {}
        self._places: list[_Place] = []
        self._dtypes = deque(dtype for dtype in DTYPE_SIZES if dtype != "fp32")
        self._operators = cycle(("max", "min"))

    def by_site(self) -> Iterator[list[Draft]]:
        selected = self._subject.selected
        for site in sites_for(self._grid, self._collective, self._subject.topologies):
            # An engine that lacks an algorithm for a call passes it on to another, which has that case already.
            known: set[tuple[str, str]] = set()
            engines = filter(site.suits, self._subject.engines(self._tuning))
            drafts = [draft for engine in engines for draft in self._at(site, engine, known)]
            yield [draft for draft in drafts if not selected or draft.algorithm == selected]
        # Their cases show why.
        refused = [draft for name, draft in self._refused.items() if not self._sites[name]]
        yield [draft for draft in refused if not selected or draft.algorithm == selected]
        if selected and not self._sites[selected]:
            yield self._forced(selected)

    def _at(self, site: Site, engine: str, known: set[tuple[str, str]]) -> Iterator[Draft]:
        is_brief = engine == "AIV" and keeps_aiv_brief(self._subject, self._grid) and not self._is_sized
        if is_brief and not site.is_crossed:
            return
        place = self._place(site, engine)
        if is_brief:
            place = place._replace(
                sized=list(filter(_is_brief, place.sized)), ladder=list(filter(_is_brief, place.ladder))
            )
        self._places.append(place)
        sized, ladder = (
            [draft for draft in drafts if (repr(draft.call), draft.algorithm) not in known]
            for drafts in (place.sized, place.ladder)
        )
        known.update((repr(draft.call), draft.algorithm) for draft in (*sized, *ladder))
        if site.is_crossed:
            yield from sized
        if self._is_sized:
            self._sites.update({draft.algorithm for draft in sized})
            if "cost" in self._grid.given_flags:
                yield from self._rivals(place, sized)
            return
        has_new = False
        for name, drafts in _by_algorithm([*sized, *ladder]).items():
            small = _small(drafts)
            if not name:
                # The call ends before a choice: it is empty, has one rank, or fails in the selector.
                yield from [small] if small.call.params.count else []
            elif self._sites[name]:
                if self._sites[name] <= _MOST_FURTHER_SITES and _is_cheap(small):
                    self._sites[name] += 1
                    yield small
            elif self._choices([small], place.setup, whole=True)[0].is_refused:
                self._refused.setdefault(name, small)
            else:
                self._sites[name], has_new = 1, True
                yield from self._thorough(small, [draft for draft in sized if draft.algorithm == name], place.setup)
        if has_new and not is_brief and site.topology.ranks <= _MOST_RANKS_FOR_AXES:
            yield from self._mixed(place)

    def _place(self, site: Site, engine: str) -> _Place:
        machine = (*([Variant("engine", engine)] if engine else []), *site.machine)
        words = [str(variant.value).lower() for variant in machine]
        if self._subject.selected:
            machine += (_FREE_CHOICE,)
        setup = Setup((*self._tuning, *site.options), machine)
        grid = replace(self._grid, topologies=[site.topology])
        bare = [
            shape._replace(machine=machine, options=site.options, words=[*shape.words, *words])
            for shape in shapes(self._collective, grid, (), self._subject.ccl_size(setup.options))
        ]
        sized = [draft for shape in bare for draft in crossed(shape, grid)]
        if not self._is_sized and not (site.is_crossed and self._grid.named_topologies):
            sized = _with_roots_in_turn(sized)
        ladder = []
        if sized and not grid.fixes_sizes(self._collective):
            small = _small(sized)
            ladder = [changed(shape, count=count, root=small.call.params.root) for shape in bare for count in _LADDER]
            if not self._is_sized and self._collective in REDUCING and not self._grid.dtypes:
                # Types of 8 bytes have algorithms of their own.
                ladder += [changed(draft, "int64", dtype="int64") for draft in (small, ladder[len(_LADDER) // 2])]
        named = self._named([*sized, *ladder], setup)
        return _Place(site, setup, named[: len(sized)], named[len(sized) :])

    def _thorough(self, small: Draft, sized: Sequence[Draft], setup: Setup) -> Iterator[Draft]:
        yield small
        if topology_of(small).ranks > _MOST_RANKS_FOR_AXES:
            return
        yield from sized
        if _is_cheap(small):
            for draft in self._named(list(self._axes(small)), setup):
                yield draft
                if not draft.algorithm and (dtype := draft.call.params.dtype or "") in self._dtypes:
                    # One case shows that the type is refused.
                    self._dtypes.remove(dtype)

    def _axes(self, small: Draft) -> Iterator[Draft]:
        """The types and operators take turns, so that a sweep meets all of them."""
        grid, params = self._grid, small.call.params
        count = params.count or 1
        for dtype in () if grid.dtypes or params.dtype != "fp32" else list(self._dtypes)[:_DTYPES_EACH]:
            self._dtypes.rotate(-1)
            # As many bytes, so that the choice stays.
            same_bytes = max(count * params.element_size // DTYPE_SIZES[dtype] | 1, min(count, _LADDER[0]))
            yield changed(small, dtype, dtype=dtype, count=same_bytes, counts=None, send_counts=None)
        if self._collective in REDUCING and not grid.operators:
            operator = next(self._operators)
            yield changed(small, operator, reduce=operator)
        if self._collective in IN_PLACE_ALLOWED and not grid.in_place:
            yield changed(small, "inplace", in_place=True)
        for root in grid.roots_of(self._collective, topology_of(small).ranks):
            if root != params.root:
                yield changed(small, root=root)
        rounds = max(count, _SMALL_CCL // params.element_size + 1)
        if not grid.ccl_sizes and rounds * params.element_size <= _MOST_ROUNDS_OF_SMALL_CCL * _SMALL_CCL:
            buffers = {**params.buffers, CCL: _SMALL_CCL}
            yield changed(small, f"ccl{_SMALL_CCL}", buffers=buffers, count=rounds, counts=None, send_counts=None)
        if engine_of(small.algorithm) == "AIV":
            yield from self._vector_axes(small)
        if self._collective == "scatter":
            yield small._replace(call=small.call._replace(null_input=True), words=[*small.words, "nullinput"])
        if self._collective in WITH_COUNTS | WITH_SEND_COUNTS:
            yield with_idle_rank(small, 0)
            if self._collective != "alltoallvc":
                yield with_gaps(small)

    def _vector_axes(self, small: Draft) -> Iterator[Draft]:
        """One AIV algorithm has several kernels, and picks among them by the size and the cores."""
        params = small.call.params
        count = max(params.count or 1, _VECTOR_BLOCK_BYTES // params.element_size + 1)
        large = changed(small, count=count, counts=None, send_counts=None)
        if self._collective in IN_PLACE_ALLOWED and not self._grid.in_place:
            yield changed(large, "inplace", in_place=True)
        for cores in () if "cores" in self._grid.given_flags else SWEPT_CORES:
            for draft in (small, large):
                yield changed(draft, f"cores_{cores}")._replace(machine=(*draft.machine, Variant("cores", cores)))

    def _mixed(self, place: _Place) -> Iterator[Draft]:
        """Small, large, small. It is named for the large call."""
        small = changed(_small(place.sized), count=1, counts=None, send_counts=None)
        (large,) = self._named([enlarged(small)], place.setup)
        calls = [small.call, large.call._replace(stream=1), small.call]
        yield large._replace(words=["mixed", *large.words], mixed=[calls])

    def _rivals(self, place: _Place, sized: Sequence[Draft]) -> Iterator[Draft]:
        """Each call with the other algorithms that its engine has for this machine."""
        names = list(filter(None, _by_algorithm([*place.sized, *place.ladder])))
        for draft in (draft for draft in sized if draft.algorithm):
            for name in names:
                if name != draft.algorithm and engine_of(name) == engine_of(draft.algorithm):
                    yield _forcing(draft, name)._replace(rival_of=draft.algorithm)

    def _forced(self, name: str) -> list[Draft]:
        """Where the algorithm with the most similar name is chosen, as that is likely to be a machine that suits it."""

        def fit(draft: Draft) -> tuple[float, int]:
            return -SequenceMatcher(None, name, draft.algorithm).ratio(), topology_of(draft).ranks

        if self._is_sized:
            return [_forcing(draft, name) for place in self._places for draft in place.sized]
        hosts = [
            (_small(drafts), place)
            for place in self._places
            for chosen, drafts in _by_algorithm([*place.sized, *place.ladder]).items()
            if chosen and engine_of(chosen) == engine_of(name)
        ]
        hosts.sort(key=lambda host: fit(host[0]))
        for small, place in hosts[:_MOST_PLACES_FOR_FORCING]:
            forced = _forcing(small, name)
            setup = place.setup._replace(machine=forced.machine)
            if self._choices([forced], setup, whole=True) == [Choice(name)]:
                drafts = self._named([_forcing(draft, name) for draft in place.sized], setup)
                cases = self._thorough(forced, [draft for draft in drafts if draft.algorithm == name], setup)
                return [draft for draft in cases if draft.algorithm == name]
        return [_forcing(small, name) for small, _ in hosts[:1]]

    def _named(self, drafts: Sequence[Draft], setup: Setup) -> list[Draft]:
        choices = self._choices(drafts, setup)
        return [draft._replace(algorithm=choice.algorithm) for draft, choice in zip(drafts, choices, strict=True)]

    def _choices(self, drafts: Sequence[Draft], setup: Setup, whole: bool = False) -> list[Choice]:
        """What is chosen for each draft. The calls of one probe share their CCL buffer, so each size gets its own."""
        choices: dict[int, Choice] = {}
        for size in {draft.call.params.buffers[CCL] for draft in drafts}:
            calls = {at: draft.call for at, draft in enumerate(drafts) if draft.call.params.buffers[CCL] == size}
            choices.update(zip(calls, self._subject.choices(list(calls.values()), setup, whole), strict=True))
        return [choices[at] for at in range(len(drafts))]


def keeps_aiv_brief(subject: Subject, grid: Grid) -> bool:
    """A large AIV case takes many seconds, so those are made only where the engine or the algorithm is named."""
    has_aiv = any(engine_of(name) == "AIV" for names in subject.registered.values() for name in names)
    return has_aiv and not subject.selected and "engines" not in grid.given_flags


def _is_brief(draft: Draft) -> bool:
    params = draft.call.params
    return (params.count or 0) * params.element_size <= 2 * _VECTOR_BLOCK_BYTES


def _forcing(draft: Draft, name: str) -> Draft:
    machine = (*(variant for variant in draft.machine if variant != _FREE_CHOICE), Variant("select", name))
    return draft._replace(machine=machine, algorithm=name, words=[*draft.words, FORCED])


def _by_algorithm(drafts: Iterable[Draft]) -> dict[str, list[Draft]]:
    by_algorithm = defaultdict(list)
    for draft in drafts:
        by_algorithm[draft.algorithm].append(draft)
    return by_algorithm


def _small(drafts: Sequence[Draft]) -> Draft:
    """The smallest with more elements than ranks, since with fewer many wrong values equal the right ones."""

    def size(draft: Draft) -> tuple[bool, bool, bool, int]:
        params = draft.call.params
        count = params.count or 0
        return count == 0, params.dtype != drafts[0].call.params.dtype, count <= topology_of(draft).ranks, count

    return min(drafts, key=size)


def _is_cheap(draft: Draft) -> bool:
    """Whether it has few tasks: they grow with the ranks, and with the rounds through the CCL buffer."""
    params, ranks = draft.call.params, topology_of(draft).ranks
    return ranks <= 2 * _MOST_RANKS_FOR_AXES and (params.count or 0) * params.element_size <= params.buffers[CCL]


def _with_roots_in_turn(drafts: Sequence[Draft]) -> list[Draft]:
    """Each count keeps one of its roots."""
    by_call: dict[str, list[Draft]] = defaultdict(list)
    for draft in drafts:
        by_call[repr(replace(draft.call.params, root=None))].append(draft)
    return [twins[number % len(twins)] for number, twins in enumerate(by_call.values())]
