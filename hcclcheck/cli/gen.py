"""`hcclcheck gen`."""

import sys
from contextlib import nullcontext
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import parse_choice
from hcclcheck.cli import values
from hcclcheck.cli.call_values import uneven_options
from hcclcheck.generate.user_code import explain_user_error
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.reports.exits import UNUSABLE
from hcclcheck.reports.plain import printable
from hcclcheck.writers.atomic import atomic_text_file, refuse_overwriting

_EXAMPLES = """\b
Examples:
  hcclcheck gen allgather --ranks 8 | hcclcheck run -
  hcclcheck gen allreduce --topology 8+4 --algorithm ahc -o ahc.yaml
  hcclcheck gen allgatherv --counts 3,0,7,1 --format hccl-log
  hcclcheck gen allreduce --ranks 4 --fault drop-handshake --seed 7 | hcclcheck run -
  hcclcheck gen allgather --ranks 4 --algorithm my_algo.py:ring
  hcclcheck gen --list
"""
_FORMAT_BY_SUFFIX = {"json": "json", "log": "hccl-log"}
_FAULT_ALIASES = {
    "doublereduce": "reduce-twice", "duplicatereduce": "reduce-twice", "shortcopy": "shorten-copy",
    "sharedslot": "share-slot", "dropcopy": "drop-move", "wrongop": "wrong-operator",
}  # fmt: skip


@click.command(epilog=_EXAMPLES)
@click.argument("collective", type=values.COLLECTIVE, required=False, metavar="COLLECTIVE")
@click.option("--list", "listing", is_flag=True, help="Name the built-in algorithms and the kinds of fault.")
@click.option("--algorithm", metavar="NAME", help="A built-in one, or file.py:function. By default the first listed.")
@click.option("--ranks", type=values.RANKS, help="The number of ranks, in one server.")
@click.option("--topology", type=values.TOPOLOGY, help="2x8, 2x2x8, 8+4 or a TopoMeta list.")
@click.option("--count", type=values.COUNT, help="Elements in one block; the v forms vary it by rank. [default: 1024]")
@click.option("--dtype", type=values.DTYPE, help="bfp16, int8, ... [default: fp32]")
@click.option("--reduce", type=values.OPERATOR, help="sum, prod, max or min. [default: sum]")
@click.option("--root", type=values.NUMBER, help="The root of a rooted collective. [default: 0]")
@click.option("--ccl-size", type=values.NUMBER, metavar="SIZE", help="Bytes of the CCL buffer. [default: 200MiB]")
@click.option("--in-place", is_flag=True, help="Input and output share their bytes.")
@uneven_options
@click.option("--params", "params_file", metavar="FILE", help="As for run: {case glob: {keys}}. Flags win over it.")
@click.option("--fault", metavar="KIND", help="Put in one bug; --list names the kinds.")
@click.option("--seed", type=values.NUMBER, help="Chooses where the bug goes. [default: 0]")
@click.option("-o", "--output", metavar="FILE", help="Write it here, not to standard output.")
@click.option(
    "--format", "output_format", type=click.Choice(["yaml", "json", "hccl-log"], case_sensitive=False),
    help="By default json for FILE.json, hccl-log for FILE.log, else yaml.",
)  # fmt: skip
def command(
    *, listing: bool, algorithm: str | None, ccl_size: int | None, in_place: bool, params_file: str | None,
    fault: str | None, seed: int | None, output: str | None, output_format: str | None, **stated: Any,
) -> None:  # fmt: skip
    """Write the trace of a built-in algorithm, or of yours."""
    from hcclcheck.generate import catalog, faults, user_code
    from hcclcheck.generate.output import about_fault, params_from_file, without_sources, write_catalog, write_trace

    output = None if output == "-" else output
    output_format = output_format or _FORMAT_BY_SUFFIX.get((output or "").lower().rpartition(".")[2])
    inputs = [params_file] if params_file else []
    if algorithm and user_code.names_a_file(algorithm):
        inputs.append(user_code.file_and_function(algorithm)[0])
    if output is not None:
        refuse_overwriting(output, inputs)
        if output.lower().endswith(".gz"):
            raise InputError("a trace is plain text; end its name in .yaml, .json or .log", output)
    destination = nullcontext(sys.stdout) if output is None else atomic_text_file(output, inputs)
    if listing:
        with destination as file:
            write_catalog(stated["collective"], output_format == "json", file)
        return
    if stated["collective"] is None:
        raise click.UsageError("name a collective, as in `hcclcheck gen allgather --ranks 8`; --list shows them all")
    if seed is not None and fault is None:
        raise click.UsageError("--seed chooses where a bug goes, so it needs --fault")
    kind = None if fault is None else parse_choice("fault", fault, faults.FAULTS, _FAULT_ALIASES)
    params = Params(**stated, in_place=in_place or None, buffers={} if ccl_size is None else {CCL: ccl_size})
    try:
        if params_file:
            params = params_from_file(params_file, params, algorithm).overridden_by(params)
        if not (params.stated_ranks or params.counts or params.send_counts):
            raise click.UsageError("give --ranks or --topology, as in --ranks 8")
        trace = catalog.build(params, algorithm)
    except user_code.UserCodeError as error:
        click.echo(printable(f"error: {error}"), err=True)
        explain_user_error(error)
        sys.exit(UNUSABLE)
    comments = []
    if kind:
        mutant = faults.inject(trace, kind, seed or 0)
        trace, comments = mutant.trace, about_fault(mutant, kind, seed or 0)
    for comment in comments if output_format == "json" else ():  # JSON has none
        click.echo(printable(comment), err=True)
    with destination as file:
        write_trace(trace if trace.file else without_sources(trace), file, output_format, comments)
