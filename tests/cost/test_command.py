import json
from itertools import pairwise

import pytest
from pytest import approx

from hcclcheck import build_trace
from tests.support import TRACES, cases_of, log_text, rule_example, yaml_text

RING = yaml_text(build_trace("ring", "allgather", ranks=3, count=250))


@pytest.fixture
def costed(hccl):
    return lambda text, *flags: cases_of(hccl("cost", "-", "--format", "json", *flags, stdin=text))[0]


def test_links_go_in_the_direction_of_the_data(costed):
    case = costed(RING)
    assert case["links"] == [{"src": rank, "dst": (rank + 1) % 3, "bytes": 2000} for rank in range(3)]
    assert [case[key] for key in ("peak_scratch", "largest_transfer", "streams", "notifies")] == [3000, 1000, 1, 2]


def test_a_log_costs_what_its_trace_does(costed):
    log = log_text(build_trace("ring", "allgather", ranks=3, count=250))
    assert costed(log)["seconds"] == costed(RING)["seconds"] < costed(log, "--topology", "3x1")["seconds"]


@pytest.mark.parametrize("bandwidth", ["1GB/s", "8Gbit/s", "8 Gbps", "1e3 MB/s"])
def test_a_network_file_sets_the_speeds(costed, tmp_path, bandwidth):
    path = tmp_path / "network.yaml"
    path.write_text(f"in_server: {{latency: 1ms, bandwidth: {bandwidth}}}\n")
    assert costed(RING, "--network", path)["lower_bound_seconds"] == approx(1e-3 + 1000 / 1e9)


@pytest.mark.parametrize("entry", ["copy: {bandwidth: 50}", "copy: {bandwith: 5GB/s}", "copy: {bandwidth: 0GB/s}"])
def test_a_wrong_network_file_is_refused_with_its_line(hccl, tmp_path, entry):
    path = tmp_path / "network.yaml"
    path.write_text(f"# speeds\n{entry}\n")
    outcome = hccl("cost", "-", "--network", path, stdin=RING)
    assert (outcome.exit_code, f"{path}:2:" in outcome.stderr) == (2, True)


def test_the_defaults_are_called_illustrative(hccl):
    assert "illustrative" in hccl("cost", "-", stdin=RING).stdout


def test_a_trace_that_hangs_has_no_time(costed):
    assert costed(rule_example("deadlock")).items() >= {"status": "failed", "seconds": None}.items()


def wasteful(rank):
    main, peer, slot = rank.main, 1 - rank.id, rank.ccl.at(0, rank.input.size)
    main.copy(rank.input, rank.buffer("spare").at(0, slot.size))
    main.copy(rank.input, slot)
    with main.handshake(lend_to=peer, borrow_from=peer):
        main.read(peer, slot, rank.output.at(0, slot.size))
        main.read(peer, slot, rank.buffer("again").at(0, slot.size))
        main.post("extra", peer)
        main.wait("extra", peer)


def test_each_kind_of_waste_is_found_with_its_task(costed):
    case = costed(yaml_text(build_trace(wasteful, "sendrecv", ranks=2, count=4)))
    found = {(waste["kind"], waste["tasks"][0]["index"]) for waste in case["waste"]}
    assert {it for it in found if it[0] != "needless-handshake"} == {
        ("unused-move", 0), ("unused-move", 5), ("duplicate-transfer", 5),
    }  # fmt: skip
    assert "needless-handshake" in dict(found)
    assert case["seconds_without_needless_handshakes"] < case["seconds"]


def test_a_handshake_that_guards_the_next_call_is_no_waste(costed):
    assert costed((TRACES / "correct" / "05_reducescatter_scratch.yaml").read_text(), "--waste")["waste"] == []


def test_only_a_case_that_beats_another_of_its_size_is_called_fastest(hccl):
    traces = [build_trace(name, "allgather", ranks=4, count=count) for name, count in
              (("ring", 8), ("mesh", 8), ("nhr", 16), ("nhr", 16))]  # fmt: skip
    table = hccl("cost", "-", "-q", stdin=yaml_text(*traces)).stdout
    assert [line.split()[0] for line in table.splitlines() if line.endswith("fastest")] == ["AllGather.mesh_4"]


def test_a_sweep_names_the_winner_at_each_size(hccl):
    names = "mesh-one-shot", "mesh-two-shot"
    outcome = hccl("sweep", *names, "--ranks", 8, "--collective", "allreduce", "--cost", "--format", "json")
    rows = json.loads(outcome.stdout)["cost"]
    assert (rows[0]["fastest"], rows[-1]["fastest"]) == (["mesh-one-shot"], ["mesh-two-shot"])


def test_perfetto_has_each_task_once_in_microseconds(costed, tmp_path):
    case = costed(RING, "--perfetto", tmp_path / "trace.json")
    events = [it for it in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if it["ph"] == "X"]
    assert len(events) == 36
    assert max(it["ts"] + it["dur"] for it in events) == approx(case["seconds"] * 1e6, abs=1e-3)
    assert all(one["ts"] + one["dur"] <= other["ts"] + 1e-9 for one, other in pairwise(events[:12]))


