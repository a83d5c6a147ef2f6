"""`hcclcheck convert`."""

from collections.abc import Iterator

import click

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_REPEAT
from hcclcheck.base.phrases import plural
from hcclcheck.cases.selection import Selection
from hcclcheck.cli import values
from hcclcheck.cli.overwriting import protect
from hcclcheck.cli.selection import selection_options
from hcclcheck.model.result import Result
from hcclcheck.model.trace import Trace

_FORMATS = {"yaml": "yaml", "yml": "yaml", "json": "json"}
_MOST_NOTES = 5
_MOST_EDITS = 10
_EXAMPLES = """\b
Examples:
  hcclcheck convert st.log --filter '*.one_shot' -o one_shot.yaml
  hcclcheck convert st.log --params params.yaml -o all.json
  hcclcheck convert broken.yaml --fix -o fixed.yaml
  hcclcheck convert allreduce.xml | less
"""


@click.command("convert", epilog=_EXAMPLES)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", default="-", help="The file to write. Default: standard output.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["yaml", "json"], case_sensitive=False),
    help="Default: by the file's extension; YAML on standard output.",
)
@click.option("--fix", is_flag=True, help="Make the fixes that `run` shows. A case with none is written as it is.")
@click.option("--repeat", type=click.IntRange(1, MAX_REPEAT), metavar="N", help="With --fix: fix N calls back to back.")
@selection_options
def command(
    paths: tuple[str, ...], output: str, output_format: str | None, fix: bool, repeat: int | None, selection: Selection
) -> None:
    """Write any trace as YAML or JSON, to edit and commit.

    Each case is read back and checked first. If its verdict would change, or a case cannot be read, nothing is
    written. The exit code is 0 whatever the verdicts are.
    """
    # Imported late, since `hcclcheck --help` loads every command.
    from hcclcheck.cases.conversion import Writer, as_written, fixed
    from hcclcheck.writers.atomic import whole_output
    from hcclcheck.writers.native import write_json, write_yaml

    if repeat and not fix:
        raise click.UsageError("--repeat needs --fix")
    write: Writer = write_json if (output_format or _format_of(output)) == "json" else write_yaml
    written: list[Result] = []
    changes: list[str] = []

    def checked_traces() -> Iterator[Trace]:
        for trace in selection.traces(paths):
            if isinstance(trace, InputError):
                raise trace
            # A log can bring in a graph file that the command line does not name.
            protect([trace.tasks_file])
            if fix:
                name = trace.name
                trace, edits, left = fixed(trace, repeat or 1)
                changes.extend(_about_fix(name, edits, left))
            trace, result = as_written(trace, write)
            written.append(result)
            yield trace

    with whole_output(output) as file:
        write(checked_traces(), file)
    if fix and not changes:
        changes.append("there was nothing to fix")
    _tell(written, output, changes)


def _about_fix(name: str, edits: list[str], left: list[str]) -> Iterator[str]:
    if edits:
        yield f"{'partly fixed' if left else 'fixed'} {name}:"
        yield from (f"  {edit}" for edit in edits[:_MOST_EDITS])
    if len(edits) > _MOST_EDITS:
        yield f"  and {len(edits) - _MOST_EDITS:,} more, which `run -v` lists"
    if left:
        yield f"not fixed in {name}: {', '.join(left)}"


def _format_of(output: str) -> str:
    output_format = "yaml" if output == "-" else _FORMATS.get(output.lower().removesuffix(".gz").rpartition(".")[2])
    if output_format is None:
        raise InputError("its name does not tell the format; end it in .yaml or .json, or give --format", output)
    return output_format


def _tell(written: list[Result], output: str, changes: list[str]) -> None:
    guessed = [result for result in written if result.inferred]
    for change in changes:
        values.tell(change)
    for result in guessed[:_MOST_NOTES]:
        values.tell(f"note: {result.name}: assuming {result.assumed or ', '.join(result.inferred)}")
    if len(guessed) > _MOST_NOTES:
        values.tell(f"note: {plural(len(guessed) - _MOST_NOTES, 'more case')} with inferred parameters")
    if guessed:
        values.tell("note: the key `inferred` lists these guesses; delete it once you have checked them")
    if output != "-":
        values.tell(f"wrote {plural(len(written), 'case')} to {output}")
