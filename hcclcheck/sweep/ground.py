"""Finds out what a subject accepts. A case for a further axis starts there, or a refusal would hide its value."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

from hcclcheck.base.errors import Unsupported
from hcclcheck.generate.defaults import DEFAULT_COUNT
from hcclcheck.generate.sizes import CONTEST_SIZES
from hcclcheck.model.call import Call
from hcclcheck.model.collectives import REDUCING
from hcclcheck.model.params import Params
from hcclcheck.model.topology import Topology
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.subjects.subject import Setup, Subject, Variant
from hcclcheck.sweep.grid import Draft, Grid, count_of_size, large_count

# HCCL's manual forbids it for the alltoalls and the v forms.
IN_PLACE_ALLOWED = frozenset({"allgather", "allreduce", "reduce", "reducescatter", "scatter"})
_OTHER_OPERATORS = ("max", "min")
# The smallest with several servers of several ranks.
_TWO_BY_TWO = Topology.parse("2x2")


class _Answer(Enum):
    WHOLE = auto()
    BROKEN = auto()  # it crashes or raises, which its case will report
    REFUSED = auto()


def changed(draft: Draft, *words: str, **values: Any) -> Draft:
    """With other parameters, and more words in its name."""
    call = draft.call._replace(params=replace(draft.call.params, **values))
    return draft._replace(call=call, words=[*draft.words, *words])


def enlarged(draft: Draft) -> Draft:
    return changed(draft, count=large_count(draft.call.params))


def topology_of(draft: Draft) -> Topology:
    return draft.call.params.topology or Topology.parse(1)


class Ground:
    """For one entry of one collective. Each answer takes a few small calls, and is found when first asked for."""

    def __init__(self, subject: Subject, setup: Setup, grid: Grid, shapes: Sequence[Draft]) -> None:
        self.subject, self.grid, self.shapes = subject, grid, shapes
        self.collective = shapes[0].call.params.collective or ""
        self._setup = setup
        self._answers: dict[str, _Answer] = {}
        self._variants: dict[Variant, None] = {}

    @cached_property
    def bases(self) -> list[Draft]:
        """A small call on one server and one on several, as far as there are such that the subject accepts."""
        shapes = list(self.shapes)
        if not self.grid.named_topologies:
            shapes.append(changed(shapes[0], topology=_TWO_BY_TWO))
        # With fewer than three ranks many wrong values equal the right ones.
        shapes.sort(key=lambda shape: (topology_of(shape).ranks < 3, topology_of(shape).ranks, _is_flat(shape)))
        alone = [shape for shape in shapes if len(topology_of(shape).servers) == 1]
        spread = [shape for shape in shapes if len(topology_of(shape).servers) > 1]
        accepted = [base for base in map(self._first_accepted, (alone, spread)) if base]
        return accepted or [call for shape in (*alone[:1], *spread[:1]) for call in self._small_calls(shape)[:1]]

    @cached_property
    def accepts_any(self) -> bool:
        return any(map(self.accepts, self.bases))

    @property
    def other_dtypes(self) -> list[str]:
        is_named = self.grid.dtypes or self.grid.fixed.dtype
        return [] if is_named else [dtype for dtype in DTYPE_SIZES if dtype != "fp32"]

    @property
    def other_operators(self) -> Sequence[str]:
        is_named = self.grid.operators or self.grid.fixed.reduce
        return _OTHER_OPERATORS if self.collective in REDUCING and not is_named else ()

    @property
    def may_try_in_place(self) -> bool:
        is_named = self.grid.in_place or self.grid.fixed.in_place is not None
        return self.subject.takes_addresses and self.collective in IN_PLACE_ALLOWED and not is_named

    @property
    def other_machines(self) -> list[Variant]:
        variants = self._variants if self.accepts_any else ()
        return [variant for variant in variants if variant.key not in self.grid.given_flags]

    @cached_property
    def accepted_dtypes(self) -> list[str]:
        """Of the other types. They are not asked for where the usual call is broken already."""
        bases = [base for base in self.bases if self._answer(base) is not _Answer.BROKEN][:1]
        return [dtype for dtype in self.other_dtypes for base in bases if self.accepts(changed(base, dtype=dtype))]

    def accepts(self, draft: Draft) -> bool:
        return self._answer(draft) is not _Answer.REFUSED

    def on(self, topology: Topology) -> Draft | None:
        """The small call on that topology. None if it lacks the root that the user named."""
        return next(iter(self._small_calls(changed(self.bases[0], topology=topology))), None)

    def _first_accepted(self, shapes: Sequence[Draft]) -> Draft | None:
        calls = (call for shape in shapes for call in self._small_calls(shape))
        return next(filter(self.accepts, calls), None)

    def _small_calls(self, shape: Draft) -> list[Draft]:
        """A count that no rank count divides, then those that a strict operator may ask for."""
        params: Params = shape.call.params
        ranks = params.stated_ranks or 1
        counts = (2 * ranks + 1, DEFAULT_COUNT, count_of_size(params, CONTEST_SIZES[1]))
        roots = self.grid.roots_of(self.collective, ranks)[-1:]
        return [changed(shape, count=count, root=root) for count in counts for root in roots]

    def _answer(self, draft: Draft) -> _Answer:
        key = repr(draft.call)
        if key not in self._answers:
            self._answers[key] = self._ask(draft.call)
        return self._answers[key]

    def _ask(self, call: Call) -> _Answer:
        try:
            (trace,) = self.subject.traces([call], self._setup)
        except Unsupported:
            return _Answer.REFUSED
        except Exception:
            return _Answer.BROKEN
        self._variants |= dict.fromkeys(self.subject.variants(trace))
        return _Answer.BROKEN if trace.was_stopped else _Answer.WHOLE


def _is_flat(shape: Draft) -> bool:
    return len(topology_of(shape).servers) == topology_of(shape).ranks
