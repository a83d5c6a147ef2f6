"""Random loop groups, right and wrong, get the same verdict folded and unrolled."""

import json
import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import pytest

from hcclcheck import check
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.record.engines.ccu import groups
from hcclcheck.record.recording import record_calls
from hcclcheck.rules.codes import DATA_CODES
from hcclcheck.subjects.in_cpp import with_operator_defaults
from hcclcheck.writers.native import write_yaml

SLICE = 4096
STAGED = 1 << 20


@dataclass(frozen=True)
class Move:
    """An end is a buffer of the chip (b), or an offset in input (i), output (o) or ccl (c)."""

    to: str
    dst: int
    origin: str
    src: int
    event: int
    mask: int = 1
    length: int = SLICE

    def __str__(self):
        return " ".join(map(str, vars(self).values()))


@dataclass(frozen=True)
class Wait:
    event: int
    mask: int = 1

    def __str__(self):
        return f"w {self.event} {self.mask}"


def path(start, lane, through):
    """Moves a slice from the input to the output, by way of these kinds of memory."""
    stops = [("i", start), *((kind, lane if kind == "b" else STAGED + start) for kind in through), ("o", start)]
    return [step for src, dst in pairwise(stops) for step in (Move(*dst, *src, lane), Wait(lane))]


def correct_group(rng):
    """Its last loop is cloned. A first one, if any, takes lane 0 and the first slices."""
    clones, turns, lead = rng.randint(1, 3), rng.randint(1, 3), rng.choice([0, 0, 1, 2])
    through = ["", "b", "b", "c", "bc"]
    loops = [[lead, SLICE, path(0, 0, rng.choice(through))]] * bool(lead)
    by_rows = rng.random() < 0.7
    loops.append([turns, clones * SLICE if by_rows else SLICE, path(lead * SLICE, 1, rng.choice(through))])
    steps = {"event": 1, "buffer": 1, "address": SLICE if by_rows else turns * SLICE}
    return {"before": [], "after": [], "clones": clones, "steps": steps, "loops": loops}, lead + clones * turns


def change(rng, group):
    loop, lane = rng.choice(group["loops"]), rng.randint(0, 3)
    body, at = loop[2], rng.randrange(len(loop[2]))
    step = body[at]
    kind = rng.choice(["step", "turn step", "drop", "swap", "event", "operand", "length", "before", "after"])
    if kind == "step":
        name = rng.choice(list(group["steps"]))
        group["steps"][name] = group["steps"][name] * rng.choice([0, 1, 4]) // 2
    elif kind == "turn step":
        loop[1] = loop[1] * rng.choice([0, 1, 4]) // 2
    elif kind == "drop" and len(body) > 1:
        del body[at]
    elif kind == "swap":
        body[at - 1], body[at] = step, body[at - 1]
    elif kind == "event":
        body[:] = [replace(it, event=lane) if it is step or rng.random() < 0.7 else it for it in body]
    elif kind == "operand" and isinstance(step, Move):
        body[at] = replace(step, dst=lane if step.to == "b" else step.dst + rng.choice([4, SLICE]))
    elif kind == "length":
        body[:] = [replace(it, length=2 * SLICE) if isinstance(it, Move) else it for it in body]
    elif kind == "before":
        early = Move("b", lane, "i", 0, rng.choice([1, 9]))
        group["before"].append(early)
        group[rng.choice(["before", "after"])].append(Wait(early.event))
    elif kind == "after":
        group["after"] += [Move("o", rng.randint(0, 2) * SLICE, "b", lane, 9), Wait(9)]


def spelt(group):
    loops, steps = group["loops"], group["steps"]
    parallel = len(loops) << 41 | (len(loops) - 1) << 48 | (group["clones"] - 1) << 55
    offsets = steps["event"] | steps["buffer"] << 10 | steps["address"] << 21
    bodies = [word for turns, step, body in loops for word in (turns | step << 13, *body, ";")]
    return " ".join(map(str, [*group["before"], ";", parallel, offsets, len(loops), *bodies, *group["after"], ";"]))


