"""`hcclcheck plan`."""

import sys
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from hcclcheck.base.errors import InputError
from hcclcheck.base.phrases import plural
from hcclcheck.cli import values
from hcclcheck.cli.extras import require_extra
from hcclcheck.mesh import Mesh, resolve_mesh
from hcclcheck.reports.exits import FAILED, INCONCLUSIVE, INTERRUPTED
from hcclcheck.reports.plain import json_text
from hcclcheck.reports.terminal import Terminal
from hcclcheck.writers.atomic import atomic_text_file

if TYPE_CHECKING:
    from hcclcheck.plan.step import Step
    from hcclcheck.plan.tree import Cost

_EXAMPLES = """\b
Examples:
  hcclcheck plan model.yaml --memory 2GiB
  hcclcheck plan model.yaml --memory 2GiB --per routine --routine-weight 1000
  hcclcheck plan model.yaml --memory 2GiB --devices 4 -o step.yaml
  hcclcheck plan --steps 10 --slots 3

\b
Exit codes:
  0    A plan fits.
  1    No plan fits, or the greedy method found none.
  2    The usage is wrong, or a file cannot be read.
  3    The time ran out. It is not known whether a plan fits.
  130  You pressed Ctrl-C.
"""
_BINOMIAL_FLAGS = ("steps", "slots", "output_format", "color")
_AMOUNT = values.Parsed("number", values.imported_late("hcclcheck.plan.model_file", "parse_amount"))


@click.command(epilog=_EXAMPLES)
@click.argument("model", required=False)
@click.option("--memory", type=values.NUMBER, metavar="BOUND", help="The memory of one device, such as 2GiB.")
@click.option(
    "--devices", type=values.NUMBER,
    help="The number of devices. The default is the first of these that is set: "
    "`devices` in the model, HCCLCHECK_DEVICES, the visible devices, 1.",
)  # fmt: skip
@click.option(
    "--method", type=click.Choice(["mip", "lmi", "lmd"], case_sensitive=False), default="mip",
    help="mip searches for the best plan. lmi (largest memory increase) and lmd (largest memory decrease) "
    "are greedy. [default: mip]",
)  # fmt: skip
@click.option(
    "--per", type=click.Choice(["call", "routine"], case_sensitive=False), default="call",
    help="Make one choice for each call, or one for all calls with the same name. [default: call]",
)  # fmt: skip
@click.option("--checkpoint-weight", type=_AMOUNT, default=0, help="Extra cost for each checkpointed call.")
@click.option("--routine-weight", type=_AMOUNT, default=0, help="Extra cost for each routine with a checkpoint.")
@click.option(
    "--time-limit", type=_AMOUNT, default=30, metavar="SECONDS",
    help="Stop after this time. Show the best plan so far, and the most that a better plan could save. [default: 30]",
)  # fmt: skip
@click.option("-o", "--output", metavar="FILE", help="Write the collectives as traces: YAML, or JSON for FILE.json.")
@click.option("--algorithm", metavar="NAME", help="With -o: the allreduce algorithm, built in or file.py:function.")
@click.option("--steps", type=values.NUMBER, help="Plan a chain of this many equal steps. It takes no MODEL.")
@click.option("--slots", type=values.NUMBER, help="With --steps: how many states can be stored at once.")
@values.text_or_json_option
@values.color_option
@click.pass_context
def command(context: click.Context, /, *, steps: int | None, slots: int | None, **flags: Any) -> None:
    """Choose the checkpoints that fit a step into memory.

    MODEL is a call tree in YAML or JSON. Use - to read standard input.

    A checkpointed call stores only its arguments, and runs again in the backward pass. The command finds the plan
    that fits in --memory and recomputes the least.
    """
    if steps is None and slots is None:
        if flags["model"] is None or flags["memory"] is None:
            raise click.UsageError("give a model file and --memory, or --steps and --slots")
        if flags["algorithm"] is not None and flags["output"] is None:
            raise click.UsageError("--algorithm chooses how traces are built, so it needs -o")
        context.exit(_plan_tree(**flags))
    for param in context.command.params:
        is_given = context.get_parameter_source(param.name or "") is ParameterSource.COMMANDLINE
        if is_given and param.name not in _BINOMIAL_FLAGS:
            raise click.UsageError(f"{param.get_error_hint(context)} does not go with --steps and --slots")
    if steps is None or slots is None:
        raise click.UsageError("--steps and --slots go together")
    _plan_steps(steps, slots, flags["output_format"], flags["color"])


def _plan_steps(steps: int, slots: int, output_format: str, color: str) -> None:
    from hcclcheck.plan import binomial, summary, text

    schedule = binomial.Binomial(steps, slots)
    if output_format == "json":
        click.echo(json_text(summary.binomial_json(schedule)))
    else:
        text.print_binomial(Terminal(color), schedule)


def _plan_tree(
    *, model: str, memory: int, devices: int | None, method: str, per: str, checkpoint_weight: "Cost",
    routine_weight: "Cost", time_limit: "Cost", output: str | None, algorithm: str | None, output_format: str,
    color: str,
) -> int:  # fmt: skip
    from hcclcheck.plan import choices, model_file, planner, step, summary, text

    if method == "mip":
        require_extra("plan", "highspy")
    if output is not None:
        _check_output(output, algorithm)
    stated = model_file.read_model(model)
    mesh = resolve_mesh(devices, stated.devices)
    share = None if stated.batch_size is None else mesh.share(stated.batch_size)
    tree = stated.tree.times(share or 1)
    if sys.stderr.isatty() and method == "mip" and len(tree) > 200:
        click.echo(f"Planning for up to {float(time_limit):g} s; --time-limit changes that.", err=True)
    problem = choices.Choices(tree, per == "routine", checkpoint_weight, routine_weight)
    outcome = planner.make_plan(problem, memory, stated.parameter_memory, method, float(time_limit))

    if output_format == "json":
        click.echo(json_text(summary.outcome_json(outcome, mesh, share)))
    else:
        text.print_outcome(Terminal(color), outcome, stated, mesh, share)
    if outcome.interrupted:
        unwritten = ", and no file was written" if output else ""
        values.tell(f"interrupted; this is the best plan so far{unwritten}")
        return INTERRUPTED
    if outcome.plan is None:
        return FAILED if outcome.impossible or method != "mip" else INCONCLUSIVE
    if output is not None:
        sys.stdout.flush()
        _write_step(step.Step(tree, outcome.plan.marks, mesh.devices), mesh, output, algorithm)
    return 0


def _check_output(output: str, algorithm: str | None) -> None:
    """Before the planning, which can take long."""
    from hcclcheck.subjects.opening import open_subject

    if output == "-":
        raise InputError("-o needs the name of a file, since the plan goes to standard output")
    if output.lower().endswith(".gz"):
        raise InputError("a trace is plain text; end its name in .yaml or .json", output)
    open_subject(algorithm).label("allreduce")


def _write_step(step: "Step", mesh: Mesh, output: str, algorithm: str | None) -> None:
    from hcclcheck.writers.native import write_json, write_yaml

    about = f"the {plural(step.total, 'collective')} of one step on {plural(mesh.devices, 'device')}"
    with atomic_text_file(output) as file:
        if output.lower().endswith(".json"):
            write_json(step.traces(algorithm), file)
        else:
            write_yaml(step.traces(algorithm), file, [f"In order, {about}. Check them with: hcclcheck run --sequence"])
    wrote = (
        f"Wrote {about} to {output}" if step.total else f"warning: the step has no collectives, so {output} has no case"
    )
    values.tell(wrote)
