"""What `show` prints of one case."""

from collections.abc import Sequence
from typing import Any

from hcclcheck.base.errors import InputError
from hcclcheck.diagnose.case_text import assumptions, describe
from hcclcheck.engine import analyse
from hcclcheck.model.trace import Trace
from hcclcheck.queries.addresses import locate, memory_map
from hcclcheck.queries.contents import doubts, semantic_blocks
from hcclcheck.queries.places import Place, one_call_task
from hcclcheck.reports import listings
from hcclcheck.reports.task_text import labelled
from hcclcheck.reports.terminal import Lines, Terminal


def show_case(
    trace: Trace,
    terminal: Terminal | None,
    blocks: bool,
    after: Place | None,
    memory: bool,
    address: int | None,
    shown: Sequence[int] | None,
) -> dict[str, Any]:
    """Prints the case, or with no terminal returns it for JSON. `shown` are the ranks to show, or None for all."""
    ranks = frozenset(shown or ())
    if max(ranks, default=0) >= trace.ranks:
        raise InputError(f"{trace.name} has no rank {max(ranks)} among its {trace.ranks} ranks", trace.file)

    def is_shown(rank: int) -> bool:
        return not ranks or rank in ranks

    facts = analyse(trace)
    case: dict[str, Any] = {"name": trace.name, "file": trace.file}
    sections: list[Lines] = []
    if blocks:
        found = [block for block in semantic_blocks(facts, one_call_task(facts, after)) if is_shown(block.rank)]
        notes = doubts(facts)
        sections += listings.blocks_text(trace, found), (labelled("note: ", note) for note in notes)
        case |= {} if terminal else listings.blocks_json(trace, found) | {"notes": notes}
    if address is not None:
        places = locate(facts, address)
        sections.append(listings.address_text(trace, address, places))
        case |= listings.address_json(address, places)
    elif memory:
        buffers = [home for home in memory_map(facts) if is_shown(home.rank)]
        sections.append(listings.memory_text(trace, buffers))
        case |= listings.memory_json(buffers)
    if not sections:
        runs = [run for run in facts.graph.runs if is_shown(run.stream.rank)]
        sections.append(listings.tasks_text(facts, runs))
        case |= {} if terminal else listings.tasks_json(facts, runs)
    if terminal:
        assumed = f"; assuming {assumptions(trace)}" if trace.inferred else ""
        terminal.line(("== ", "green"), (trace.name, "bold"), (f"  ({describe(trace)}{assumed})", "dim"))
        for section in sections:
            terminal.lines(section)
    return case
