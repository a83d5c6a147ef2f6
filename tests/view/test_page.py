import json
import re

import pytest

from hcclcheck import build_trace
from tests.support import rule_example, yaml_text
from tests.view.actions import picture

TWO_CASES = rule_example("race", "good") + "---\n" + rule_example("race")


def test_it_opens_at_the_failure_and_keys_change_the_case(opened):
    page = opened(TWO_CASES)
    assert (page.inner_text("#name"), page.inner_text("#totals")) == ("Race.bad failed", "1 passed, 1 failed")
    page.keyboard.press("k")
    assert page.inner_text("#name") == "Race.good passed"


def test_a_click_on_a_diagnostic_highlights_its_witness(opened):
    page = opened(rule_example("race"))
    page.keyboard.press("Escape")
    plain = picture(page, "timeline")
    page.click("#diagnostics .title")
    assert {15, 21} <= set(page.evaluate("state.witness.map(task => data.tasks.line[task])"))
    assert picture(page, "timeline") != plain


def test_the_buffers_step_back_and_forward(opened):
    page = opened(rule_example("race", "good"))
    at_end = picture(page, "strips")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#progress") == "after move 3 of 4"
    assert picture(page, "strips") != at_end
    page.keyboard.press("End")
    page.keyboard.press("Escape")
    assert picture(page, "strips") == at_end


def test_search_finds_tasks_by_text_and_by_place(opened):
    page = opened(rule_example("race"))
    page.keyboard.press("/")
    page.keyboard.type("write")
    assert page.inner_text("#matches").startswith("2 found")
    page.fill("#search", "1:0:2")
    page.keyboard.press("Enter")
    assert page.inner_text("#detail").startswith("line 22: rank 1 stream 0 #2  post free to rank 0")


def test_zoom_the_time_axis_and_the_critical_path_each_change_the_picture(opened):
    page = opened(yaml_text(build_trace("mesh", "allgather", ranks=4)))
    pictures = [picture(page, "timeline")]
    for key in "tc+":
        page.keyboard.press(key)
        pictures.append(picture(page, "timeline"))
    assert len(set(pictures)) == 4
    page.keyboard.press("0")
    assert picture(page, "timeline") == pictures[2]


@pytest.mark.parametrize("code", ["deadlock", "missing-data", "out-of-bounds", "incomplete-trace", "reduce-duplicate"])
def test_other_faults_are_shown(opened, code):
    page = opened(rule_example(code), "--repeat", 2)
    page.keyboard.press("n")
    assert f"[{code}]" in page.inner_text("#diagnostics")


def test_fifty_thousand_tasks_are_drawn(opened):
    page = opened(yaml_text(build_trace("ring", "allreduce", ranks=72)))
    assert "51,264 tasks" in page.inner_text("#about")
    whole = picture(page, "timeline")
    page.keyboard.press("+")
    assert picture(page, "timeline") != whole


def test_a_name_with_markup_stays_text(opened):
    name = "<script>[bold]::error::</script><img src=x>{{data}}<!--"
    page = opened(rule_example("race").replace("Race.bad", json.dumps(name)))
    assert page.inner_text("#name") == f"{name} failed"
    assert page.locator("img").count() == 0


def test_the_page_names_no_other_file(hccl, tmp_path):
    hccl("view", "-", "-o", tmp_path / "report.html", stdin=TWO_CASES)
    assert not re.findall(r"\b(?:src|href)=|https?://|@import", (tmp_path / "report.html").read_text())