def test_a_needless_round_trip_is_found_though_neither_half_can_go_alone(hccl):
    def allgather(rank):
        main, peer, size = rank.main, 1 - rank.id, rank.input.size
        main.copy(rank.input, rank.output.at(rank.id * size, size))
        with main.handshake(lend_to=peer, borrow_from=peer):
            pass
        with main.handshake(lend_to=peer, borrow_from=peer):
            main.write(peer, rank.input, rank.ccl.at(0, size))
        main.copy(rank.ccl.at(0, size), rank.output.at(peer * size, size))

    text = yaml_text(build_trace(allgather, "allgather", ranks=2, count=4))
    (case,) = cases_of(hccl("cost", "-", "--format", "json", stdin=text))
    assert [it["kind"] for it in case["waste"]] == ["needless-handshake"] * 4
    assert case["seconds"] - case["seconds_without_needless_handshakes"] == pytest.approx(2e-6)


@pytest.mark.parametrize("name", ["ascend950", "Ascend-950"])
def test_ascend950_has_a_port_that_is_faster_than_a_link(costed, name):
    def seconds_a_byte(topology):
        text = yaml_text(build_trace("direct", "sendrecv", topology=topology, count=1 << 20))
        busiest = costed(text, "--network", name)["busiest_link"]
        return busiest["seconds"] / busiest["bytes"]

    assert (seconds_a_byte("2"), seconds_a_byte("2x1")) == approx((1 / 49e9, 1 / 195e9), abs=0, rel=1e-9)
    assert "derived, not measured" in costed(RING, "--network", name)["network"]


def test_a_file_named_ascend950_wins_and_a_folder_does_not(costed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ascend950").mkdir()
    assert "derived" in costed(RING, "--network", "ascend950")["network"]
    (tmp_path / "ascend950").rmdir()
    (tmp_path / "ascend950").write_text("in_server: {latency: 1ms, bandwidth: 1GB/s}")
    assert costed(RING, "--network", "ascend950")["lower_bound_seconds"] == approx(1e-3 + 1000 / 1e9)


def test_an_unknown_network_is_refused_with_the_known_one(hccl):
    outcome = hccl("cost", "-", "--network", "ascend910", stdin=RING)
    assert (outcome.exit_code, "built in: ascend950" in outcome.stderr) == (2, True)


@pytest.mark.parametrize("flags", [(), ("-q",), ("--format", "json")])
def test_a_missing_topology_is_pointed_out(hccl, flags):
    assert "all ranks are taken to be in one server" in hccl("cost", "-", *flags, stdin=RING).stdout
    assert "taken to be" not in hccl("cost", "-", "--topology", "3x1", *flags, stdin=RING).stdout


def copies(spare_bytes, extra_bytes):
    def algorithm(rank):
        if spare_bytes:
            rank.main.copy(rank.input.at(0, spare_bytes), rank.buffer("spare").at(0, spare_bytes))
        rank.main.copy(rank.input, rank.ccl.at(0, rank.input.size))
        rank.main.copy(rank.ccl.at(0, rank.input.size + extra_bytes), rank.buffer("b").at(0, 6000 + extra_bytes))
        rank.main.copy(rank.buffer("b").at(0, rank.input.size), rank.output)

    return yaml_text(build_trace(algorithm, "allgather", ranks=1, count=1500))


def test_waste_saves_what_the_trace_without_it_saves(costed, hccl):
    case = costed(copies(3000, 600))
    whole, part = case["waste"]
    assert whole["message"].startswith("remove this copy")
    assert part["message"].startswith("remove 600 B from this copy")
    assert whole["seconds_saved"] == approx(case["seconds"] - costed(copies(0, 600))["seconds"])
    assert part["seconds_saved"] == approx(case["seconds"] - costed(copies(3000, 0))["seconds"])
    assert "removing it saves 1.005 us (24.9%)" in hccl("cost", "-", stdin=copies(3000, 600)).stdout


def test_waste_off_the_critical_path_saves_no_time(hccl):
    def algorithm(rank):
        with rank.main.fork(1) as (side,):
            side.copy(rank.input.at(0, 4), rank.ccl.at(0, 4))
            for part in rank.input.split(4):
                rank.main.copy(part, rank.output.at(part.offset, part.size))

    text = yaml_text(build_trace(algorithm, "allgather", ranks=1, count=4))
    assert "saves 4 B of traffic but no time" in hccl("cost", "-", stdin=text).stdout


def test_each_arrow_starts_before_it_ends(costed, tmp_path):
    trace = build_trace("hierarchical", "allreduce", topology="2x2", count=64)
    costed(yaml_text(trace), "--perfetto", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    starts = {it.get("id") or it["bind_id"]: it["ts"] for it in events if it["ph"] == "s" or "flow_out" in it}
    ends = {it.get("id") or it["bind_id"]: it["ts"] for it in events if it["ph"] == "f" or "flow_in" in it}
    assert len(starts) == sum(it["name"] == "post" for it in events)
    assert all(starts[flow] < ends[flow] for flow in starts)