@pytest.fixture
def traces_of(probe, monkeypatch):
    def run(group, slices, fold=True):
        monkeypatch.setenv("SCENE", "spelt")
        monkeypatch.setenv("PROGRAM", spelt(group))
        params = with_operator_defaults(Params("allgather", 1, count=slices * SLICE // 4))
        return record_calls(probe, "spelt", [Call(params)] * 2, fold)

    return run


def test_folding_changes_no_verdict(traces_of):
    rng, seen = random.Random(1), Counter()
    for _ in range(300):
        group, slices = correct_group(rng)
        for _ in range(rng.choice([0, 1, 1, 2])):
            change(rng, group)
        folded, unrolled = (traces_of(group, slices, fold) for fold in (True, False))
        result, other = check(folded), check(unrolled)
        assert result.status == other.status, spelt(group)
        # Wrong data that follows from a faulty task is left out, and a folded task covers more of it.
        assert result.codes ^ other.codes <= set(DATA_CODES if result.codes - set(DATA_CODES) else ()), spelt(group)
        seen[result.status, folded[0].task_count < unrolled[0].task_count] += 1
    assert min(seen[status, was_folded] for status in ("passed", "failed") for was_folded in (True, False)) >= 10


def test_a_group_that_is_too_long_to_unroll_names_the_condition(traces_of, monkeypatch):
    monkeypatch.setattr(groups, "MAX_UNROLLED_TASKS", 1000)
    steps = {"event": 1, "buffer": 1, "address": SLICE}
    group = {"before": [], "after": [], "clones": 2, "steps": steps, "loops": [[500, 2 * SLICE, path(0, 0, "b")]]}
    assert check(traces_of(group, 1000)).passed
    steps["buffer"] = 0
    (found,) = check(traces_of(group, 1000)).diagnostics
    assert (found.code, "share a buffer" in found.message) == ("incomplete-trace", True)


@pytest.mark.parametrize("fold", [True, False])
@pytest.mark.parametrize(("step", "size", "words"), [("buffer", 64, "64 ccu::CcuBuffer"), ("event", 16, "Event")])
def test_a_clone_past_what_its_kernel_declares_is_a_misuse(traces_of, fold, step, size, words):
    steps = {"event": 1, "buffer": 1, "address": SLICE, step: size - 2}
    group = {"before": [], "after": [], "clones": 2, "steps": steps, "loops": [[2, 2 * SLICE, path(0, 0, "b")]]}
    assert check(traces_of(group, 4, fold)).passed
    steps[step] = size
    assert words in check(traces_of(group, 4, fold)).diagnostics[0].message


def cloned(clones, slices):
    steps = {"event": 1, "buffer": 1, "address": SLICE}
    loop = [slices // clones, clones * SLICE, path(0, 0, "b")]
    return {"before": [], "after": [], "clones": clones, "steps": steps, "loops": [loop]}


def test_each_clone_needs_a_loop_engine(traces_of):
    assert check(traces_of(cloned(8, 72), 72)).passed
    (misuse,) = check(traces_of(cloned(9, 72), 72)).diagnostics
    assert "runs 9 loops, counting the clones, but `maxLoops` reserves only 8" in misuse.message


def test_more_clones_are_quicker_also_in_the_file_of_a_folded_loop(traces_of, hccl, tmp_path):
    def seconds(clones, fold):
        with (tmp_path / "trace.yaml").open("w") as file:
            write_yaml(traces_of(cloned(clones, 64), 64, fold)[:1], file)
        return json.loads(hccl("cost", tmp_path / "trace.yaml", "--format", "json").stdout)["cases"][0]["seconds"]

    assert seconds(8, fold=True) < seconds(2, fold=True) / 3
    for clones in (2, 8):
        assert seconds(clones, fold=True) == pytest.approx(seconds(clones, fold=False), rel=0.05)
