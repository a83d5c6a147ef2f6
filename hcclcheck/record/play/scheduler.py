"""Runs the threads of all ranks together, since CCU kernels learn addresses from each other as they go."""

from collections import deque
from collections.abc import Callable, Generator, Hashable

from hcclcheck.record.play.tracer import Place
from hcclcheck.record.stops import Stop

# It yields what it waits for.
Routine = Generator[Hashable, None, None]
# Is called when a wait takes the post that it came with.
OnArrival = Callable[[], None] | None


class Mark:
    """A point of a lane that others can come after."""

    place: Place | None = None


class Scheduler:
    def __init__(self) -> None:
        # The call that the running routine works for. A routine sets it, keeps it, and hands it to those it spawns.
        self.call = 0
        self._ready: deque[tuple[Routine, int]] = deque()
        self._waiting: dict[Hashable, list[tuple[Routine, int]]] = {}
        # Only those that no wait has taken, as a mesh has very many notifies.
        self._posts: dict[Hashable, list[OnArrival]] = {}
        self._hangs = False

    def spawn(self, routine: Routine) -> None:
        self._ready.append((routine, self.call))

    def run(self) -> None:
        """Runs all routines. If they hang, they go on past their waits, so that the checker sees what they wait for."""
        self._drain()
        self._hangs = True
        for awaited in list(self._waiting):
            self._wake(awaited)
        self._drain()

    def post(self, notify: Hashable, on_arrival: OnArrival = None) -> None:
        self._posts.setdefault(notify, []).append(on_arrival)
        if notify in self._waiting:
            self._wake(notify)

    def is_set(self, notify: Hashable) -> bool:
        return notify in self._posts

    def take(self, notify: Hashable) -> Generator[Hashable, None, bool]:
        """Waits for a post. Returns False if the wait ends without one, because all ranks hang."""
        while notify not in self._posts:
            if self._hangs:
                return False
            yield notify
        posts = self._posts[notify]
        on_arrival = posts.pop(0)
        if not posts:
            del self._posts[notify]
        if on_arrival:
            on_arrival()
        return True

    def reach(self, mark: Mark, place: Place) -> None:
        mark.place = place
        self._wake(mark)

    def place_of(self, mark: Mark) -> Generator[Hashable, None, Place]:
        while mark.place is None:
            yield mark
        return mark.place

    def _wake(self, awaited: Hashable) -> None:
        self._ready += self._waiting.pop(awaited, ())

    def _drain(self) -> None:
        while self._ready:
            routine, self.call = self._ready.popleft()
            try:
                self._waiting.setdefault(next(routine), []).append((routine, self.call))
            except StopIteration:
                pass
            except Stop:
                # Past a hang, values are missing because of it. The hang is the fault.
                if not self._hangs:
                    raise
