"""The work that the search for fixes may do on one case. It is counted, not timed, so that a report never varies."""

from math import inf

# In tasks checked.
_MOST_WORK = 160_000
# Setting up a check takes as long as checking so many tasks.
_WORK_PER_CHECK = 400
# With room for fewer checks, the search is not worth starting.
_LEAST_CHECKS = 4


class OutOfBudget(Exception):
    pass


class Budget:
    def __init__(self, unlimited: bool) -> None:
        self._left = inf if unlimited else _MOST_WORK

    @property
    def ran_out(self) -> bool:
        return self._left < 0

    def allows_a_search(self, tasks: int) -> bool:
        return self._left >= _LEAST_CHECKS * tasks

    def spend(self, work: float) -> None:
        self._left -= work
        if self.ran_out:
            raise OutOfBudget

    def spend_check(self, tasks: int) -> None:
        self.spend(tasks + _WORK_PER_CHECK)
