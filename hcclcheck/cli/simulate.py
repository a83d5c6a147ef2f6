"""`hcclcheck simulate`."""

from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from hcclcheck.base.collector import collector_paused
from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_REPEAT
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.algorithms import algorithm_options
from hcclcheck.cli.extras import require_extra
from hcclcheck.cli.keywords import KeepsFlags
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.readable import readable
from hcclcheck.mesh import resolve_mesh
from hcclcheck.reports.exits import exit_code
from hcclcheck.reports.json_report import report_json
from hcclcheck.reports.plain import json_text
from hcclcheck.reports.terminal import Terminal
from hcclcheck.reports.text import write_summary
from hcclcheck.rules.options import Options
from hcclcheck.sweep.choosing import one_failing_call

_EXAMPLES = """\b
Examples:
  hcclcheck simulate ring.yaml --schedules 50
  hcclcheck simulate ring.yaml --seed 17 --schedules 1
  hcclcheck simulate --step --devices 4 --batch-size 32 --algorithm nhr

\b
Exit codes: 0 passed, 1 failed, 2 wrong usage or unreadable file, 3 inconclusive.
"""
_ONLY_WITH_STEP = ("devices", "batch_size", "steps", "algorithm")
_ALSO_WITH_STEP = ("step", "seed", "topology", "ccl_size", "output_format", "color")


@click.command(cls=KeepsFlags, epilog=_EXAMPLES)
@click.argument("paths", metavar="[FILE]...", nargs=-1)
@click.option(
    "--schedules", type=click.IntRange(1, 10**6), default=10, metavar="N", help="Orders to try. [default: 10]"
)
@click.option("--seed", type=values.NUMBER, default=0, help="That of the first schedule, or of the step. [default: 0]")
@click.option("--repeat", type=click.IntRange(1, MAX_REPEAT), default=1, metavar="N", help="Run N calls back to back.")
@click.option("--deterministic", is_flag=True, help="Require the same bits on every rank and in every schedule.")
@values.no_infer_option
@algorithm_options(one_failing_call)
@click.option("--step", is_flag=True, help="In place of a file: train a small network on a mesh of devices.")
@click.option("--devices", type=values.NUMBER, help="With --step. Else HCCLCHECK_DEVICES, the visible devices, or 1.")
@click.option("--batch-size", type=values.NUMBER, default=32, help="With --step, over all devices. [default: 32]")
@click.option("--steps", type=click.IntRange(1, 100), default=5, metavar="N", help="With --step. [default: 5]")
@click.option("--algorithm", metavar="NAME", help="With --step, for the allreduces: built in, or file.py:function.")
@values.text_or_json_option
@values.color_option
@click.pass_context
def command(context: click.Context, /, *, paths: tuple[str, ...], step: bool, **flags: Any) -> None:
    """Run a trace, or a training step, on real numbers.

    The result is compared with that of one device: exactly for integers, and for floats to the error that rounding
    can cause.

    FILE may be an algorithm, as for sweep. Then its smallest call that fails is run.
    This runs your code, with your rights and with no sandbox.
    """
    for param in context.command.params:
        name = param.name or ""
        is_given = context.get_parameter_source(name) is ParameterSource.COMMANDLINE and context.params[name] != ()
        if is_given and (name not in (*_ONLY_WITH_STEP, *_ALSO_WITH_STEP) if step else name in _ONLY_WITH_STEP):
            raise click.UsageError(f"{param.get_error_hint(context)} {'does not go with' if step else 'needs'} --step")
    if not step and not paths:
        raise click.UsageError("give a trace file, or --step")
    require_extra("numeric", "numpy", "ml_dtypes")
    context.exit(_train(**flags) if step else _simulate(paths, **flags))


def _simulate(
    paths: tuple[str, ...], *, selection: Selection, schedules: int, seed: int, repeat: int, deterministic: bool,
    no_infer: bool, output_format: str, color: str, **_: Any,
) -> int:  # fmt: skip
    from hcclcheck.numeric.simulation import Simulation, simulate
    from hcclcheck.numeric.simulation_report import simulation_json, simulation_text

    options = Options(repeat=repeat, deterministic=deterministic, infer=not no_infer, fixes=False)
    terminal = Terminal(color)
    simulations: list[Simulation] = []
    errors: list[InputError] = []
    with ProgressBar(label="simulating") as progress:
        for trace in readable(selection.traces(paths), errors, progress, color):
            with collector_paused():
                simulations.append(simulate(trace, range(seed, seed + schedules), options))
            if output_format == "text":
                with progress.hidden():
                    terminal.lines(simulation_text(simulations[-1]))
            progress.update(advance=1)
    if output_format == "json":
        click.echo(report_json(map(simulation_json, simulations), errors))
    elif simulations:
        results = [replace(case.checked, status=case.status, diagnostics=()) for case in simulations]
        write_summary(terminal, results, errors)
    return exit_code((case.status for case in simulations), len(errors))


def _train(
    *, selection: Selection, devices: int | None, batch_size: int, steps: int, seed: int, algorithm: str | None,
    output_format: str, color: str, **_: Any,
) -> int:  # fmt: skip
    from hcclcheck.numeric.training import train
    from hcclcheck.numeric.training_report import training_json, training_text

    topology = selection.flags.topology
    mesh = resolve_mesh(topology.ranks if topology and devices is None else devices)
    if topology and devices is None:
        mesh = replace(mesh, origin="--topology")
    if not batch_size:
        raise click.UsageError("--batch-size must be at least 1")
    run = train(mesh, batch_size, steps, seed, algorithm, selection.flags)
    if output_format == "json":
        click.echo(json_text(training_json(run)))
    else:
        Terminal(color).lines(training_text(run))
    return exit_code([run.status])
