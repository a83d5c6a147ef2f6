"""The passes for order that is missing between two tasks, or between a stream and its call."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from hcclcheck.diagnose.missing_order import NearMiss, near_misses
from hcclcheck.diagnose.races import intended_order
from hcclcheck.engine import Run
from hcclcheck.fixes.edits import Change, Edit, Gap, Handshake, Relocation
from hcclcheck.fixes.proposal import Mistake, Proposal
from hcclcheck.fixes.trial import Trial
from hcclcheck.model.task import Op
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.notifies import Reuse
from hcclcheck.rules.outside_call import Outside
from hcclcheck.rules.races import Race
from hcclcheck.rules.streams import BadShape

# Gives the edit that puts the first task before the second, or None where it does not fit.
Recipe = Callable[[Trial, int, int], Edit | None]

_BETWEEN_TWO_TASKS = ("race", "unordered-reduce", "notify-reuse")


def reorder(trial: Trial) -> Iterator[Proposal]:
    """A task stands at the wrong place, or on the wrong stream."""
    return _for_each_pair(trial, _signal_moved, _work_moved, _stream_changed)


def add_handshake(trial: Trial) -> Iterator[Proposal]:
    """A post and its wait are both missing."""
    yield from _for_each_pair(trial, _join, _fork, _on_their_channel, _direct, _closing, _answered)
    yield Proposal(Mistake.ORDER, [edit for error in trial.errors for edit in _within_call(trial, error)])


def fork_and_join(trial: Trial) -> Iterator[Proposal]:
    """A side stream is not started, or not waited for. The races tell where on the main stream that is due."""
    graph, edges = trial.facts.graph, trial.facts.schedule.edges
    shapes = [error for error in trial.errors if isinstance(error, BadShape)]
    races = [_pair(trial, error) for error in trial.errors if shapes and error.code == "race"]
    for pairs in (races, []):
        edits: list[Edit] = []
        for shape in shapes:
            trial.budget.spend(len(pairs) / 20)
            run = graph.run_of(shape.tasks[0])
            other_end = edges.target[run.end - 1] if shape.at_start else edges.source[run.start]
            is_linked = other_end in graph.tasks_of(run.stream.rank)
            main = graph.run_of(other_end) if is_linked else graph.find_run(run.stream.rank, 0, run.call)
            if main and shape.at_start:
                join = other_end if is_linked else main.end
                gaps = [Gap(first, after=True) for first, _ in pairs if main.start <= first < join]
                head = Gap(main.start, after=main.stream.id != 0)
                edits.append(Handshake(max(gaps, default=head), Gap(run.start, after=False)))
            elif main:
                fork = other_end if is_linked else main.start - 1
                gaps = [Gap(second, after=False) for _, second in pairs if fork < second < main.end]
                edits.append(Handshake(Gap(run.end - 1, after=True), min(gaps, default=_tail(main))))
        yield Proposal(Mistake.ORDER, edits)


def separate_notifies(trial: Trial) -> Iterator[Proposal]:
    """Two uses of a notify lie so close together that each needs its own."""
    graph, pairing = trial.facts.graph, trial.facts.schedule.pairing
    edits: list[Edit] = []
    for wait, later in (error.tasks for error in trial.errors if isinstance(error, Reuse)):
        partner = pairing.wait_of[later] if pairing.is_post(later) else pairing.post_of[later]
        call = graph.call_of(wait)
        if partner >= 0 and graph.call_of(later) == graph.call_of(partner) == call:
            post, taker = (later, partner) if pairing.is_post(later) else (partner, later)
            turn = [task for task in pairing.posts_like(post) if graph.call_of(task) == call].index(post)
            name = f"{graph.tasks[post].notify}_{turn + 1}"
            edits += (Change(task, replace(graph.tasks[task], notify=name)) for task in (post, taker))
    yield Proposal(Mistake.ORDER, edits)


def _for_each_pair(trial: Trial, *recipes: Recipe) -> Iterator[Proposal]:
    """One proposal uses one recipe for all places of one fault. A race may have been meant the other way round."""
    for is_reversed in (False, True):
        for fault in trial.faults:
            if fault.code in _BETWEEN_TWO_TASKS and (isinstance(fault.first, Race) or not is_reversed):
                pairs = [_pair(trial, finding) for finding in fault.findings]
                if is_reversed:
                    pairs = [(second, first) for first, second in pairs]
                for recipe in recipes:
                    edits = [edit for pair in pairs if (edit := recipe(trial, *pair))]
                    yield Proposal(Mistake.ORDER, edits)


def _pair(trial: Trial, finding: Finding) -> tuple[int, int]:
    """The two tasks, in the order that was most likely meant."""
    if isinstance(finding, Race):
        first, second = intended_order(trial.facts, finding)
        return first.task, second.task
    return finding.tasks[0], finding.tasks[-1]


def _signal_moved(trial: Trial, first: int, second: int) -> Edit | None:
    """A wait comes too late, or a post too early."""
    miss, pairing = _near_miss(trial, first, second), trial.facts.schedule.pairing
    if miss and pairing.is_wait(miss.follower) and not pairing.is_post(miss.leader):
        return Relocation(miss.follower, Gap(miss.leader, after=False))
    return Relocation(miss.leader, Gap(miss.follower, after=True)) if miss and pairing.signal[miss.leader] else None


def _work_moved(trial: Trial, first: int, second: int) -> Edit | None:
    """The other task of the two that `_signal_moved` swaps."""
    miss = _near_miss(trial, first, second)
    if miss and trial.facts.schedule.pairing.is_post(miss.leader):
        return Relocation(miss.follower, Gap(miss.leader, after=False))
    return Relocation(miss.leader, Gap(miss.follower, after=True)) if miss else None


def _stream_changed(trial: Trial, first: int, second: int) -> Edit | None:
    """One of the two belongs on another stream of its rank, which is ordered with the other and has the channel."""
    graph = trial.facts.graph
    for move, other, after in ((second, first, True), (first, second, False)):
        for task in _beside(trial, move, other, forward=after) if move in trial.facts.moves else ():
            if graph.call_of(task) == graph.call_of(move) and _has_channel(trial, task, graph.tasks[move].peer):
                return Relocation(move, Gap(task, after))
    return None


def _join(trial: Trial, first: int, second: int) -> Edit | None:
    """Another stream of the second's rank comes after the first, and can pass that on."""
    followers = _beside(trial, second, first, forward=True)
    return _direct(trial, followers[0], second) if followers else None


