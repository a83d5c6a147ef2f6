"""No record is dropped in silence."""

from dataclasses import dataclass

import pytest

from hcclcheck.model.collectives import Collective
from hcclcheck.model.params import Params
from hcclcheck.record.engines.aicpu.engine import Aicpu
from hcclcheck.record.play.playback import play
from hcclcheck.record.run.memory import Memory
from hcclcheck.record.run.records import RankRun, Record, Work, kinds_by_name, read_runs

RANK = b'{"kind":"rank","rank":0}'


@dataclass
class Poll(Work):
    address: int


def test_a_record_is_read_into_its_class():
    (run,) = read_runs([RANK, b'{"kind":"Poll","thread":1,"address":8}'], kinds_by_name(Poll))
    assert run.records == [Poll(thread=1, address=8)]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b'{"kind":"Spin"}', "unknown kind Spin"),
        (b'{"kind":"Poll","thread":1}', "address"),
        (b'{"kind":"Poll","thread":1,"address":8,"value":1}', "value"),
    ],
)
def test_a_record_that_fits_no_class_raises(line, words):
    with pytest.raises(TypeError, match=words):
        read_runs([RANK, line], kinds_by_name(Poll))


def test_two_kinds_cannot_share_a_name():
    with pytest.raises(TypeError, match="named Poll"):
        kinds_by_name(Poll, type("Poll", (Work,), {}))


@dataclass
class Wipe(Record):
    """Its author has forgotten that it is Work."""

    thread: int


class Wiping(Aicpu):
    kinds = (Wipe,)


@pytest.mark.parametrize("record", [Poll(thread=0, address=8), Wipe(thread=0)])
def test_a_kind_that_no_engine_plays_raises(record):
    memory = Memory([Collective(Params("allgather", 1, count=1, dtype="fp32", buffers={"ccl": 8}), 1)])
    with pytest.raises(TypeError, match=f"nothing plays a record of the kind {type(record).__name__}"):
        play([], [RankRun(0, [record])], memory, engines=[Wiping()])
