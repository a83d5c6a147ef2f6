"""Finds rules in rules.yaml by their code or by HCCL-VM's number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import yaml

from hcclcheck.base.errors import InputError
from hcclcheck.model.result import Severity
from hcclcheck.rules.codes import CODES, parse_code

# As pasted from a report: our `error[race]:`, or HCCL-VM's `[ErrorCode: 302]`.
_PASTED = re.compile(r"(?:(?:error|warning|note)?\[)?(?:errorcode:? *)?([\w -]{1,40})(?:\]:?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Rule:
    code: str
    level: Severity
    vm: Sequence[int]
    vm_in_part: bool
    summary: str
    text: str  # one paragraph a line
    example: str  # a whole trace file
    causes: Sequence[str]
    flags: Sequence[str] = ()  # what `run` needs to show the example's fault

    @property
    def vm_text(self) -> str:
        return ", ".join(map(str, self.vm))


def all_rules() -> list[Rule]:
    entries = yaml.safe_load(files("hcclcheck.rulebook").joinpath("rules.yaml").read_text(encoding="utf-8"))
    return [Rule(code, *CODES[code], **entry) for code, entry in entries.items()]


def find_rules(query: str) -> list[Rule]:
    """The rule with that code, or every rule with that number."""
    rules, word = all_rules(), query.strip()
    if pasted := _PASTED.fullmatch(word):
        word = pasted[1]
    if not re.fullmatch("[0-9]{1,9}", word):
        code = parse_code(word)
        return [rule for rule in rules if rule.code == code]
    if found := [rule for rule in rules if int(word) in rule.vm]:
        return found
    known = ", ".join(map(str, sorted({number for rule in rules for number in rule.vm})))
    raise InputError(f"no rule stands for HCCL-VM's number {word}; those with a rule are {known}")
