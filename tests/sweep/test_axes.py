"""A sweep with no flags finds a bug that needs a further axis, and says what it did not try."""

import json
import re

import pytest

SOURCE = """\
from hcclcheck import Unsupported


def right(rank):
    for piece in rank.rounds(rank.input.size):
        rank.main.copy(rank.input.part(piece), rank.ccl.at(0, piece.size))
        rank.main.copy(rank.ccl.at(0, piece.size), rank.output.part(piece))


def gather(rank):
    rank.main.copy(rank.input, rank.output_blocks[rank.id])
    peers = [peer for peer in range(rank.ranks) if peer != rank.id]
    with rank.main.handshake(lend_to=peers, borrow_from=peers):
        for peer in peers:
            block = rank.output_blocks[peer]
            rank.main.read(peer, rank.input.at(0, block.size), block)


def lazy(rank):
    if not ({when}):
        {function}(rank)


def picky(rank):
    if {when}:
        raise Unsupported("not this")
    {function}(rank)
"""
RANK_ONE = ("--collective", "allreduce", "--ranks", 1)


@pytest.fixture
def swept(hccl, tmp_path):
    def run(name, when, *flags, function="right"):
        (tmp_path / "mine.py").write_text(SOURCE.format(when=when, function=function))
        return hccl("sweep", f"{tmp_path}/mine.py:{name}", "--jobs", 1, "--no-fixes", *flags)

    return run


def failed(outcome):
    return [case["name"] for case in json.loads(outcome.stdout)["cases"] if case["status"] == "failed"]


@pytest.mark.parametrize(
    ("when", "word", "pin"),
    [
        ("rank.params.dtype == 'bfp16'", "bfp16", ("--dtype", "fp32")),
        ("rank.params.reduce == 'min'", "min", ("--reduce", "sum")),
        ("rank.ccl.size < 4 << 20", "ccl2097152", ("--ccl-size", "200MiB")),
        ("rank.ccl.size >= 1 << 31", "ccl2147483648", ("--ccl-size", "200MiB")),
        ("rank.input.size >= 1 << 32", "huge", ("--count", 9)),
        ("rank.params.count >= 1 << 32", "int8_huge", ("--count", 9)),
    ],
)
def test_an_axis_is_varied_unless_it_is_named(swept, when, word, pin):
    assert any(word in name for name in failed(swept("lazy", when, *RANK_ONE, "--format", "json")))
    assert swept("lazy", when, *RANK_ONE, *pin).exit_code == 0


@pytest.mark.parametrize(
    ("when", "name"),
    [
        ("rank.ranks == 17", "_17/"),
        ("rank.ranks == 18", "_18/"),
        ("len(set(map(len, rank.topology.pods))) > 1", "_uneven/"),
        ("rank.params.displs", "_gaps"),
        ("0 in rank.params.counts and min(set(rank.params.counts) - {0}, default=0) > 2", "_idle"),
    ],
)
def test_shapes_and_v_forms(swept, when, name):
    flags = ("--collective", "allgatherv", "--filter", f"*{name}*", "--format", "json")
    assert failed(swept("lazy", when, *flags, function="gather"))
    assert swept("lazy", "False", *flags, function="gather").exit_code == 0


def test_further_cases_use_a_shape_that_is_accepted(swept):
    flags = ("--collective", "allgather", "--filter", "*int8*", "--list")
    names = swept("picky", "rank.ranks != 16", *flags, function="gather").stdout.split()
    assert {name.partition("/")[0] for name in names} == {"AllGather.picky_2x8"}


def test_an_accepted_type_takes_the_place_of_fp32(swept):
    names = swept("picky", "rank.params.dtype != 'fp16'", *RANK_ONE, "--list").stdout
    assert "AllReduce.picky_1/count1024_fp16\n" in names
    assert "fp16_max" in names


def test_refusals_are_named_in_two_lines(swept):
    outcome = swept("picky", "rank.element_size == 8 or rank.params.reduce == 'max'", *RANK_ONE)
    refusals = outcome.stdout[outcome.stdout.index("[  SKIPPED ]") : outcome.stdout.index("[ NOT TRIED]")]
    assert refusals.splitlines()[0].endswith("refuses type int64, uint64, fp64; operator max")
    assert (outcome.exit_code, refusals.count("\n")) == (0, 2)


def test_empty_calls_alone_check_nothing(swept):
    outcome = swept("picky", "rank.input.size", *RANK_ONE, "--format", "json")
    assert (outcome.exit_code, json.loads(outcome.stdout)["cases"]) == (2, [])


def test_a_pass_names_the_pinned_axes(swept):
    report = json.loads(swept("right", "False", *RANK_ONE, "--dtype", "fp16", "--format", "json").stdout)
    assert report["not_tried"]["axes"] == ["other topologies", "other types", "prod", "in place"]


def test_a_small_buffer_gets_no_size_of_countless_rounds(hccl):
    sweep = ("sweep", "ring", "--collective", "allreduce", "--ranks", 2, "--ccl-size", 256, "--dtype", "fp32")
    assert max(map(int, re.findall(r"/count(\d+)", hccl(*sweep, "--list").stdout))) == 129
    assert "sizes of over 64 CCL buffers" in hccl(*sweep).stdout


def test_a_named_count_is_one_case(swept):
    assert swept("right", "False", *RANK_ONE, "--count", 5, "--list").stdout == "AllReduce.right_1/count5\n"


def test_only_the_failure_that_is_shown_gets_a_fix(hccl, tmp_path):
    (tmp_path / "short.py").write_text(
        "def short(rank):\n    rank.main.copy(rank.input.at(0, 4), rank.output.at(0, 4))\n"
    )
    outcome = hccl("sweep", f"{tmp_path}/short.py:short", *RANK_ONE, "--count", "2,3,4", "--format", "json")
    assert [bool(case["diagnostics"][0]["help"]) for case in json.loads(outcome.stdout)["cases"]] == [
        True,
        False,
        False,
    ]
