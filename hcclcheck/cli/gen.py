"""`hcclcheck gen`."""

import json
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, TextIO

import click

from hcclcheck.cli import values
from hcclcheck.cli.call_values import UNEVEN_KEYS, explain_user_error, uneven_options
from hcclcheck.cli.exits import UNUSABLE
from hcclcheck.model.errors import InputError
from hcclcheck.model.names import glob_matches
from hcclcheck.model.params import Params
from hcclcheck.model.spelling import parse_choice
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.reports.plain import printable
from hcclcheck.writers.atomic import atomic_text_file, refuse_overwriting

if TYPE_CHECKING:
    from hcclcheck.generate.faults import Mutant

_MOST_COMMENT = 10_000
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
@click.option("--count", type=values.NUMBER, help="Elements in one block; the v forms vary it by rank. [default: 1024]")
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
            _list(stated["collective"], output_format == "json", file)
        return
    if stated["collective"] is None:
        raise click.UsageError("name a collective, as in `hcclcheck gen allgather --ranks 8`; --list shows them all")
    if seed is not None and fault is None:
        raise click.UsageError("--seed chooses where a bug goes, so it needs --fault")
    kind = None if fault is None else parse_choice("fault", fault, faults.FAULTS, _FAULT_ALIASES)
    params = Params(**stated, in_place=in_place or None, buffers={} if ccl_size is None else {CCL: ccl_size})
    try:
        if params_file:
            params = _from_file(params_file, params, algorithm).overridden_by(params)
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
        trace, comments = mutant.trace, _about_fault(mutant, kind, seed or 0)
    with destination as file:
        _write(trace, file, output_format, comments)


def _from_file(path: str, flags: Params, algorithm: str | None) -> Params:
    from hcclcheck.generate.catalog import case_name, choose, subject_name
    from hcclcheck.readers.params_file import read_params_file

    chosen = choose(flags.collective or "", algorithm).name
    for glob, params in read_params_file(path):
        if glob_matches(glob, case_name(params.overridden_by(flags), chosen)):
            return params
    pattern = subject_name(flags.collective or "", chosen) + "_*"
    raise InputError(f"none of its patterns matches this case, as '{pattern}' would", path)


def _about_fault(mutant: "Mutant", kind: str, seed: int) -> list[str]:
    comments = [f"Injected fault {kind}, seed {seed}: {mutant.change}."]
    if mutant.calls > 1:
        comments.append("One call alone is right. The next call shows the fault: check it with --repeat 2.")
    return comments


def _write(trace: Trace, file: TextIO, output_format: str | None, comments: list[str]) -> None:
    from hcclcheck.writers.analyzer_log import write_analyzer_log
    from hcclcheck.writers.native import write_json, write_yaml

    if output_format == "hccl-log":
        write_analyzer_log([trace], file, [*comments, _flags_for_log(trace.params)])
    elif output_format == "json":
        for comment in comments:  # JSON has none
            click.echo(printable(comment), err=True)
        write_json([trace], file)
    else:
        write_yaml([trace], file, comments)


def _flags_for_log(params: Params) -> str:
    stated = {"count": params.count, "dtype": params.dtype, "reduce": params.reduce, "root": params.root}
    flags = "".join(f" --{key} {value}" for key, value in stated.items() if value is not None)
    in_place = " --in-place" if params.in_place else ""
    uneven = {key: value for key in UNEVEN_KEYS if (value := getattr(params, key)) is not None}
    rest = f", and for --params: {text}" if uneven and len(text := json.dumps({"*": uneven})) < _MOST_COMMENT else ""
    return f"A log holds no parameters. This one was made with{flags} --ccl-size {params.buffers[CCL]}{in_place}{rest}"


def _list(collective: str | None, as_json: bool, file: TextIO) -> None:
    from hcclcheck.generate.catalog import algorithms
    from hcclcheck.generate.faults import FAULTS

    offered = algorithms() if collective is None else {collective: algorithms().get(collective, [])}
    if as_json:
        file.write("{\n" + ",\n".join(f'  "{name}": {json.dumps(it)}' for name, it in offered.items()) + "\n}\n")
        return
    file.write("Algorithms (--algorithm; the first is the default):\n")
    file.writelines(f"  {name:15} {', '.join(it) or 'only your own'}\n" for name, it in offered.items())
    file.write("\nFaults (--fault):\n")
    file.writelines(f"  {kind:20} {fault.summary}\n" for kind, fault in FAULTS.items())
