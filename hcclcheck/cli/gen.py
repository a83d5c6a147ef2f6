"""`hcclcheck gen`."""

import sys
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import click

from hcclcheck.base.errors import InputError, InputWarning
from hcclcheck.base.patterns import glob_matches
from hcclcheck.base.phrases import plural
from hcclcheck.base.spelling import parse_choice
from hcclcheck.cli import values
from hcclcheck.cli.call_values import uneven_options
from hcclcheck.cli.config import config_option, with_config
from hcclcheck.cli.keywords import KeepsFlags, as_flags, typed_keywords
from hcclcheck.cli.operators import open_subjects, operator_options
from hcclcheck.generate.options import Option, option_sets
from hcclcheck.generate.sizes import bytes_per_count, parse_size, with_equal_blocks
from hcclcheck.model.params import Params
from hcclcheck.model.task import CCL
from hcclcheck.model.trace import Trace
from hcclcheck.model.vocabulary import DTYPE_SIZES
from hcclcheck.record.settings import Settings
from hcclcheck.subjects.subject import Subject, case_name, suite_name
from hcclcheck.writers.atomic import atomic_text_file

_EXAMPLES = """\b
Examples:
  hcclcheck gen allgather --ranks 8 | hcclcheck run -
  hcclcheck gen allreduce --topology 8+4 --algorithm ahc -o ahc.yaml
  hcclcheck gen allgatherv --counts 3,0,7,1 --format hccl-log
  hcclcheck gen allreduce --ranks 4 --fault drop-handshake --seed 7 | hcclcheck run -
  hcclcheck gen allgather --ranks 4 --algorithm my_algo.py:ring
  hcclcheck gen --algorithm my_allreduce/ --topology 2x8 --size 512KiB -o call.yaml
  hcclcheck gen --list
"""
_SIZE = values.Parsed("size", parse_size)
_FORMAT_BY_SUFFIX = {"json": "json", "log": "hccl-log"}
_FAULT_ALIASES = {
    "doublereduce": "reduce-twice", "duplicatereduce": "reduce-twice", "shortcopy": "shorten-copy",
    "sharedslot": "share-slot", "dropcopy": "drop-move", "wrongop": "wrong-operator",
}  # fmt: skip


class _Gen(KeepsFlags):
    def rewritten(self, ctx: click.Context, args: list[str], texts: Mapping[str, Any]) -> list[str]:
        """Of a file of settings, it takes those that say how the operator is built."""
        typed = as_flags(self, typed_keywords(ctx))
        algorithm = texts.get("algorithm")
        flags, sources = with_config(typed, [algorithm] if isinstance(algorithm, str) else [])
        for source in sources:
            values.tell(f"note: settings from {source}")
        added = (word for name in Settings._fields for word in flags.get(name, ()) if word not in typed.get(name, ()))
        return [*args, *added]


