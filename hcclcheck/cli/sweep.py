"""`hcclcheck sweep`."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.cli.config import with_config
from hcclcheck.cli.keywords import KeepsFlags, as_flags, options_by_name, typed_keywords
from hcclcheck.cli.operators import open_subjects
from hcclcheck.cli.overwriting import protect
from hcclcheck.cli.progress import ProgressBar
from hcclcheck.cli.reporting import report_options
from hcclcheck.cli.sweep_flags import request_for, sweep_options
from hcclcheck.model.params import UNEVEN_KEYS
from hcclcheck.record.folders import HEADER_FOLDERS
from hcclcheck.reports.plain import printable
from hcclcheck.reports.reporter import Reporter, ReportSettings
from hcclcheck.reports.source_text import advice_lines
from hcclcheck.reports.terminal import Terminal
from hcclcheck.source_fixes.sweeping import SweepFixes
from hcclcheck.subjects.opening import folder_of
from hcclcheck.subjects.subject import Subject
from hcclcheck.sweep.last_failures import LastFailures
from hcclcheck.sweep.report import SweepReport
from hcclcheck.sweep.request import Request
from hcclcheck.sweep.session import Session, Step

_EXAMPLES = """\b
Examples:
  hcclcheck sweep my_allreduce/
  hcclcheck sweep my_allreduce/ --fix
  hcclcheck sweep my_allreduce/ --config contest --watch --fail-fast
  hcclcheck sweep my_allreduce/ --topology 2x8 --size 400MiB+4 -D TILE=4096
  hcclcheck sweep my_algo.py:ring --collective allgather
  hcclcheck sweep my_algo.py:tree --collective broadcast --topology 4,2x8,8+4 --root all
  hcclcheck sweep nhr ring --collective allreduce --topology 1-17 --count 0,1,1000 --strict
  hcclcheck sweep --collective allreduce --topology 2x8 --cost

