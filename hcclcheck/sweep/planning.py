"""All combinations of one subject, with their names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

from hcclcheck.base.errors import InputError
from hcclcheck.generate.options import Option, option_sets
from hcclcheck.subjects.subject import Setup, Subject, case_name, suite_name
from hcclcheck.sweep.affording import affordable
from hcclcheck.sweep.combination import Combination
from hcclcheck.sweep.covering import covering
from hcclcheck.sweep.grid import MAX_COMBINATIONS, Draft, Grid, crossed, shapes
from hcclcheck.sweep.ground import Ground, changed
from hcclcheck.sweep.mixing import alternating, mixed
from hcclcheck.sweep.reaching import Reach

_Tuning = tuple[Option, ...]


class Planner:
    """Plans the combinations of a sweep. Each is made once, and has a name of its own."""

    def __init__(self, grid: Grid, repeat: int | None) -> None:
        """With no `repeat`, each subject says how often a call is made."""
        self._grid, self._repeat = grid, repeat
        self._tunings = option_sets(grid.options)
        self._names: Counter[str] = Counter()
        self._calls: set[tuple[Subject, str]] = set()
        self._reaches: dict[tuple[Subject, str, _Tuning], Iterator[list[Draft]]] = {}

    def crossed(self, subject: Subject, collectives: Sequence[str]) -> Iterator[Combination]:
        """Those that cross the named values. They are known without running the subject.

        For a library they are those of its first machine.
        """
        for collective in collectives:
            subject.label(collective, self._tunings[0])
            if subject.registered:
                for tuning in self._tunings:
                    sites = Reach(subject, collective, self._grid, tuning).by_site()
                    self._reaches[subject, collective, tuning] = sites
                    yield from self._named(subject, tuning, next(sites))
                continue
            before = self._names.total()
            for tuning in self._tunings:
                for entry_shapes in self._shapes(subject, collective, tuning):
                    drafts = (draft for shape in entry_shapes for draft in crossed(shape, self._grid))
                    yield from self._named(subject, tuning, drafts)
            if self._names.total() == before:
                raise InputError(f"root: no topology has a rank {min(root or 0 for root in self._grid.roots)}")

    def further(self, subject: Subject, collectives: Sequence[str]) -> Iterator[Combination]:
        """Those for the axes that are not named, and the mixed calls. They depend on what the subject accepts."""
        if subject.registered:
            for collective, tuning in product(collectives, self._tunings):
                yield from self._named(subject, tuning, chain.from_iterable(self._reaches[subject, collective, tuning]))
            return
        for tuning in self._tunings:
            grounds = [
                Ground(subject, Setup(tuning), self._grid, entry_shapes)
                for collective in collectives
                if not self._grid.names_sizes(collective)
                for entry_shapes in self._shapes(subject, collective, tuning)
            ]
            for number, ground in enumerate(grounds):
                yield from self._named(subject, tuning, covering(ground))
                if not ground.accepts_any and ground.accepted_dtypes:
                    # It has no fp32, so a type that it has takes that place.
                    dtype = ground.accepted_dtypes[0]
                    retyped = [changed(shape, dtype, dtype=dtype) for shape in ground.shapes]
                    grid = replace(self._grid, dtypes=[dtype])
                    ground = grounds[number] = Ground(subject, Setup(tuning), grid, retyped)
                    drafts = (draft for shape in retyped for draft in crossed(shape, self._grid))
                    yield from self._named(subject, tuning, (*drafts, *covering(ground)))
                yield from self._named(subject, tuning, mixed(ground))
            if subject.takes_addresses:
                yield from self._named(subject, tuning, alternating(grounds))

    def _shapes(self, subject: Subject, collective: str, tuning: _Tuning) -> Iterator[list[Draft]]:
        """The shapes to cross, as one list for each entry of the collective."""
        usual = list(shapes(collective, self._grid, subject.topologies, subject.ccl_size(tuning)))
        yield usual
        for entry, name in list(enumerate(subject.entries(collective)))[1:]:
            yield [shape._replace(call=shape.call._replace(entry=entry), words=[*shape.words, name]) for shape in usual]

    def _named(self, subject: Subject, tuning: _Tuning, drafts: Iterable[Draft]) -> Iterator[Combination]:
        labels: dict[str, str] = {}
        for draft in affordable(drafts, subject, self._grid):
            options = (*tuning, *draft.options)
            key = (subject, repr((draft.call, draft.mixed, draft.machine, options)))
            if key in self._calls:
                continue
            self._calls.add(key)
            if len(self._calls) > MAX_COMBINATIONS:
                raise InputError(f"combinations: the sweep passes the limit of {MAX_COMBINATIONS:,}")
            collective = draft.call.params.collective or ""
            if collective not in labels:
                labels[collective] = subject.label(collective, tuning)
            label = draft.algorithm or labels[collective]
            words = "_".join(filter(None, [draft.setting, *map(str, options)]))
            name = f"{case_name(draft.call.params, label)}/{words}".rstrip("/")
            self._names[name] += 1
            yield Combination(
                name=name if self._names[name] == 1 else f"{name}#{self._names[name]}",
                number=len(self._calls),
                subject=subject,
                suite=suite_name(collective, label),
                setting=draft.setting_on_any_engine,
                call=draft.call,
                mixed=draft.mixed,
                repeat=self._repeat or subject.repeat_of(draft.algorithm),
                setup=Setup(options, draft.machine),
                algorithm=draft.algorithm,
                rival_of=draft.rival_of,
            )
