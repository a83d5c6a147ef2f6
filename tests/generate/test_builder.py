import inspect

import pytest

from hcclcheck import InputError, Piece, Region, build_trace, check
from hcclcheck.model.task import Op
from tests.support import yaml_text


def built(algorithm, **params):
    return build_trace(algorithm, "allgather", **{"ranks": 1, "count": 4} | params)


def test_a_split_has_whole_elements_and_spreads_the_tail():
    parts = Region("input", 8, 40, element_size=4).split(3)
    assert [(part.offset, part.size) for part in parts] == [(8, 12), (20, 12), (32, 16)]


def test_a_short_region_has_no_part_in_a_late_round():
    assert [Region("input", 0, 10).part(Piece(start, 8)).size for start in (0, 8, 16)] == [8, 2, 0]


def test_rounds_fit_the_ccl_buffer():
    pieces = []
    built(lambda rank: pieces.extend(rank.rounds(rank.input.size, slots=2)), count=10, ccl_size=36)
    assert pieces == [(0, 16), (16, 16), (32, 8)]


def test_a_rank_knows_its_server_and_pod():
    places = {}
    built(lambda rank: places.update({rank.id: (rank.server, rank.pod)}), ranks=8, topology="2x2x2")
    assert places[5] == (range(4, 6), range(4, 8))


def test_nested_forks_use_other_streams_and_later_ones_the_same():
    used = []

    def algorithm(rank):
        with rank.main.fork(2) as sides, sides[0].fork(1) as inner:
            inner[0].copy(rank.input, rank.output)
            used.extend(side.id for side in (*sides, *inner))
        with rank.main.fork(1) as again:
            used.append(again[0].id)

    assert check(built(algorithm), repeat=2, strict=True).passed
    assert used == [1, 2, 3, 1]


def test_a_handshake_posts_before_it_waits():
    def algorithm(rank):
        with rank.main.handshake(lend_to=1 - rank.id, borrow_from=1 - rank.id):
            pass

    tasks = built(algorithm, ranks=2).streams[0].tasks
    expected = [(Op.POST, "ready"), (Op.WAIT, "ready"), (Op.POST, "fin"), (Op.WAIT, "fin")]
    assert [(task.op, task.notify) for task in tasks] == expected


def test_a_diagnostic_points_at_the_users_line():
    def algorithm(rank):
        rank.main.copy(rank.input, rank.output.at(4, rank.input.size))

    first = check(built(algorithm)).diagnostics
    task = next(found for found in first if found.code == "out-of-bounds").tasks[0]
    assert (task.file, task.line) == (__file__, inspect.getsourcelines(algorithm)[1] + 1)


@pytest.mark.parametrize(
    ("algorithm", "error", "hint"),
    [
        (lambda rank: rank.ccl.at(rank.input.size / 2), TypeError, "divide with //"),
        (lambda rank: rank.main.read(rank.id - 1, rank.ccl, rank.ccl), ValueError, "a peer must be 0 or more"),
        (lambda rank: rank.main.post(1, "ready"), TypeError, "comes before the peer"),
        (lambda rank: rank.main.copy(["input", 0, 4], rank.output), TypeError, "a move takes regions"),
        (lambda rank: rank.stream(1, name=2), TypeError, "a stream's name is text"),
        (lambda rank: rank.main.fork(2, names=7), TypeError, "a stream's name is text"),
        (lambda rank: rank.main.fork(2, names=["left"]), ValueError, "needs 2 names, one for each stream, but got 1"),
    ],
)
def test_a_slip_is_named(algorithm, error, hint):
    with pytest.raises(error, match=hint):
        built(algorithm)


def test_a_trace_past_the_limit_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="past the limit"):
        build_trace("ring", "allreduce", ranks=16_384, count=16_384)


def test_reports_and_files_have_the_names_of_streams(hccl):
    def algorithm(rank):
        rank.stream(5, name="to_left").copy(rank.input, rank.output)
        with rank.main.fork(2, names=["front", "后半"]) as (_, back):
            back.copy(rank.input, rank.output)

    report = hccl("run", "-", "-v", stdin=yaml_text(built(algorithm))).stdout
    assert "rank 0 stream 5 (to_left) #0" in report
    assert "rank 0 stream 2 (后半) #1" in report


@pytest.mark.parametrize(
    ("names", "shown"),
    [(["a", None, "a"], "a"), (["a", "b", "a"], "a, b"), ("abc", "a, b, c"), ("abcde", "a, b, c, ...")],
)
def test_a_stream_that_is_forked_again_keeps_its_names_and_its_tasks(names, shown):
    def forks(names):
        def algorithm(rank):
            for name in names:
                with rank.main.fork(2, names=name):
                    pass

        return built(algorithm).streams

    assert [stream.name for stream in forks(names)] == ["", shown, shown]
    assert [stream.tasks for stream in forks(names)] == [stream.tasks for stream in forks([None] * len(names))]
