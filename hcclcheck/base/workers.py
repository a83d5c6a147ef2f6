"""Spreads work over processes, and over machines."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Sized
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# How far work may run ahead of the oldest unfinished item.
_MOST_HELD = 1000


class Shard(NamedTuple):
    number: int
    shards: int

    def has(self, position: int) -> bool:
        return position % self.shards == self.number


def processors() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int, lost: Callable[[Item, str], Outcome]
) -> Generator[Outcome, None, None]:
    """`map`, in `jobs` processes. If one dies, `lost` gives its item's outcome from the cause, and the rest go on.

    Close the iterator to stop the workers. On Ctrl-C it first yields what has been finished out of turn.
    """
    jobs = jobs or processors()
    if jobs == 1 or (isinstance(items, Sized) and len(items) < 2):
        yield from map(work, items)
        return
    if isinstance(items, list):
        # A worker inherits the list, so its items need not survive pickling.
        listed = items
        work_at = partial(_work_at, work, listed)
        yield from ordered_map(work_at, range(len(listed)), jobs, lambda at, cause: lost(listed[at], cause))
        return
    from multiprocessing.connection import wait

    pending = enumerate(items)
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, int, Item]] = {}
    finished: dict[int, Outcome] = {}
    turn = 0
    try:
        while True:
            while len(busy) < jobs and len(finished) < _MOST_HELD and (entry := next(pending, None)):
                worker = idle.pop() if idle else _Worker(work)
                busy[worker.pipe] = (worker, *entry)
                worker.give(entry[1])
            if not busy:
                return
            for pipe in wait(list(busy)):
                worker, position, item = busy[pipe]
                try:
                    finished[position] = worker.pipe.recv()
                    idle.append(worker)
                except (EOFError, OSError):
                    finished[position] = lost(item, worker.stop())
                del busy[pipe]
            while turn in finished:
                turn += 1
                yield finished.pop(turn - 1)
    except KeyboardInterrupt:
        yield from (finished[position] for position in sorted(finished))
        raise
    finally:
        for worker in (*idle, *(held[0] for held in busy.values())):
            worker.stop()


def _work_at(work: Callable[[Item], Outcome], items: list[Item], position: int) -> Outcome:
    return work(items[position])


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        import multiprocessing

        forks = "fork" in multiprocessing.get_all_start_methods()
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.pipe: Connection[Any, Any]
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, far_end), daemon=True)
        self._process.start()
        far_end.close()

    def give(self, item: object) -> None:
        try:
            self.pipe.send(item)
        except OSError:
            # It has died, which the next read of its pipe reports.
            self._process.kill()

    def stop(self) -> str:
        """Returns how the process ended."""
        self._process.kill()
        self._process.join()
        self.pipe.close()
        code = self._process.exitcode
        if code == -9:
            return "was killed, perhaps for lack of memory"
        return f"was ended by signal {-code}" if code < 0 else f"ended with exit code {code}"


def _serve(work: Callable[[Any], Any], pipe: "Connection[Any, Any]") -> None:
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            item = pipe.recv()
        except (EOFError, OSError):
            return
        outcome = work(item)
        try:
            pipe.send(outcome)
        except OSError:
            return


def _end_with_parent() -> None:
    """Also in the middle of an item, and after a SIGKILL, which lets the parent stop nothing."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
