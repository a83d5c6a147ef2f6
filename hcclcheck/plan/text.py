"""A plan, or a binomial schedule, for the terminal."""

from collections.abc import Iterable, Sequence
from itertools import islice

from hcclcheck.base.phrases import byte_size, plural
from hcclcheck.mesh import Mesh
from hcclcheck.plan import drawing
from hcclcheck.plan.binomial import Binomial
from hcclcheck.plan.choices import Plan
from hcclcheck.plan.model_file import Model
from hcclcheck.plan.planner import Outcome
from hcclcheck.plan.step import DTYPE, Step
from hcclcheck.plan.summary import cost_text, verdict, why_no_plan
from hcclcheck.reports.tables import table_lines
from hcclcheck.reports.terminal import Part, Terminal

_MOST_NAMES = 12
_MOST_EXCHANGES = 20
_MOST_REVERSALS = 30
_MOST_ACTIONS_A_LINE = 12
_BASELINES = {"lmd": "greedy: largest memory decrease", "lmi": "greedy: largest memory increase"}


def print_outcome(terminal: Terminal, outcome: Outcome, model: Model, mesh: Mesh, share: int | None) -> None:
    choices, plan, tree = outcome.choices, outcome.plan, outcome.choices.tree
    allowed, unplanned = outcome.on_device(outcome.bound), outcome.on_device(tree.peak([False] * len(tree)))
    terminal.line(f"Model:  {plural(len(tree), 'call')} to {plural(len(set(tree.names)), 'routine')}")
    terminal.line(f"Mesh:   {mesh.describe()}")
    if share is not None:
        terminal.line(f"Batch:  {plural(share * mesh.devices, 'sample')}, {share:,} on each device")
    terminal.line(f"Memory: {byte_size(allowed)} allowed, {byte_size(unplanned)} needed with no checkpoint")
    if model.bytes_per_parameter is not None:
        each = f"{plural(sum(tree.parameters), 'parameter')}, at {float(model.bytes_per_parameter):g} B each"
        terminal.line(f"        {byte_size(outcome.parameter_memory)} of that is for {each}")
    if plan:
        routines = choices.checkpointed_routines(plan).items()
        names = [drawing.short_name(name) + (f" ({count:,} calls)" if count > 1 else "") for name, count in routines]
        terminal.line("Plan:   ", (f"checkpoint {_some(names, _MOST_NAMES) or 'nothing'}", "bold"))
    if not outcome.impossible:
        terminal.line()
        terminal.lines(table_lines(_comparison(outcome, mesh, model.cost_unit)))
    if plan is None:
        terminal.line()
        terminal.line(("No plan: ", "bold red"), why_no_plan(outcome))
        return
    encoding = (getattr(terminal.file, "encoding", None) or "utf-8").lower()
    glyphs = drawing.UNICODE if encoding.startswith("utf") else drawing.ASCII
    _print_section(terminal, "Call tree", drawing.tree_lines(tree, plan.marks, glyphs))
    legend = f"{drawing.FORWARD} forward, {drawing.RERUN} rerun, {drawing.BACKWARD} backward"
    chart = drawing.memory_lines(tree, plan.marks, outcome.parameter_memory, glyphs)
    _print_section(terminal, f"Memory over time ({legend})", chart)
    if mesh.devices > 1:
        _print_exchanges(terminal, Step(tree, plan.marks, mesh.devices))


def print_binomial(terminal: Terminal, binomial: Binomial) -> None:
    states = binomial.first_states()
    noun = "step" if binomial.extra_steps == 1 else "steps"
    terminal.line(
        f"Reversing {plural(binomial.steps, 'step')} with {plural(binomial.slots, 'slot')} takes ",
        (f"{binomial.extra_steps} extra forward {noun}", "bold"),
        ", which is optimal.",
    )
    terminal.line(f"Stored on the first way forward: {_some(list(map(str, states)), _MOST_NAMES) or 'nothing'}")
    lines: list[list[Part]] = []
    actions: list[str] = []
    for kind, state in binomial.actions():
        if kind != "reverse":
            actions.append(f"advance to {state}" if kind == "advance" else f"{kind} {state}")
            continue
        lines.append([_some(actions, _MOST_ACTIONS_A_LINE), ", " if actions else "", (f"reverse {state}", "green")])
        actions = []
        if len(lines) == _MOST_REVERSALS and state:
            lines.append([(f"... {plural(state, 'more step')} to reverse", "dim")])
            break
    _print_section(terminal, "Schedule (state i is the input of step i)", lines)


def _comparison(outcome: Outcome, mesh: Mesh, unit: str) -> list[list[str]]:
    """A heading, and a row for each method."""
    titles = list(_figures(outcome, outcome.leanest, mesh, unit))
    rows = [["  method", *titles, ""]]
    for method, plan in outcome.plans.items():
        label = f"{'*' if method == outcome.method else ' '} {method}"
        if plan is None:
            rows.append([label, *["-"] * len(titles), "finds no plan that fits"])
        else:
            figures = _figures(outcome, plan, mesh, unit).values()
            rows.append([label, *figures, _BASELINES.get(method) or verdict(outcome)])
    return rows


def _figures(outcome: Outcome, plan: Plan, mesh: Mesh, unit: str) -> dict[str, str]:
    """A plan's cells, by the titles of their columns."""
    choices = outcome.choices
    figures = {
        "checkpoints": str(sum(plan.marks)),
        "peak memory": byte_size(outcome.on_device(plan.peak)),
        "recompute cost": cost_text(choices.recompute_cost(plan), unit),
    }
    if choices.checkpoint_weight or choices.routine_weight:
        figures["routines"] = str(len(choices.checkpointed_routines(plan)))
        figures["objective"] = cost_text(choices.objective(plan), unit)
    if mesh.devices > 1:
        figures["collectives"] = str(Step(choices.tree, plan.marks, mesh.devices).total)
    return figures


def _print_exchanges(terminal: Terminal, step: Step) -> None:
    terminal.line()
    if not step.total:
        terminal.line(("Collectives: ", "bold"), "none, since no call has `parameters` or `batchnorm`")
        return
    terminal.line((f"Collectives: {step.total:,}, of which {step.reruns:,} in reruns", "bold"))
    rows = [
        [f"  {phase:8}  {collective}", f"{elements} x {DTYPE}", f"{data} of {drawing.short_name(call)}"]
        for _, collective, elements, call, phase, data in islice(step.exchanges(), _MOST_EXCHANGES)
    ]
    terminal.lines(table_lines(rows, heading=False))
    if step.total > len(rows):
        terminal.line((f"  ... {step.total - len(rows):,} more; --format json lists them all", "dim"))


def _print_section(terminal: Terminal, title: str, lines: Iterable[list[Part]]) -> None:
    terminal.line()
    terminal.line((title, "bold"))
    for parts in lines:
        terminal.line("  ", *parts)


def _some(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