def _fork(trial: Trial, first: int, second: int) -> Edit | None:
    """Another stream of the first's rank comes before the second, and can be held back."""
    leaders = _beside(trial, first, second, forward=False)
    return _direct(trial, first, leaders[0]) if leaders else None


def _on_their_channel(trial: Trial, first: int, second: int) -> Handshake | None:
    """In HCCL, a channel to a peer belongs to one stream. So the wait goes there, ahead of the second."""
    peer = trial.facts.graph.rank_of(first)
    for leader in (second, *_beside(trial, second, second, forward=False)):
        if _has_channel(trial, leader, peer) and (handshake := _direct(trial, first, leader)):
            return handshake
    return _direct(trial, first, second)


def _direct(trial: Trial, first: int, second: int) -> Handshake | None:
    if trial.facts.graph.call_of(first) != trial.facts.graph.call_of(second):
        return None
    return Handshake(Gap(first, after=True), Gap(second, after=False))


def _closing(trial: Trial, first: int, second: int) -> Edit | None:
    """The second is in the next call, so its stream waits at the end of this one."""
    graph = trial.facts.graph
    stream, call = graph.run_of(second).stream, graph.call_of(first)
    run = graph.find_run(stream.rank, stream.id, call) if call != graph.call_of(second) else None
    return Handshake(Gap(first, after=True), _tail(run)) if run else None


def _answered(trial: Trial, first: int, second: int) -> Edit | None:
    """Without an answer, the next call could set the new notify before this one has cleared it."""
    handshake = _on_their_channel(trial, first, second)
    return handshake and replace(handshake, answer=_tail(trial.facts.graph.run_of(first)))


def _within_call(trial: Trial, finding: Finding) -> Iterator[Edit]:
    """The owner of the bytes says that its call has begun, or waits until the access is done."""
    graph = trial.facts.graph
    if isinstance(finding, Outside):
        task = finding.access.task
        main = graph.find_run(finding.ranks[0], 0, graph.call_of(task))
        if main and finding.early:
            yield Handshake(Gap(main.start, after=False), Gap(task, after=False))
        if main and finding.late:
            yield Handshake(Gap(task, after=True), _tail(main))


def _near_miss(trial: Trial, first: int, second: int) -> NearMiss | None:
    graph = trial.facts.graph
    misses = near_misses(trial.frontier(first, forward=True), trial.frontier(second, forward=False))
    return next((miss for miss in misses if graph.call_of(miss.follower) == graph.call_of(miss.leader)), None)


def _beside(trial: Trial, task: int, start: int, *, forward: bool) -> list[int]:
    """On each other stream of the task's rank, the first task after `start`, or else the last before it."""
    graph = trial.facts.graph
    of_rank, reached = graph.tasks_of(graph.rank_of(task)), trial.frontier(start, forward=forward).reached
    return [other for lane, other in reached.items() if other in of_rank and lane != graph.lane[task]]


def _has_channel(trial: Trial, task: int, peer: int | None) -> bool:
    """Whether the task's stream talks to that peer."""
    tasks = trial.facts.graph.run_of(task).stream.tasks
    trial.budget.spend(len(tasks) / 200)
    return peer is None or any(other.peer == peer for other in tasks)


def _tail(run: Run) -> Gap:
    """The end of the stream, before it says that it has finished."""
    return Gap(run.end - 1, after=run.stream.id == 0 or run.stream.tasks[-1].op is not Op.POST)
