"""Times `hcclcheck` as a whole process: python -m benchmarks.bench [SECTION...]

Each figure is the best of three runs, in CPU seconds. `large` is left out unless it is named: it takes 20 minutes.
"""

import json
import multiprocessing
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.aiv import aiv
from benchmarks.measuring import Figure, measure
from benchmarks.sweeps import edit_loop, operators, wide
from hcclcheck import Trace
from hcclcheck.writers.analyzer_log import write_analyzer_log
from hcclcheck.writers.native import write_json, write_yaml

WRITERS = {"log": write_analyzer_log, "json": write_json, "yaml": write_yaml}


def write(make: Callable[[], Trace], path: Path, copies: int) -> tuple[int, list[str]]:
    trace = make()
    with path.open("w") as file:
        WRITERS[path.suffix[1:]]((replace(trace, name=f"Bench.case{number}") for number in range(copies)), file)
    params = trace.params
    return trace.task_count * copies, [f"--collective={params.collective}", f"--count={params.count}", "--dtype=fp32"]


def run(make: Callable[[], Trace], *flags: str, form: str = "log", copies: int = 1, runs: int = 3) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"trace.{form}")
        # In another process, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            tasks, parameters = pool.submit(write, make, path, copies).result()
        figure = measure(sys.executable, "-m", "hcclcheck", "run", str(path), *parameters, *flags, runs=runs)
    if figure.exit_code > 1:
        sys.exit(f"hcclcheck run ended with exit code {figure.exit_code}")
    return figure._replace(tasks=tasks)


def growth(name: str, make: Callable[[int], Trace], sizes: tuple[int, int], form: str = "log", due: int = 0) -> str:
    small, large = (run(partial(make, size), form=form) for size in sizes)
    if not small.exit_code == large.exit_code == due:
        sys.exit(f"{name} did not end with exit code {due}")
    ratio = large.seconds / large.tasks / (small.seconds / small.tasks)
    return f"{name} {sizes[0]}: {small}\n{name} {sizes[1]}: {large}; {ratio:.2f} times as long a task"


def formats() -> Iterator[str]:
    for name in workloads.FAMILIES:
        figures = {form: run(partial(workloads.family, name, 256), form=form) for form in WRITERS}
        ratios = (f"{form} {figures[form].seconds / figures['log'].seconds:.2f}" for form in ("json", "yaml"))
        yield f"{name} 256, log: {figures['log']}; times that: {', '.join(ratios)}"


def shapes() -> Iterator[str]:
    yield growth("loops", workloads.loops, (40, 400))
    yield growth("fragments", workloads.fragments, (50_000, 500_000))
    yield growth("readers", workloads.readers, (10_000, 100_000), form="json")


def crowds() -> Iterator[str]:
    yield growth("staged broadcast", workloads.staged_broadcast, (1500, 15_000), form="json")
    yield growth("staged reduce", workloads.staged_reduce, (1500, 15_000), form="json")
    yield growth("no barrier", workloads.no_barrier, (300, 3000), form="json", due=1)
    yield growth("out of bounds", workloads.out_of_bounds, (2000, 20_000), form="json", due=1)
    yield growth("notifies", workloads.notifies, (4000, 40_000), form="json")
    yield growth("edges", workloads.edges, (4000, 40_000), form="json")


def algorithms() -> Iterator[str]:
    idle = run(partial(workloads.family, "ring", 2))
    for name, make, size in (("nhr", workloads.nhr, 2048), ("hierarchical, servers:", workloads.hierarchical, 512)):
        # The ring is timed again for each, since a shared machine changes its pace.
        figure, ring = run(partial(make, size)), run(partial(workloads.family, "ring", 256))
        ratio = (figure.seconds - idle.seconds) / figure.tasks / ((ring.seconds - idle.seconds) / ring.tasks)
        yield f"ring 256: {ring}\n{name} {size}: {figure}; {ratio:.2f} times the ring's, start-up aside"


def faulty(name: str, ranks: int, fault: str) -> Trace:
    return workloads.with_fault(workloads.family(name, ranks), fault)


def faults() -> Iterator[str]:
    for ranks in (16, 128):
        for name in workloads.FAMILIES:
            twin = run(partial(workloads.family, name, ranks))
            figures = {fault: run(partial(faulty, name, ranks, fault)) for fault in workloads.FAULTS}
            ratios = (f"{fault} {it.seconds / twin.seconds:.1f}" for fault, it in figures.items() if it.exit_code)
            yield f"{name} {ranks}: {twin.seconds:.2f} s; times that with a fault on every rank: {', '.join(ratios)}"


def start_up() -> Iterator[str]:
    imports = measure(sys.executable, "-c", "import click, rich.console, pydantic, yaml", runs=20)
    small = run(partial(workloads.family, "ring", 8), runs=20)
    yield f"ring 8: {small}; {small.seconds / imports.seconds:.2f} times the imports' {imports.seconds:.3f} s"


def many_cases() -> Iterator[str]:
    one = partial(workloads.family, "ring", 32)
    yield f"1 case: {run(one)}"
    yield f"200 cases: {run(one, copies=200)}"
    yield f"1 of 200 by --filter: {run(one, '--filter=*.case7', copies=200)}"
    for cases in (500, 5000):
        with tempfile.TemporaryDirectory() as folder:
            params = Path(folder, "params.json")
            params.write_text(json.dumps({f"Bench.case{number}": {"ranks": 2} for number in range(cases)}))
            figure = run(partial(workloads.family, "ring", 2), f"--params={params}", copies=cases)
        yield f"{cases} small cases, each with an entry in --params: {figure}"


def large() -> Iterator[str]:
    for name in workloads.FAMILIES:
        yield growth(name, partial(workloads.family, name), (256, 1024))


SECTIONS = {
    section.__name__.replace("_", "-"): section
    for section in (
        start_up,
        algorithms,
        formats,
        shapes,
        crowds,
        faults,
        many_cases,
        operators,
        edit_loop,
        wide,
        aiv,
        large,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"unknown section {', '.join(sorted(unknown))}; the sections are {', '.join(SECTIONS)}")
    for chosen in sys.argv[1:] or list(SECTIONS)[:-1]:
        print(f"== {chosen}")
        for line in SECTIONS[chosen]():
            print(line, flush=True)
