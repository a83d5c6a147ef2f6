"""Helpers that several folders of tests share."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hcclcheck.writers.analyzer_log import write_analyzer_log
from hcclcheck.writers.native import write_yaml

ROOT = Path(__file__).parents[1]
TRACES = ROOT / "traces"
COMMAND = [sys.executable, "-m", "hcclcheck"]


def log_text(*traces):
    """As the analyzer prints them: with no parameters."""
    text = io.StringIO()
    write_analyzer_log(traces, text)
    return re.sub(r"(?m)^hcclcheck parameters: .*\n", "", text.getvalue())


def yaml_text(*traces):
    text = io.StringIO()
    write_yaml(traces, text)
    return text.getvalue()


def rule_example(code, kind="bad"):
    """A trace of the tour, without the `expect` that makes it pass."""
    lines = (TRACES / "rules" / f"{code}.{kind}.yaml").read_text().splitlines(keepends=True)
    return "".join("\n" if line.startswith("expect:") else line for line in lines)


def without_tasks(trace, unwanted):
    """`unwanted` takes a stream and a task."""
    streams = [
        replace(stream, tasks=[task for task in stream.tasks if not unwanted(stream, task)], lines=())
        for stream in trace.streams
    ]
    return replace(trace, streams=streams)


def cases_of(outcome):
    return json.loads(outcome.stdout)["cases"]


def verdict(case):
    return case["status"], {found["code"] for found in case["diagnostics"]}


def run_process(*args, **options):
    return subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, timeout=120, **options)


def skip_for_lack_of(what):
    """CI installs everything, so there a skip would hide a broken set-up."""
    if os.environ.get("HCCLCHECK_TEST_EVERYTHING"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def need_compiler():
    if not (shutil.which("g++") and shutil.which("addr2line")):
        skip_for_lack_of("g++")