\b
Exit codes: 0 passed, 1 failed, 2 wrong usage or an algorithm that cannot be built, 3 inconclusive.
"""
# By the names of the parameters: what a command that reruns one case leaves out.
_NOT_FOR_A_RERUN = (
    "name_filter", "shard", "jobs", "outputs", "output_format", "color", "quiet", "fail_fast", "watch", "fix",
    "printed_rank", "debugged_rank",
)  # fmt: skip
# And what the sweep leaves out that a fix has to pass.
_NAMING_CASES = (
    "name_filter", "shard", "topologies", "count", "size", "roots", "dtypes", "operators", "ccl_sizes", "in_place",
    "out_of_place", "repeat", "cost", "network", "fail_fast", *UNEVEN_KEYS,
)  # fmt: skip
_CONFIGS = "hcclcheck.configs"
_WORDS = "hcclcheck.words"


class _Sweep(KeepsFlags):
    def rewritten(self, ctx: click.Context, args: list[str], texts: Mapping[str, Any]) -> list[str]:
        algorithms = texts["algorithms"] if isinstance(texts["algorithms"], tuple) else ()
        flags, ctx.meta[_CONFIGS] = with_config(as_flags(self, typed_keywords(ctx)), algorithms)
        ctx.meta[_WORDS] = list(args)
        return [*(word for words in flags.values() for word in words), "--", *algorithms]


def _print_includes(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        click.echo("\n".join(f"-I{folder}" for folder in HEADER_FOLDERS))
        context.exit()


@click.command(cls=_Sweep, epilog=_EXAMPLES)
@click.argument("algorithms", nargs=-1, metavar="ALGORITHM...")
@sweep_options
@click.option("--list", "only_list", is_flag=True, help="Print the names of the selected combinations.")
@click.option("--watch", is_flag=True, help="Sweep again each time a source file is saved.")
@click.option("--fix", is_flag=True, help="C++: write the fix that is found, if the default sweep passes with it.")
@click.option("--print-rank", "printed_rank", type=click.IntRange(0), metavar="N",
              help="C++: show what that rank prints, in the one case or the smallest that fails.")  # fmt: skip
@click.option("--debug", "debugged_rank", type=click.IntRange(0), metavar="N",
              help="C++: run that rank of that case under gdb, in place of the sweep.")  # fmt: skip
@click.option(
    "--print-includes", is_flag=True, is_eager=True, expose_value=False, callback=_print_includes,
    help="Print the -I flags for hcclcheck's headers, as for clangd's compile_flags.txt.",
)  # fmt: skip
@report_options
def command(
    algorithms: tuple[str, ...],
    request: Request,
    only_list: bool,
    watch: bool,
    fix: bool,
    printed_rank: int | None,
    debugged_rank: int | None,
    report: ReportSettings,
) -> None:
    """Check an algorithm at many sizes and topologies.

    ALGORITHM is the folder of a C++ operator, the compile_commands.json of a library, file.py:function, or the name of
    a built-in one. With none, all built-in algorithms of --collective are checked. Your code is run with your rights
    and with no sandbox.

    The listed values are crossed, and each call is made twice in a row. Every axis that you do not name gets a few
    more cases, unless you name a count or a size. Equal failures are shown once; -v shows every combination.
    """
    if not algorithms and not request.collectives:
        raise click.UsageError("name an algorithm or a --collective; `hcclcheck gen --list` shows the built-in ones")
    context = click.get_current_context()
    protect(context.meta[_CONFIGS])
    if watch and debugged_rank is not None:
        raise click.UsageError("--debug cannot be used with --watch")
    if fix and context.params["fixes"] is False:
        raise click.UsageError("--fix cannot be used with --no-fixes")
    if watch and context.obj is None:
        _watch(context, algorithms)
    options = replace(request.options, lists_hidden=report.has_json, fixes=request.options.fixes or fix)
    request = replace(request, options=options, command=_rerun_words(context, algorithms))
    reporter = Reporter(report)
    try:
        subjects = open_subjects(algorithms, request.settings)
        if context.obj:
            context.obj([*context.meta[_CONFIGS], *(file for subject in subjects for file in subject.files)])
        if only_list:
            for combination in request.combinations(subjects):
                click.echo(printable(combination.name))
            return
        if fix and any(subject.rebuilds_slowly for subject in subjects):
            request = replace(request, options=replace(request.options, fix_any_size=True))
        if fix and not any(subject.workshop() for subject in subjects):
            raise InputError("--fix is for C++; for a trace file, see `hcclcheck convert --fix`")
        if printed_rank is not None or debugged_rank is not None:
            _run_one_rank(request, subjects, printed_rank, debugged_rank)
        session = Session(request, subjects)
        sweep_report = SweepReport(reporter, session)
        sweep_report.start(context.meta[_CONFIGS])
        with closing(SweepFixes(session, lambda: _default_sweep(context, algorithms, request))) as fixes:
            interrupted = _sweep(session, sweep_report, fixes, LastFailures(algorithms))
            if fix and not interrupted and any(group.result.status == "failed" for group in session.groups.all):
                _apply(fixes, reporter)
    except InputError as error:
        reporter.add(error)
        raise SystemExit(reporter.finish()) from None
    raise SystemExit(reporter.finish(interrupted, list_names=report.verbosity > 0))


def _sweep(session: Session, report: SweepReport, fixes: SweepFixes, last_failures: LastFailures) -> bool:
    """Returns whether it was interrupted."""
    interrupted, urgent = False, last_failures.read()
    with ExitStack() as stack:
        watches = [stack.enter_context(subject.watched(session.request.grid.options)) for subject in session.subjects]
        try:
            with ProgressBar() as progress, closing(session.run(urgent)) as steps:
                for step in map(fixes.folded, steps):
                    with progress.hidden():
                        report.show(step)
                    progress.update(step.combination.name, advance=1, total=session.planned)
                    if step.new_group:
                        # At once, since --watch may end this run.
                        last_failures.write(session.failed_names(urgent))
                        _advise(step, fixes, report, progress)
            fixes.finish()
        except KeyboardInterrupt:
            interrupted = True
        last_failures.write(session.failed_names(urgent))
        report.finish([] if interrupted or session.stopped_early else [unseen() for unseen in watches])
    return interrupted


def _advise(step: Step, fixes: SweepFixes, report: SweepReport, progress: ProgressBar) -> None:
    tried = count(1)
    progress.update("searching for a fix")
    if advised := fixes.advise(step, lambda: progress.update(f"searching for a fix: {next(tried)} edits tried")):
        result, advice = advised
        removed = [error.code for error in result.diagnostics if error.source_fix or error.effect_of is not None]
        with progress.hidden():
            report.add(advice_lines(advice.fix, advice.notes, removed))


def _apply(fixes: SweepFixes, reporter: Reporter) -> None:
    with ProgressBar(label="checking the fix on the default sweep") as progress:
        is_written, text = fixes.apply(lambda: progress.update(advance=1))
    reporter.more_json["fix"] = {"written": is_written, "message": text}
    terminal = reporter.terminal or Terminal(reporter.settings.color, sys.stderr)
    if is_written:
        terminal.line(("[  FIXED   ] ", "bold green"), f"wrote {text}")
    else:
        terminal.line(("[ NOT FIXED] ", "yellow"), f"nothing was written: {text}")


def _default_sweep(context: click.Context, algorithms: Sequence[str], request: Request) -> Request:
    """With the settings of the operator's file, which say what it is meant to serve."""
    options = options_by_name(context.command)
    kept = {name: value for name, value in typed_keywords(context).items() if options[name].name not in _NAMING_CASES}
    if not request.settings.entries:
        # Code that several collectives share may be edited.
        kept.pop("collective", None)
    return request_for(algorithms, kept)[0]


def _run_one_rank(request: Request, subjects: Sequence[Subject], printed: int | None, debugged: int | None) -> None:
    from hcclcheck.cli import one_rank

    case, workshop = one_rank.one_case(request, subjects, "--print-rank" if debugged is None else "--debug")
    if printed is not None:
        one_rank.print_rank(case, workshop, printed)
    if debugged is not None:
        one_rank.debug(request, case, workshop, debugged)
        raise SystemExit(0)


def _rerun_words(context: click.Context, algorithms: Sequence[str]) -> list[str]:
    flags = as_flags(context.command, typed_keywords(context))
    kept = (word for name, words in flags.items() if name not in _NOT_FOR_A_RERUN for word in words)
    return ["hcclcheck", "sweep", *algorithms, *(part for word in kept for part in word.split("=", 1))]


def _watch(context: click.Context, algorithms: Sequence[str]) -> None:
    """Each run reads the command line afresh, since the file of settings may have changed."""
    from hcclcheck.cli.watching import watch

    def sweep_once(tell_files: Callable[[Sequence[str]], None]) -> None:
        root = context.find_root().command
        root.main(["sweep", *context.meta[_WORDS]], prog_name="hcclcheck", obj=tell_files)

    folders = list(filter(None, map(folder_of, algorithms)))
    if not folders:
        raise click.UsageError("--watch needs an algorithm of yours: a folder, or file.py:function")
    watch(sweep_once, folders)
