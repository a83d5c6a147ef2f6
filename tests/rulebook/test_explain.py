import json
import re
from pathlib import Path

import pytest

from hcclcheck.rulebook.lookup import all_rules
from hcclcheck.rules.codes import CODES

RULES = all_rules()
RULES_PAGE = Path(__file__).parents[2] / "docs" / "rules.md"


def explained(result):
    assert result.exit_code == 0
    return re.findall(r"^(?:error|warning|note)\[(.+?)\]: ", result.stdout, re.MULTILINE)


def test_the_list_has_every_code_once(hccl):
    rows = hccl("explain").stdout.split("\n\n")[0].splitlines()[1:]
    assert sorted(row.split()[0] for row in rows) == sorted(CODES)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_the_printed_example_gives_its_code_and_no_other(hccl, rule):
    page = hccl("explain", rule.code)
    assert explained(page) == [rule.code]
    first, second = re.search(r"Try it: hcclcheck (.*) \| hcclcheck (.*)", page.stdout).groups()
    example = hccl(*first.split()).stdout
    assert all(line in page.stdout for line in example.splitlines())
    (case,) = json.loads(hccl(*second.split(), "--format", "json", stdin=example).stdout)["cases"]
    assert {(found["code"], found["severity"]) for found in case["diagnostics"]} == {(rule.code, rule.level)}


@pytest.mark.parametrize(
    ("query", "codes"),
    [
        ("302", ["race", "unordered-reduce"]),
        ("102", ["deadlock"]),
        ("402", ["reduce-undefined"]),
        ("403", ["reduce-duplicate", "reduce-undefined"]),
        ("407", ["wrong-source", "reduce-offset"]),
        ("[ErrorCode: 602]", ["notify-reuse"]),
        ("Notify_Reuse", ["notify-reuse"]),
        ("error[race]:", ["race"]),
    ],
)
def test_a_rule_is_found_by_number_or_as_people_type_it(hccl, query, codes):
    assert explained(hccl("explain", query)) == codes


def test_the_page_gives_the_number(hccl):
    assert "HCCL-VM's number: 302\n" in hccl("explain", "race").stdout
    assert "HCCL-VM's number: none\n" in hccl("explain", "misaligned").stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["dedlock"], "did you mean 'deadlock'?"),
        (["999"], "those with a rule are 102, 103, 201"),
        (["9" * 5000], "unknown code"),
        ([""], "unknown code"),
        (["--example"], "needs a CODE"),
    ],
)
def test_a_wrong_request_is_refused(hccl, args, message):
    result = hccl("explain", *args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_colour_is_only_added_on_request(hccl):
    plain, coloured = hccl("explain", "race").stdout, hccl("explain", "race", "--color", "always").stdout
    assert "\x1b" in coloured
    assert re.sub(r"\x1b\[[0-9;]*m", "", coloured) == plain


def test_the_manual_agrees_with_the_rulebook():
    rows = re.findall(r"^\| `([a-z-]+)` \| (error|warning|note)[^|]*\|[^|]+\| (.*) \|$", RULES_PAGE.read_text(), re.M)
    assert sorted(rows) == sorted((rule.code, rule.level, rule.vm_text or "-") for rule in RULES)
