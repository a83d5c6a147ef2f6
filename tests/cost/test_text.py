"""The widths of the tables."""

from dataclasses import replace

from rich.cells import cell_len

from hcclcheck import build_trace
from tests.support import rule_example, yaml_text


def test_the_table_of_cases_fits_120_columns_and_keeps_each_name(hccl):
    trace = build_trace("hierarchical", "allreduce", topology="2x2", count=1 << 20)
    names = ["Short.one", "AllReduce." + "long_" * 12, "集合通信" * 8]
    text = yaml_text(*(replace(trace, name=name) for name in names))
    lines = hccl("cost", "-", "-q", stdin=text).stdout.splitlines()
    assert max(map(cell_len, lines)) <= 120
    assert [line.split()[0] for line in lines[1:-1] if not line.startswith(" ")] == names
    assert len({cell_len(line.partition(" us ")[0]) for line in lines if " us " in line}) == 1


def test_the_critical_path_fits_120_columns_and_keeps_each_word(hccl):
    file, buffer = "folder/" * 12 + "kernel.cc", "a_scratch_buffer_with_a_long_name_" + "x" * 25
    text = rule_example("race", "good").replace("ccl", buffer).replace("16]}", f'16], source: ["{file}:7 Run"]}}')
    lines = hccl("cost", "-", "--no-waste", stdin=text).stdout.splitlines()
    assert max(map(cell_len, lines)) <= 120
    assert f"  {file}:7" in lines
    assert f"copy {buffer} -> output" in " ".join(" ".join(lines).split())
