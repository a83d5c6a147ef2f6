"""Which speeds time a trace."""

from dataclasses import replace

import pytest

from hcclcheck import build_trace
from hcclcheck.cost.network import Speed, Speeds, speeds_for
from hcclcheck.cost.network_file import read_speeds
from hcclcheck.model.stack import Frame
from hcclcheck.model.trace import DieUse

ONE_KERNEL = (DieUse(0, 1, 8, 2, 4, 4, 4, 1, 4096),)


def trace_from(file, ccu=()):
    trace = build_trace("ring", "allgather", ranks=2, count=4)
    for stream in trace.streams:
        stream.tasks[:] = [replace(task, source=(Frame(file, 1),) if file else ()) for task in stream.tasks]
    trace.ccu = ccu
    return trace


@pytest.mark.parametrize(
    ("file", "ccu", "network", "copy", "reduce"),
    [
        (None, (), None, 600e9, 300e9),
        ("ring.py", (), None, 600e9, 300e9),
        ("ring.py", (), "ascend950", 750e9, 483e9),
        ("kernel.cc", (), None, 750e9, 483e9),
        ("kernel.cc", ONE_KERNEL, None, 200e9, 160e9),
        ("kernel.cc", ONE_KERNEL, "ascend950", 200e9, 160e9),
    ],
)
def test_local_speeds_follow_the_network_and_the_engine(file, ccu, network, copy, reduce):
    speeds = speeds_for(trace_from(file, ccu), read_speeds(network))
    assert (speeds.copy.bandwidth, speeds.reduce.bandwidth) == (copy, reduce)


def test_a_task_takes_2us_on_ascend950():
    speeds = read_speeds("ascend950")
    assert {speed.latency for speed in (speeds.in_server, speeds.between_servers, speeds.copy, speeds.reduce)} == {2e-6}


@pytest.mark.parametrize("ccu", [(), ONE_KERNEL])
def test_a_file_starts_from_the_illustrative_defaults_for_an_operator_too(tmp_path, ccu):
    path = tmp_path / "network.yaml"
    path.write_text("copy: {bandwidth: 5GB/s}")
    speeds = speeds_for(trace_from("kernel.cc", ccu), read_speeds(str(path)))
    assert speeds == Speeds(copy=Speed(1e-6, 5e9, 0.2e-6), origin=f"{path}, with illustrative defaults for the rest")
