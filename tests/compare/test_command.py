"""`hcclcheck diff`, as a user runs it."""

import json

import pytest

from tests.support import TRACES, cases_of

COPY = {"op": "copy", "src": ["input", 0, 4], "dst": ["output", 0, 4]}
OTHER_COPY = COPY | {"dst": ["ccl", 0, 4]}
MESH = ("gen", "allreduce", "--ranks", 4, "--algorithm", "mesh")


def post(name, **keys):
    return {"op": "post", "notify": name, **keys}


def wait(name, **keys):
    return {"op": "wait", "notify": name, **keys}


def case(*streams, **keys):
    streams = [{"rank": 0, "stream": number, "tasks": tasks} for number, tasks in enumerate(streams)]
    return {"version": 1, "name": "one", "collective": "allgather", "ranks": 1, "count": 1, "streams": streams} | keys


@pytest.fixture
def diff(hccl, tmp_path):
    def run(a, b, *flags):
        for name, content in (("a.json", a), ("b.json", b)):
            (tmp_path / name).write_text(json.dumps(content, indent=1))
        return hccl("diff", tmp_path / "a.json", tmp_path / "b.json", *flags)

    return run


@pytest.fixture
def kinds(diff):
    """The exit code, and the kind of each difference."""

    def run(a, b):
        outcome = diff(a, b, "--format", "json")
        return outcome.exit_code, [it["kind"] for it in cases_of(outcome)[0]["differences"]]

    return run


@pytest.mark.parametrize("form", ["json", "hccl-log"])
def test_the_format_does_not_count(hccl, tmp_path, form):
    hccl(*MESH, "-o", tmp_path / "a.yaml")
    assert hccl("diff", tmp_path / "a.yaml", "-", stdin=hccl(*MESH, "--format", form).stdout).exit_code == 0


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("drop-post", ["removed"]),
        ("drop-join", ["removed"]),
        ("drop-handshake", ["removed", "removed"]),
        ("early-post", ["place"]),
        ("shift-offset", ["changed"]),
        ("wrong-operator", ["changed"]),
        ("reduce-twice", ["added"]),
    ],
)
def test_a_fault_shows_without_its_effects(hccl, tmp_path, fault, expected):
    hccl(*MESH, "-o", tmp_path / "a.yaml")
    hccl(*MESH, "--fault", fault, "-o", tmp_path / "b.log")
    outcome = hccl("diff", tmp_path / "a.yaml", tmp_path / "b.log", "--format", "json")
    assert (outcome.exit_code, [it["kind"] for it in cases_of(outcome)[0]["differences"]]) == (1, expected)


def test_differences_are_folded_over_ranks_and_have_both_lines(hccl, tmp_path):
    for count in (64, 128):
        hccl(*MESH, "--count", count, "-o", tmp_path / f"{count}.yaml")
    (found,) = cases_of(hccl("diff", tmp_path / "64.yaml", tmp_path / "128.yaml", "--format", "json"))
    first = found["differences"][0]
    assert (first["message"], first["ranks"]) == ("this copy has another size", [0, 1, 2, 3])
    for (task,) in (first["a"], first["b"]):
        assert "op: copy" in (tmp_path / task["file"]).read_text().splitlines()[task["line"] - 1]
    assert found["notes"] == ["count is 64 in A and 128 in B"]


def test_the_tour_never_differs_from_itself(hccl):
    statuses = {it["status"] for it in cases_of(hccl("diff", TRACES, TRACES, "--format", "json"))}
    assert statuses == {"same", "inconclusive"}


def test_equal_streams_that_are_joined_in_another_order_differ(kinds):
    sides = [wait("go1"), post("done1")], [wait("go2"), post("done2")]
    start = [post("go1"), post("go2")]
    a, b = (case([*start, wait(first), wait(last)], *sides) for first, last in (("done1", "done2"), ("done2", "done1")))
    assert kinds(a, b) == (1, ["pairing"])


def test_sharing_a_notify_counts_only_where_it_is_not_safe(kinds):
    def twice(second, answer):
        return case(
            [post("x"), *[wait("ok")] * answer, post(second)], [wait("x"), *[post("ok")] * answer, wait(second)]
        )

    assert kinds(twice("y", True), twice("x", True)) == (0, [])
    assert kinds(twice("y", False), twice("x", False)) == (1, ["notify", "notify"])
    assert kinds(twice("x", False), twice("x", False) | {"counters": ["x"]}) == (1, ["notify", "notify"])


def test_tasks_after_a_hang_are_compared(kinds):
    assert kinds(case([wait("x"), COPY]), case([wait("y"), COPY])) == (0, [])
    assert kinds(case([wait("x"), COPY]), case([wait("x"), OTHER_COPY])) == (1, ["changed"])
    assert kinds(case([wait("x"), post("x")]), case([wait("x"), post("y")])) == (1, ["pairing"])


def test_an_edge_counts_unless_a_stream_or_a_notify_gives_it(kinds):
    def linked(after):
        return case([COPY | {"id": "copy"}, post("x", id="post")], [wait("x", after=after)], [OTHER_COPY])

    assert kinds(linked([]), linked(["post"])) == (0, [])
    assert kinds(linked([]), linked(["copy"])) == (1, ["order"])


def test_an_idle_rank_counts(kinds):
    assert kinds(case([COPY]), case([COPY], ranks=2)) == (1, ["ranks"])


def test_an_incomplete_trace_is_never_the_same(kinds):
    cut = case([COPY], incomplete="cut off")
    assert kinds(cut, cut) == (3, [])
    assert kinds(case([COPY, OTHER_COPY]), cut) == (3, ["removed"])
    assert kinds(case([OTHER_COPY]), cut) == (1, ["changed"])


def test_a_recording_that_stopped_is_never_the_same(kinds):
    stopped = case([COPY], incidents=[{"code": "operator-crash", "message": "it died"}])
    assert kinds(stopped, stopped) == (3, [])


def test_only_a_recording_that_stopped_is_said_to_have_stopped(diff):
    stopped = case([COPY], incidents=[{"code": "operator-crash", "message": "it died"}])
    whole = case([COPY], incidents=[{"code": "flag-race", "message": "two cores write it", "stops": False}])
    (compared,) = cases_of(diff(stopped, whole, "--format", "json"))
    assert compared["status"] == "inconclusive"
    assert compared["notes"] == [
        "the recording of A stopped at operator-crash: it died",
        "the tasks of B do not show its flag-race: two cores write it",
    ]


def test_cases_pair_by_name_or_directly(diff):
    one, two, three = case([COPY]), case([OTHER_COPY], name="two"), case([COPY], name="three")
    assert diff([one, two], [two, one]).exit_code == 0
    assert diff(one, three).exit_code == 0
    outcome = diff([one, two], [three, one], "--format", "json")
    found = [(it["name"], it["status"]) for it in cases_of(outcome)]
    assert (outcome.exit_code, found) == (1, [("one", "same"), ("two", "different"), ("three", "different")])
    assert diff([one, two], [three, one], "--filter", "one").exit_code == 0


def test_bad_input_gets_a_message(hccl, diff, tmp_path):
    for outcome in (diff(case([COPY]), case([{"op": "fly"}])), hccl("diff", tmp_path / "no", tmp_path / "a.json")):
        assert (outcome.exit_code, outcome.stdout) == (2, "")
        assert "error" in outcome.stderr
    assert hccl("diff", "-", "-").exit_code == 2


def test_names_stay_text(diff):
    outcome = diff(case([COPY, post("[red]\x1b[2J")]), case([COPY]))
    assert "post [red]\\x1b[2J" in outcome.stdout
