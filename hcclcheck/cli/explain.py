"""`hcclcheck explain`."""

import textwrap
from typing import TYPE_CHECKING

import click

from hcclcheck.cli.values import color_option
from hcclcheck.reports.diagnostic_text import SEVERITY_STYLES
from hcclcheck.reports.terminal import Terminal

if TYPE_CHECKING:
    from hcclcheck.rulebook.lookup import Rule

_WIDTH = 100

_EXAMPLES = """\b
Examples:
  hcclcheck explain                  list the rules
  hcclcheck explain notify-reuse     one rule
  hcclcheck explain 302              the rules behind an error number of HCCL-VM
  hcclcheck explain race --example | hcclcheck run -
"""


@click.command(epilog=_EXAMPLES)
@click.argument("code", required=False)
@click.option("--example", is_flag=True, help="Print only the rule's example, as a trace file.")
@color_option
def command(code: str | None, example: bool, color: str) -> None:
    """Say what a rule means and what usually breaks it.

    CODE is the name in a diagnostic's brackets, or an error number of HCCL-VM. With none, the rules are listed.
    """
    # Imported late, since `hcclcheck --help` loads every command.
    from hcclcheck.rulebook.lookup import all_rules, find_rules

    terminal = Terminal(color)
    if code is None:
        if example:
            raise click.UsageError("--example needs a CODE")
        _list(terminal, all_rules())
        terminal.line()
        terminal.line("For a rule's example and usual causes: hcclcheck explain CODE")
        return
    rules = find_rules(code)
    if example:
        click.echo("---\n".join(rule.example for rule in rules), nl=False)
        return
    if len(rules) > 1:
        terminal.line(f"That number of HCCL-VM covers {len(rules)} rules: {', '.join(rule.code for rule in rules)}.")
    for rule in rules:
        if len(rules) > 1:
            terminal.line()
        _describe(terminal, rule)


def _list(terminal: Terminal, rules: "list[Rule]") -> None:
    terminal.line((f"{'CODE':21}{'LEVEL':9}{'HCCL-VM':15}MEANING", "bold"))
    for rule in rules:
        level = f"{rule.level:9}", SEVERITY_STYLES[rule.level]
        terminal.line(f"{rule.code:21}", level, f"{rule.vm_text or '-':15}{rule.summary}")


def _describe(terminal: Terminal, rule: "Rule") -> None:
    terminal.line((f"{rule.level}[{rule.code}]", SEVERITY_STYLES[rule.level]), (f": {rule.summary}", "bold"))
    for paragraph in rule.text.splitlines():
        terminal.line()
        _wrap(terminal, paragraph)
    _heading(terminal, "Example")
    for line in rule.example.splitlines():
        trace, mark, comment = line.partition("#")
        terminal.line(f"    {trace}", (mark + comment, "green"))
    terminal.line()
    terminal.line(
        f"    Try it: hcclcheck explain {rule.code} --example | ", " ".join(("hcclcheck run", *rule.flags, "-"))
    )
    _heading(terminal, "Usual causes")
    for cause in rule.causes:
        _wrap(terminal, cause, "  - ")
    terminal.line()
    partly = " (for some of these faults)" if rule.vm_in_part else ""
    terminal.line(("HCCL-VM's number: ", "bold"), (rule.vm_text or "none") + partly)


def _heading(terminal: Terminal, title: str) -> None:
    terminal.line()
    terminal.line((f"{title}:", "bold"))


def _wrap(terminal: Terminal, text: str, bullet: str = "") -> None:
    indent = " " * len(bullet)
    for line in textwrap.wrap(text, _WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False):
        terminal.line(line)
