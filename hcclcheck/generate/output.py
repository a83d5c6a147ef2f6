"""What `gen` writes: a trace with its comments, or the list of what it can build."""

import json
from dataclasses import replace
from typing import TextIO

from hcclcheck.generate.catalog import algorithms
from hcclcheck.generate.faults import FAULTS, Mutant
from hcclcheck.model.trace import Trace
from hcclcheck.writers.analyzer_log import write_analyzer_log
from hcclcheck.writers.native import write_json, write_yaml


def about_fault(mutant: Mutant, kind: str, seed: int) -> list[str]:
    comments = [f"Injected fault {kind}, seed {seed}: {mutant.change}."]
    if mutant.calls > 1:
        comments.append("One call alone is right. The next call shows the fault: check it with --repeat 2.")
    return comments


def write_trace(trace: Trace, file: TextIO, output_format: str | None, comments: list[str]) -> None:
    if output_format == "hccl-log":
        write_analyzer_log([trace], file, comments)
    elif output_format == "json":
        write_json([trace], file)
    else:
        write_yaml([trace], file, comments)


def write_catalog(collective: str | None, as_json: bool, file: TextIO) -> None:
    offered = algorithms() if collective is None else {collective: algorithms().get(collective, [])}
    if as_json:
        file.write("{\n" + ",\n".join(f'  "{name}": {json.dumps(names)}' for name, names in offered.items()) + "\n}\n")
        return
    file.write("Algorithms (--algorithm; the first is the default):\n")
    file.writelines(f"  {name:15} {', '.join(names) or 'only your own'}\n" for name, names in offered.items())
    file.write("\nFaults (--fault):\n")
    file.writelines(f"  {kind:20} {fault.summary}\n" for kind, fault in FAULTS.items())


def without_sources(trace: Trace) -> Trace:
    """The trace with no call stacks. The lines of a built-in algorithm are of no use in the user's file."""
    distinct = {id(task): task for stream in trace.streams for task in stream.tasks}
    bare = {key: replace(task, source=()) for key, task in distinct.items()}
    streams = [replace(stream, tasks=[bare[id(task)] for task in stream.tasks]) for stream in trace.streams]
    return replace(trace, streams=streams)
