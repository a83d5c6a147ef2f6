"""Proposals for a post or wait that is missing or wrong, and for streams and calls that are not joined."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from hcclcheck.diagnose.races import intended_order
from hcclcheck.diagnose.signals import nearest_spare_post
from hcclcheck.engine import Facts, Run
from hcclcheck.fixes.budget import Budget
from hcclcheck.fixes.edits import Change, Edit, Gap, Handshake, Insertion, Relocation, Removal
from hcclcheck.fixes.places import Places
from hcclcheck.model.task import Op
from hcclcheck.rules.deadlock import Cycle, NoPost
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.notifies import LeftOverPost, Reuse
from hcclcheck.rules.outside_call import Outside
from hcclcheck.rules.races import Race
from hcclcheck.rules.streams import BadShape

# Gives the edits for one finding. They are none where it does not fit.
Recipe = Callable[..., Sequence[Edit | None]]


class SignalProposer:
    """`findings` are all that the trace has. Its races tell where a wait has to stand."""

    def __init__(self, facts: Facts, findings: Sequence[Finding], budget: Budget) -> None:
        self._facts, self._findings, self._budget = facts, findings, budget
        self._graph, self._pairing, self._places = facts.graph, facts.schedule.pairing, Places(facts)

    def proposals(self, findings: Sequence[Finding]) -> Iterator[list[Edit]]:
        for recipe in self._recipes(findings[0]):
            self._budget.spend(4 * len(findings))
            yield [edit for finding in findings for edit in recipe(finding) if edit]

    def _recipes(self, finding: Finding) -> Sequence[Recipe]:
        spots = (self._in_handshake, self._in_rhythm, self._at_race, self._after_transfers, self._at_end)
        missing = [partial(self._missing_signal, spot) for spot in spots]
        lost = [partial(self._post_lost_in_a_loop, spot) for spot in spots[:2]]
        recipes: dict[type[Finding], Sequence[Recipe]] = {
            NoPost: [self._misnamed_post, self._misnamed_wait, *missing, self._needless_signal],
            Cycle: [*lost, partial(self._post_first, True), partial(self._post_first, False)],
            LeftOverPost: [*missing, self._needless_signal],
            BadShape: [partial(self._fork_or_join, True), partial(self._fork_or_join, False)],
            Outside: [partial(self._bracket_the_call, False), partial(self._bracket_the_call, True)],
            Reuse: [self._own_notify],
        }
        return recipes.get(type(finding), ())

    def _misnamed_post(self, finding: NoPost) -> Sequence[Edit | None]:
        (wait,) = finding.tasks
        self._budget.spend(len(self._pairing.left_over) / 4)
        post = nearest_spare_post(self._facts, wait)
        if post is None or self._graph.rank_of(post) != self._pairing.key(wait).poster:
            return []
        return [Change(post, replace(self._places.counterpart(wait), source=self._graph.tasks[post].source))]

    def _misnamed_wait(self, finding: NoPost) -> Sequence[Edit | None]:
        (wait,) = finding.tasks
        self._budget.spend(len(self._pairing.left_over) / 4)
        post = nearest_spare_post(self._facts, wait)
        if post is None or self._graph.rank_of(wait) != self._pairing.key(post).waiter:
            return []
        return [Change(wait, replace(self._places.counterpart(post), source=self._graph.tasks[wait].source))]

    def _missing_signal(self, spot: Callable[[int, Run], Gap | None], finding: Finding) -> Sequence[Edit | None]:
        """The wait for a post that is left over, or the post for a wait that gets none."""
        (task,) = finding.tasks
        run = self._partner_stream(task)
        gap = spot(task, run) if run else None
        return [gap and Insertion(gap, self._places.counterpart(task))]

    def _post_lost_in_a_loop(self, spot: Callable[[int, Run], Gap | None], finding: Cycle) -> Sequence[Edit | None]:
        """Each later wait then takes the post of the next turn, until one waits in a cycle."""
        short = (it for it in finding.tasks if self._pairing.is_wait(it) and self._pairing.surplus(it) < 0)
        wait = next(short, None)
        return [] if wait is None else self._missing_signal(spot, replace(finding, tasks=(wait,)))

    def _needless_signal(self, finding: Finding) -> Sequence[Edit | None]:
        return [Removal(finding.tasks[0])]

    def _post_first(self, everywhere: bool, finding: Cycle) -> Sequence[Edit | None]:
        """A stream posts what the one before it in the cycle needs, and then waits."""
        tasks, graph = finding.tasks, self._graph
        needs = zip(tasks, [finding.needed[-1], *finding.needed[:-1]], strict=True)
        moves = [
            Relocation(post, Gap(task, after=False))
            for task, post in needs
            if post != task and self._pairing.is_post(post) and graph.run_of(post).start == graph.run_of(task).start
        ]
        # The nearer a post is to its wait, the likelier it is that the two were swapped.
        nearest = min((move.task - move.gap.task for move in moves), default=0)
        moves = [move for move in moves if move.task - move.gap.task == nearest]
        return moves if everywhere else moves[:1]

    def _fork_or_join(self, by_races: bool, finding: BadShape) -> Sequence[Edit | None]:
        run = self._graph.run_of(finding.tasks[0])
        parent = self._parent(run)
        if parent is None:
            return []
        if finding.at_start:
            needed = [first for first, _ in self._races if parent.start <= first < self._join_of(run, parent)]
            gap = Gap(max(needed), after=True) if needed and by_races else self._places.head(parent)
            return [Handshake(gap, Gap(run.start, after=False))]
        needing = [second for _, second in self._races if self._fork_of(run, parent) < second < parent.end]
        gap = Gap(min(needing), after=False) if needing and by_races else self._places.tail(parent)
        return [Handshake(Gap(run.end - 1, after=True), gap)]

    def _bracket_the_call(self, answered: bool, finding: Outside) -> Sequence[Edit | None]:
        """The owner says that it has begun, or waits until the access is done."""
        task, graph = finding.access.task, self._graph
        main = graph.find_run(finding.ranks[0], 0, graph.call_of(task))
        if main is None:
            return []
        run, end = graph.run_of(task), self._places.tail(main)
        opening = Handshake(self._places.head(main), Gap(task, after=False))
        closing = Handshake(Gap(task, after=True), end, self._places.tail(run) if answered else None)
        return [opening if finding.early else None, closing if finding.late else None]

    def _own_notify(self, finding: Reuse) -> Sequence[Edit | None]:
        """Two uses that lie close together each need a notify of their own."""
        later = finding.tasks[1]
        post, wait = (
            (later, self._pairing.wait_of[later])
            if self._pairing.is_post(later)
            else (self._pairing.post_of[later], later)
        )
        tasks, call = self._graph.tasks, self._graph.call_of(post)
        if min(post, wait) < 0 or call != self._graph.call_of(finding.tasks[0]) or call != self._graph.call_of(wait):
            return []
        turn = [it for it in self._pairing.posts_like(post) if self._graph.call_of(it) == call].index(post)
        name = f"{tasks[post].notify}_{turn + 1}"
        return [Change(task, replace(tasks[task], notify=name)) for task in (post, wait)]

    # Where the missing partner of a post or wait would stand on its stream.

    def _in_handshake(self, task: int, run: Run) -> Gap | None:
        """Where streams post and then wait on notifies of one name, the place that has only one of the two."""
        tasks, own = self._graph.tasks, self._graph.tasks[task]
        side = -1 if own.op is Op.WAIT else 1
        self._budget.spend((run.end - run.start) / 10)

        def is_paired(number: int) -> bool:
            beside = tasks[number + side] if 0 <= number + side < len(tasks) else own
            return beside.notify == own.notify and beside.op is not own.op

        alike = (it for it in range(run.start, run.end) if (tasks[it].op, tasks[it].notify) == (own.op, own.notify))
        lone = (Gap(it, after=side > 0) for it in alike if not is_paired(it))
        return next(lone, None) if is_paired(task) else None

    def _in_rhythm(self, task: int, run: Run) -> Gap | None:
        """In a loop, its fellows follow one kind of task. One such task is followed by something else."""
        tasks, pairing = self._graph.tasks, self._pairing
        fellows = {*(pairing.posts_like(task) if pairing.is_wait(task) else pairing.waits_like(task))}
        self._budget.spend((run.end - run.start) / 10)

        def kind(number: int) -> object:
            return tasks[number].op, tasks[number].peer, tasks[number].notify

        leading = {kind(it - 1) for it in fellows if run.start < it < run.end}
        breaks = (it for it in range(run.start, run.end) if kind(it) in leading and it + 1 not in fellows)
        return next((Gap(it, after=True) for it in breaks), None)

    def _at_race(self, task: int, run: Run) -> Gap | None:
        if self._pairing.is_wait(task):
            return None
        own = self._graph.run_of(task)
        seconds = [
            second for first, second in self._races if own.start <= first < task and run.start <= second < run.end
        ]
        return Gap(min(seconds), after=False) if seconds else None

    def _after_transfers(self, task: int, run: Run) -> Gap | None:
        """After the stream's last transfer with that rank, and for a wait also after the post that follows it."""
        tasks, rank = self._graph.tasks, self._graph.rank_of(task)
        transfers = [it for it in range(run.start, run.end) if tasks[it].peer == rank and it in self._facts.moves]
        if not transfers:
            return None
        last = transfers[-1]
        if (
            self._pairing.is_post(task)
            and last + 1 < run.end
            and tasks[last + 1].op is Op.POST
            and tasks[last + 1].peer == rank
        ):
            last += 1
        return Gap(last, after=True)

    def _at_end(self, task: int, run: Run) -> Gap | None:
        return self._places.tail(run)

    def _partner_stream(self, task: int) -> Run | None:
        graph, pairing, own = self._graph, self._pairing, self._graph.run_of(task)
        partners = pairing.waits_like(task) if pairing.is_post(task) else pairing.posts_like(task)
        if same_call := [it for it in partners if graph.call_of(it) == own.call]:
            return graph.run_of(same_call[-1])
        key = pairing.key(task)
        if key.poster == key.waiter:
            return self._parent(own)
        other = key.waiter if pairing.is_post(task) else key.poster
        runs = self._runs_of.get((other, own.call), ())
        return next((run for run in runs if own.stream.rank in self._places.peers_of(run)), None)

    def _parent(self, run: Run) -> Run | None:
        """The stream that starts or joins this one. Else the one that does so for most others, or the main stream."""
        edges, graph = self._facts.schedule.edges, self._graph
        for task in (edges.source[run.start], edges.target[run.end - 1]):
            if task >= 0 and graph.rank_of(task) == run.stream.rank and graph.run_of(task).start != run.start:
                return graph.run_of(task)
        main = graph.find_run(run.stream.rank, 0, run.call)
        return main if run.stream.id else None

    def _fork_of(self, run: Run, parent: Run) -> int:
        fork = self._pairing.post_of[run.start]
        return fork if parent.start <= fork < parent.end else parent.start - 1

    def _join_of(self, run: Run, parent: Run) -> int:
        join = self._pairing.wait_of[run.end - 1]
        return join if parent.start <= join < parent.end else parent.end

    @cached_property
    def _races(self) -> list[tuple[int, int]]:
        """The tasks of each, in the order that was meant."""
        races = [it for it in self._findings if isinstance(it, Race) and it.code == "race"]
        self._budget.spend(2 * len(races))
        return [(first.task, second.task) for first, second in (intended_order(self._facts, it) for it in races)]

    @cached_property
    def _runs_of(self) -> dict[tuple[int, int], list[Run]]:
        """By rank and call."""
        runs: dict[tuple[int, int], list[Run]] = {}
        for run in self._graph.runs:
            runs.setdefault((run.stream.rank, run.call), []).append(run)
        return runs
