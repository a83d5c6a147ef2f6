"""The `hcclcheck` command."""

import io
import os
import signal
import sys
from contextlib import suppress
from copy import copy
from importlib import import_module
from typing import Any

import click

from hcclcheck.base.errors import InputError
from hcclcheck.reports.exits import INTERRUPTED, UNUSABLE
from hcclcheck.reports.plain import printable, without_ci_commands
from hcclcheck.version import VERSION

# Each is the `command` of the module of its name, imported only when it is used.
_SECTIONS = {
    "Check and write algorithms": ("run", "gen", "sweep"),
    "Understand a fault": ("show", "why", "order", "explain", "view"),
    "Time, numbers and memory": ("cost", "simulate", "plan"),
    "Trace files": ("diff", "convert", "schema"),
}
_COMMANDS = [name for names in _SECTIONS.values() for name in names]

_EXAMPLES = """\b
Examples:
  hcclcheck run st.log                      check every test in a log
  ./st_test | hcclcheck run -               check a test binary's output
  hcclcheck gen allgather --ranks 8 | hcclcheck run -
  hcclcheck explain race                    what a rule means

\b
Exit codes: 0 passed, 1 failed, 2 wrong usage or unreadable file, 3 inconclusive.
"""


def _command(name: str) -> click.Command:
    """The command of that name, made to check its outputs before it starts."""
    command: click.Command = import_module(f"hcclcheck.cli.{name}").command

    def check_then_run(**flags: Any) -> Any:
        from hcclcheck.cli.overwriting import check_outputs

        check_outputs(click.get_current_context())
        return command.callback and command.callback(**flags)

    guarded = copy(command)
    guarded.callback = check_then_run
    return guarded


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:8}", _command(name).get_short_help_str(80)) for name in names])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            for line in (f"error: {error}", *error.traceback):
                click.echo(printable(line), err=True)
            ctx.exit(UNUSABLE)
        except click.UsageError as error:
            message = error.format_message()
            if (inert := "\n".join(map(without_ci_commands, message.split("\n")))) != message:
                raise click.UsageError(inert, error.ctx) from None
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(_leave_closed_pipe())


@click.group(cls=_LazyGroup, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="hcclcheck", message="%(prog)s %(version)s")
def cli() -> None:
    """Check collective-communication task traces for wrong data, races and hangs, in every schedule."""


def _leave_closed_pipe() -> int:
    """The shell's code for a closed pipe. The verdict is not known, so it must not look like one."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 141


def _give_up(cause: str) -> int:
    """What is still buffered is thrown away, or Python would try to write it again as it exits."""
    with suppress(OSError, AttributeError):
        sys.stderr.write(f"error: {cause}\n")
        sys.stderr.flush()
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    return UNUSABLE


def _terminate(number: int, _: object) -> None:
    """As an exception, so that drafts of files are removed and workers are stopped."""
    signal.signal(number, signal.SIG_IGN)
    raise SystemExit(128 + number)


def _prepare_process() -> None:
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and nohup has it ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)


def main() -> None:
    _prepare_process()
    if sys.stdout is None:
        sys.exit(_give_up("cannot write to standard output: it is closed"))
    try:
        try:
            cli(prog_name="hcclcheck")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        sys.exit(_leave_closed_pipe())
    except OSError as error:
        # Readers and writers of files name their own errors, so one with no name is of a standard stream.
        place = printable(str(error.filename or "cannot write to standard output"))
        cause = f"{place}: {error.strerror or error}"
    except MemoryError:
        cause = "there is not enough memory; give fewer or smaller cases, or a lower --jobs"
    # Outside the handler, whose traceback holds on to the memory.
    sys.exit(_give_up(cause))
