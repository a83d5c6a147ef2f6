"""One case of a sweep."""

from dataclasses import dataclass, replace

from hcclcheck.cases.checking import check_calls
from hcclcheck.cost.estimate import network_for
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.timing import Timing
from hcclcheck.diagnose.case_text import describe_calls
from hcclcheck.engine import analyse
from hcclcheck.generate.options import Option
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.rules.options import Options
from hcclcheck.subjects.subject import Subject


@dataclass(frozen=True, kw_only=True)
class Combination:
    name: str
    subject: Subject
    suite: str  # the start of its name, which all shapes of the subject share
    setting: str  # what tells the call from others of its collective and topology
    params: Params
    # If there are any, these calls are made in place of `params`, which is the largest of them.
    mixed: tuple[Params, ...] = ()
    options: tuple[Option, ...] = ()
    speeds: Speeds | None = None  # with these, it is timed if it passes

    def check(self, options: Options) -> Result:
        """Raises InputError if it cannot be built, and the subclass Unsupported if it is refused."""
        try:
            made = self.subject.traces(self.mixed or [self.params] * options.repeat, self.options)
        except Exception as error:
            # What `add_note` does, which Python 3.10 lacks.
            vars(error).setdefault("__notes__", []).append(f"in {self.name}")
            raise
        # If the calls are alike, a fix for one holds for all.
        distinct = made[:1] if all(trace == made[0] for trace in made[1:]) else made
        traces = [replace(trace, name=self.name) for trace in distinct]
        result = check_calls(traces, replace(options, repeat=len(made) // len(traces))).result
        seconds = None
        if self.speeds and result.passed:
            seconds = Timing(analyse(traces[0]), network_for(traces[0], self.speeds)).seconds
        return replace(result, name=self.name, description=describe_calls(made), seconds=seconds)
