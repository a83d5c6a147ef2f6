"""The table of the API agrees with the runtime, the headers and the manual, and each call has a smoke test."""

import re
import subprocess
from dataclasses import replace

import pytest

from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.record.build.tools import demangled
from hcclcheck.record.calls import CALLS, CCU, HOST, NO_HEADER, UNKNOWN
from hcclcheck.record.folders import HEADER_FOLDERS
from hcclcheck.record.recording import build_operator, record_calls
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.in_cpp import with_operator_defaults
from tests.record.conftest import OPERATORS
from tests.support import ROOT, need_compiler

EVERY_CALL = [call for calls in CALLS.values() for call in calls]
STUBS = [call.name for call in EVERY_CALL if call.handling == UNKNOWN and call.side != CCU]
SCENES = {
    scene: " ".join(tasks.replace("//", "").split())
    for file in sorted((OPERATORS / "smoke").rglob("*.cc"))
    for tasks, scene in re.findall(r"// Tasks: (.*\n(?://.*\n)*)SCENE\((\w+)\)", file.read_text())
}


@pytest.fixture(scope="module")
def smoke(operator_cache):
    need_compiler()
    with pytest.MonkeyPatch.context() as patch:
        # So that the loader binds the inline functions of the CCU too.
        patch.setenv("CXXFLAGS", "-Wl,-Bno-symbolic")
        operator = build_operator(str(OPERATORS / "smoke"), Settings())

    def run(**variables):
        params = with_operator_defaults(Params("allgather", 2, count=4))
        return record_calls(replace(operator, environment=tuple(variables.items())), "smoke", [Call(params)])[0]

    return run


@pytest.fixture(scope="module")
def calls_made(smoke, tmp_path_factory):
    """(library, function) for all scenes. The loader binds a function when it is first called, and can log that."""
    folder = tmp_path_factory.mktemp("bindings")
    for scene in SCENES:
        smoke(SCENE=scene, LD_DEBUG="bindings", LD_DEBUG_OUTPUT=str(folder / "log"))
    vector = build_operator(str(OPERATORS / "vector"), Settings())
    logged = {"SCENE": "scripted", "CORES": "1", "LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(folder / "log")}
    params = with_operator_defaults(Params("allreduce", 1, count=4))
    record_calls(replace(vector, environment=tuple(logged.items())), "vector", [Call(params)])
    log = "".join(file.read_text() for file in folder.iterdir())
    libraries, symbols = zip(
        *set(re.findall(r"binding file .*?-(host|device)\.so .* symbol `(\w+)'", log)), strict=True
    )
    names = [name.removeprefix("AscendC::").partition("<")[0] for name in demangled(symbols, "--no-params")]
    return set(zip(libraries, names, strict=True))


def tasks_in_short(trace):
    if trace.incidents or trace.params.incomplete:
        return str(trace.incidents or "inconclusive")
    streams = [stream.tasks for stream in trace.streams if stream.rank == 0]
    words = [[f"{task.op}/{task.dst.size}" if task.dst.size else str(task.op) for task in tasks] for tasks in streams]
    return " | ".join(map(" ".join, words)) or "none"


@pytest.mark.parametrize("scene", SCENES)
def test_a_scene_gets_its_answers_and_gives_its_tasks(smoke, scene):
    assert tasks_in_short(smoke(SCENE=scene)) == SCENES[scene]


@pytest.mark.parametrize("name", STUBS)
def test_an_unknown_call_is_named_and_never_passes(smoke, name):
    assert f"calls {name}, which is not recorded" in smoke(SCENE="unknown", UNKNOWN=name).params.incomplete


def test_every_other_call_is_made_by_a_scene(calls_made):
    assert {call.name for call in EVERY_CALL} - {name for _, name in calls_made} - set(STUBS) == set()


def test_no_scene_makes_a_call_of_the_host_in_a_kernel(calls_made):
    assert [call.name for call in EVERY_CALL if call.side == HOST and ("device", call.name) in calls_made] == []


def test_the_table_has_each_function_of_the_runtime_once(probe):
    listed = subprocess.check_output(["nm", "-D", "--defined-only", probe.recorder], text=True)
    defined = set(re.findall(r" T ([^_\s]\w+)$", listed, re.MULTILINE)) - {"main", "etext", "getenv", "secure_getenv"}
    assert sorted(call.name for call in EVERY_CALL if not call.name.startswith(("ccu::", "_"))) == sorted(defined)


@pytest.mark.parametrize("header", [header for header in CALLS if header != NO_HEADER])
def test_a_header_declares_its_calls(header):
    names = [f"AscendC::{call.name}" if call.name.startswith("ccu::") else call.name for call in CALLS[header]]
    source = f"#include <{header}>\nnamespace declared {{ {' '.join(f'using ::{name};' for name in names)} }}"
    command = ["g++", "-std=c++17", "-fsyntax-only", *(f"-I{folder}" for folder in HEADER_FOLDERS), "-xc++", "-"]
    assert subprocess.run(command, input=source, text=True, capture_output=True).stderr == ""


def test_the_manual_lists_the_unknown_calls():
    rows = [
        f"| `{header}` | {', '.join(unknown)} |\n"
        for header, calls in CALLS.items()
        if (unknown := [f"`{call.name}`" for call in calls if call.handling == UNKNOWN])
    ]
    table = f"| Header | Calls that are not recorded |\n|---|---|\n{''.join(rows)}"
    assert (ROOT / "docs" / "stand-in.md").read_text().endswith(table), f"docs/stand-in.md needs this table:\n{table}"
