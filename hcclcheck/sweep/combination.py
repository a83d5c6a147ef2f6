"""One case of a sweep."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from hcclcheck.base.errors import Unsupported
from hcclcheck.cases.checking import Checked, check_calls
from hcclcheck.cost.estimate import network_for
from hcclcheck.cost.network import Speeds
from hcclcheck.cost.timing import Timing
from hcclcheck.diagnose.case_text import describe_calls
from hcclcheck.engine import analyse
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace
from hcclcheck.rules.options import Options
from hcclcheck.subjects.subject import Setup, Subject, suite_name

_LARGE_BYTES = 1 << 20


class Size(NamedTuple):
    """Smaller cases are quicker to check, and easier to read."""

    is_large: bool
    ranks: int
    is_mixed: bool
    block_bytes: int


@dataclass(frozen=True, kw_only=True)
class Combination:
    name: str
    number: int  # in the order in which they were planned
    subject: Subject
    suite: str  # the start of its name, which all shapes of the subject share
    setting: str  # what tells the call from others of its collective and topology
    call: Call  # of mixed calls, the largest
    # If there are any, the first of these rows of calls that is not refused is made in place of `call`.
    mixed: Sequence[Sequence[Call]] = ()
    setup: Setup
    repeat: int  # how often `call` is made, in place of the number in the options
    speeds: Speeds | None = None  # with these, it is timed if it passes
    algorithm: str = ""  # the one that a library was found to choose
    rival_of: str = ""  # if it is forced only to be timed, the algorithm that the library chooses

    @property
    def params(self) -> Params:
        return self.call.params

    @property
    def size(self) -> Size:
        block = (self.params.count or 0) * self.params.element_size
        return Size(block > _LARGE_BYTES, self.params.stated_ranks or 0, bool(self.mixed), block)

    @property
    def family(self) -> str:
        """The suite, but one for all algorithms of a library."""
        collective = self.params.collective or ""
        return suite_name(collective, self.subject.label(collective)) if self.algorithm else self.suite

    @property
    def has_data(self) -> bool:
        return self.params.count != 0

    def check(self, options: Options) -> Result:
        """Raises InputError if it cannot be built, and the subclass Unsupported if it is refused."""
        return self.checked(options).result

    def checked(self, options: Options) -> Checked:
        made = self.traces(self.repeat)
        # If the calls are alike, a fix for one holds for all.
        distinct = made[:1] if all(trace == made[0] for trace in made[1:]) else made
        traces = [replace(trace, name=self.name) for trace in distinct]
        checked = check_calls(traces, replace(options, repeat=len(made) // len(traces)))
        if self.rival_of and not checked.result.passed:
            raise Unsupported("it is not timed, as it does not pass when it is forced on this call")
        seconds = None
        if self.speeds and checked.result.passed:
            seconds = Timing(analyse(traces[0]), network_for(traces[0], self.speeds)).seconds
        algorithms = tuple(dict.fromkeys(name for trace in made for name in trace.algorithms))
        description = describe_calls(made) + self._circumstances()
        if algorithms and algorithms != (self.algorithm,):
            description += f"; runs {', '.join(algorithms)}"
        result = replace(
            checked.result, name=self.name, description=description, seconds=seconds, algorithms=algorithms
        )
        return checked._replace(result=result)

    def traces(self, repeat: int) -> list[Trace]:
        *preferred, last = self.mixed or [[self.call] * repeat]
        try:
            for calls in preferred:
                with suppress(Unsupported):
                    return self.subject.traces(calls, self.setup)
            return self.subject.traces(last, self.setup)
        except Exception as error:
            # What `add_note` does, which Python 3.10 lacks.
            vars(error).setdefault("__notes__", []).append(f"in {self.name}")
            raise

    def traces_of(self, subject: Subject) -> list[Trace]:
        """Its traces from another build of its subject."""
        return replace(self, subject=subject).traces(self.repeat)

    def _circumstances(self) -> str:
        """What the parameters of the calls do not show."""
        machine = " ".join(str(variant) for variant in self.setup.machine if variant.value != "")
        texts = {
            "; call 2 is on another stream": any(call.stream for calls in self.mixed for call in calls),
            "; the input is null off the root": self.call.null_input,
            f"; {machine}": bool(machine),
        }
        return "".join(text for text, holds in texts.items() if holds)
