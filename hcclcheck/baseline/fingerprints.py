"""A fault is known by what it is, and not by its line."""

import re
from collections.abc import Iterable
from hashlib import blake2b

from hcclcheck.engine import Facts
from hcclcheck.rules.data import WrongResult
from hcclcheck.rules.device_limits import PastLimit
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.incidents import Recorded
from hcclcheck.rules.notes import Incomplete, Unconfirmed

_LINE = re.compile(r"(?<=line )[0-9]+|(?<=:)[0-9]+")


def fingerprint(facts: Facts, finding: Finding) -> str:
    """It leaves out lines, the numbers of streams and tasks, and the names of notifies, which all shift easily."""
    what: list[object]
    if isinstance(finding, WrongResult):
        wrong = finding.wrong
        what = [wrong.call, wrong.rank, wrong.start, wrong.size, wrong.held and wrong.held.layers]
    elif isinstance(finding, Recorded):
        what = [finding.incident.message, *(frame.function for frame in finding.incident.stack)]
    elif isinstance(finding, PastLimit):
        what = [finding.key, finding.used]
    elif isinstance(finding, Incomplete):
        what = [_LINE.sub("", finding.reason)]
    elif isinstance(finding, Unconfirmed):
        what = [(trace.ranks, [getattr(trace.params, key) for key in trace.unconfirmed]) for trace in facts.calls]
    else:
        what = [*sorted(_task_text(facts, task) for task in finding.tasks)]
    return digest((finding.code, what))


def fingerprint_of_moves(facts: Facts) -> str:
    """It changes with any move, and with their order on a stream."""
    streams = (
        (call, stream.rank, [(task.op.value, task.peer, *task.src, *task.dst, task.reduce) for task in moves])
        for call, trace in enumerate(facts.calls)
        for stream in trace.streams
        if (moves := [task for task in stream.tasks if task.dst.size])
    )
    return digest_of_all(map(digest, streams))


def digest_of_all(fingerprints: Iterable[str]) -> str:
    return digest(sorted(fingerprints))


def digest(what: object) -> str:
    return blake2b(repr(what).encode(errors="replace"), digest_size=5).hexdigest()


def _task_text(facts: Facts, number: int) -> str:
    graph = facts.graph
    task = graph.tasks[number]
    return f"{graph.call_of(number)} {graph.rank_of(number)} {task.op} {task.peer} {(*task.src, *task.dst)}"
