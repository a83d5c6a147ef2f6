"""`hcclcheck show`."""

import sys
from typing import Any

import click

from hcclcheck.analysis.execution import Execution
from hcclcheck.cli import values
from hcclcheck.cli.exits import exit_code
from hcclcheck.cli.questions import PLACE, one_call_task
from hcclcheck.cli.selection import Selection, selection_options
from hcclcheck.explain.addresses import locate, memory_map
from hcclcheck.explain.contents import doubts, semantic_blocks
from hcclcheck.explain.places import Place
from hcclcheck.model.collector import collector_paused
from hcclcheck.model.errors import InputError
from hcclcheck.model.trace import Trace
from hcclcheck.reports import listings
from hcclcheck.reports.case_text import assumptions, describe
from hcclcheck.reports.json_report import report_json
from hcclcheck.reports.task_text import labelled
from hcclcheck.reports.terminal import Lines, Terminal
from hcclcheck.reports.text import write_error

_EXAMPLES = """\b
Examples:
  hcclcheck show st.log --filter '*.one_shot'
  hcclcheck show ring.yaml --blocks
  hcclcheck show ring.yaml --blocks --after 0:1:7
  hcclcheck show st.log --memory
  hcclcheck show st.log --address 0x30000000190
"""


@click.command(epilog=_EXAMPLES)
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--blocks", is_flag=True, help="What each buffer holds at the end, in place of the tasks.")
@click.option("--after", type=PLACE, help="The blocks once this task, and all before it, have run.")
@click.option("--memory", is_flag=True, help="The virtual address of each buffer.")
@click.option("--address", type=values.NUMBER, metavar="0x...", help="The byte at an address of an HCCL error line.")
@selection_options
@values.text_or_json_option
@values.color_option
def command(
    paths: tuple[str, ...], blocks: bool, after: Place | None, memory: bool, address: int | None,
    selection: Selection, output_format: str, color: str,
) -> None:  # fmt: skip
    """Print a trace's tasks, its buffers' contents or its addresses.

    Nothing is judged: the exit code is 0, or 2 if a file cannot be read.
    """
    terminal = Terminal(color) if output_format == "text" else None
    cases: list[dict[str, Any]] = []
    errors: list[InputError] = []
    for trace in selection.traces(paths):
        try:
            if isinstance(trace, InputError):
                raise trace
            with collector_paused():
                cases.append(_show(trace, terminal, blocks or after is not None, after, memory, address))
        except InputError as error:
            errors.append(error)
            write_error(Terminal(color, sys.stderr), error)
    if terminal is None:
        click.echo(report_json(cases, errors))
    raise SystemExit(exit_code((), len(errors)))


def _show(
    trace: Trace, terminal: Terminal | None, blocks: bool, after: Place | None, memory: bool, address: int | None
) -> dict[str, Any]:
    """Prints the case, or with no terminal returns it for JSON."""
    execution = Execution(trace)
    case: dict[str, Any] = {"name": trace.name, "file": trace.file}
    sections: list[Lines] = []
    if blocks:
        found, notes = semantic_blocks(execution, one_call_task(execution, after)), doubts(execution)
        sections += listings.blocks_text(trace, found), (labelled("note: ", note) for note in notes)
        case |= {} if terminal else listings.blocks_json(trace, found) | {"notes": notes}
    if address is not None:
        places = locate(execution, address)
        sections.append(listings.address_text(trace, address, places))
        case |= listings.address_json(address, places)
    elif memory:
        buffers = memory_map(execution)
        sections.append(listings.memory_text(trace, buffers))
        case |= listings.memory_json(buffers)
    if not sections:
        sections.append(listings.tasks_text(execution))
        case |= {} if terminal else listings.tasks_json(execution)
    if terminal:
        assumed = f"; assuming {assumptions(trace)}" if trace.inferred else ""
        terminal.line(("== ", "green"), (trace.name, "bold"), (f"  ({describe(trace)}{assumed})", "dim"))
        for section in sections:
            terminal.lines(section)
    return case