@click.command(cls=_Gen, epilog=_EXAMPLES)
@click.argument("collective", type=values.COLLECTIVE, required=False, metavar="COLLECTIVE")
@click.option("--list", "listing", is_flag=True, help="Name the built-in algorithms and the kinds of fault.")
@click.option(
    "--algorithm",
    metavar="NAME",
    help="A built-in one, file.py:function or a C++ operator's folder. By default the first listed.",
)
@click.option("--ranks", type=values.RANKS, help="The number of ranks, in one server.")
@click.option("--topology", type=values.TOPOLOGY, help="2x8, 2x2x8, 8+4 or a TopoMeta list.")
@click.option("--count", type=values.COUNT, help="Elements in one block; the v forms vary it by rank. [default: 1024]")
@click.option("--size", type=_SIZE, help="In place of --count: bytes of the whole buffer, as in 400MiB+4.")
@click.option("--dtype", type=values.DTYPE, help="bfp16, int8, ... [default: fp32]")
@click.option("--reduce", type=values.OPERATOR, help="sum, prod, max or min. [default: sum]")
@click.option("--root", type=values.NUMBER, help="The root of a rooted collective. [default: 0]")
@click.option("--ccl-size", type=values.NUMBER, metavar="SIZE", help="In bytes. [default: 200MiB; C++: 400MiB]")
@click.option("--in-place", is_flag=True, help="Input and output share their bytes.")
@click.option(
    "--option",
    "tuning",
    type=values.OPTION,
    multiple=True,
    metavar="NAME=VALUE",
    help="For your algorithm: a keyword in Python, an environment variable in C++.",
)
@uneven_options
@operator_options
@config_option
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
    fault: str | None, seed: int | None, output: str | None, output_format: str | None, size: int | None,
    settings: Settings, tuning: tuple[list[Option], ...], **stated: Any,
) -> None:  # fmt: skip
    """Write the trace of a built-in algorithm, or of yours.

    Your algorithm, in Python or C++, is run with your rights and with no sandbox.
    """
    # Imported late, since `hcclcheck --help` loads every command.
    from hcclcheck.generate import faults
    from hcclcheck.generate.output import about_fault, without_sources, write_catalog, write_trace

    output = None if output == "-" else output
    output_format = output_format or _FORMAT_BY_SUFFIX.get((output or "").lower().rpartition(".")[2])
    if output is not None and output.lower().endswith(".gz"):
        raise InputError("a trace is plain text; end its name in .yaml, .json or .log", output)
    destination = nullcontext(sys.stdout) if output is None else atomic_text_file(output)
    if listing:
        with destination as file:
            write_catalog(stated["collective"], output_format == "json", file)
        return
    if seed is not None and fault is None:
        raise click.UsageError("--seed chooses where a bug goes, so it needs --fault")
    options, *other_values = option_sets([option for listed in tuning for option in listed])
    if other_values:
        raise click.UsageError("gen takes one value for each --option; `sweep` takes several")
    kind = None if fault is None else parse_choice("fault", fault, faults.FAULTS, _FAULT_ALIASES)
    params = Params(**stated, in_place=in_place or None, buffers={} if ccl_size is None else {CCL: ccl_size})
    (subject,) = open_subjects([algorithm or None], settings)
    collective = params.collective or _only_collective(subject)
    params = replace(params, collective=collective)
    if params_file:
        params = _params_from_file(params_file, params, subject.label(collective, options)).overridden_by(params)
    if not (params.stated_ranks or params.counts or params.send_counts):
        raise click.UsageError("give --ranks or --topology, as in --ranks 8")
    trace = subject.trace(params if size is None else _with_size(params, size, stated["count"]), options)
    if trace.was_stopped or trace.params.incomplete is not None:
        _tell_cut_off(trace, must_be_whole=bool(kind) or output_format == "hccl-log")
    comments = [f"The machine: {subject.machine}."] if subject.machine and output_format != "json" else []
    if kind:
        mutant = faults.inject(trace, kind, seed or 0)
        trace, comments = mutant.trace, [*comments, *about_fault(mutant, kind, seed or 0)]
    for comment in comments if output_format == "json" else ():  # JSON has none
        values.tell(comment)
    with destination as file:
        write_trace(trace if trace.file else without_sources(trace), file, output_format, comments)


def _only_collective(subject: Subject) -> str:
    first, *others = subject.collectives()
    if others:
        raise click.UsageError(f"name a collective that the algorithm serves: {', '.join([first, *others])}")
    return first


def _params_from_file(path: str, flags: Params, label: str) -> Params:
    from hcclcheck.readers.params_file import read_params_file

    for entry in read_params_file(path):
        if glob_matches(entry.pattern, case_name(entry.params.overridden_by(flags), label)):
            return entry.params
    pattern = suite_name(flags.collective or "", label) + "_*"
    raise InputError(f"none of its patterns matches this case, as '{pattern}' would", path)


def _with_size(params: Params, size: int, count_flag: int | None) -> Params:
    if count_flag is not None or params.counts or params.send_counts:
        raise click.UsageError("give either --size or the counts")
    per_count = bytes_per_count(params.collective or "", params.stated_ranks or 1, DTYPE_SIZES[params.dtype or "fp32"])
    count, rest = divmod(size, per_count)
    if rest:
        message = f"--size is rounded down to {size - rest:,} bytes, which is {plural(count, 'element')} in a block"
        values.warn(InputWarning(message))
    return with_equal_blocks(params, count)


def _tell_cut_off(trace: Trace, must_be_whole: bool) -> None:
    cause = next((incident.message for incident in trace.incidents if incident.stops), trace.params.incomplete)
    if must_be_whole:
        raise InputError(f"the recording stopped: {cause}")
    values.warn(InputWarning(f"the recording stopped, so the trace holds only the cause: {cause}"))
