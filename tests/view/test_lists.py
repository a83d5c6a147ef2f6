"""The cases, the diagnostics, the search and the link."""

import json
from dataclasses import replace
from pathlib import Path

from hcclcheck import load
from hcclcheck.cases.checking import check_calls
from hcclcheck.rules.options import Options
from tests.support import TRACES, rule_example
from tests.view.actions import picture, press, reload, selected_line, write_page

RULES = TRACES / "rules"
# One block is put on top of another, so one is wrong and one is missing.
OFFSET_TOO_SMALL = rule_example("missing-data").replace("0, 4], dst: [output, 8, 4]", "0, 8], dst: [output, 0, 8]")


def shown_cases(page):
    return page.locator("#cases button:visible span:last-child").all_inner_texts()


def test_the_search_takes_the_words_of_the_page(opened, sixteen_ranks):
    page = opened(sixteen_ranks())

    def found(query):
        page.fill("#search", query)
        return page.evaluate("state.matches.map(task => `${tasks.fullPlace(task)} ${tasks.action(task)}`)")

    assert {it.split(": ")[1].split(" #")[0] for it in found("rank 8 stream 0")} == {"rank 8 stream 0"}
    assert found("0:0") == found("rank 0 stream 0") != []
    assert {it.split()[3] for it in found("rank 1")} == {"1"}
    assert {it.split()[-1] for it in found("to rank 1")} == {"1"}
    (post,) = found("36")
    assert found(post) == found("rank 0 stream 0 #22") == [post]
    assert (found("rank 99 ("), page.inner_text("#matches")) == ([], "No task matches")


def test_a_number_in_the_search_means_the_thread_that_it_means_to_order(opened):
    names = [(0, "core 1"), (0, "thread 1"), (1, "core 1")]
    tasks = [{"op": "nop", "source": ["kernel.cc:7 Run"]}]
    streams = [{"rank": rank, "stream": id, "name": name, "tasks": tasks} for id, (rank, name) in enumerate(names)]
    page = opened(json.dumps({"version": 1, "streams": streams}))
    for query, place in [("0:1:0", "rank 0 thread 1 #0"), ("1:1:0", "rank 1 core 1 #0")]:
        page.fill("#search", query)
        assert page.evaluate("state.matches.map(task => tasks.place(task))") == [place]


def test_the_filter_takes_codes_files_and_statuses(opened):
    page = opened(RULES)
    for query, names in [
        ("error[wrong-source]", ["WrongSource.bad"]),
        ("wrong-source passed", ["WrongSource.good"]),
        ("wrong-source fails as expected", ["WrongSource.bad"]),
        ("deadlock.good.yaml", ["Deadlock.good"]),
        ("nothing like it", []),
    ]:
        page.fill("#case-filter", query)
        assert shown_cases(page) == names
        assert page.is_visible("#no-case") == (not names)


def test_escape_in_a_box_undoes_its_filter_and_no_more(opened):
    page = opened(rule_example("race", "good") + "---\n" + rule_example("race"))
    page.fill("#case-filter", "bad")
    page.fill("#search", "write")
    press(page, "Escape")
    assert (page.input_value("#search"), page.evaluate("state.matches"), shown_cases(page)) == ("", [], ["Race.bad"])
    page.press("#case-filter", "Escape")
    assert (page.input_value("#case-filter"), shown_cases(page)) == ("", ["Race.good", "Race.bad"])
    assert page.get_attribute(".card", "aria-current") == "true"


def test_an_expected_fault_is_not_called_a_pass(opened):
    page = opened(RULES / "deadlock.bad.yaml")
    assert page.inner_text("#name") == "Deadlock.bad fails as expected"
    assert page.inner_text("#totals") == "1 fails as expected"


def test_an_ignored_code_is_named(opened, sixteen_ranks):
    page = opened(sixteen_ranks("early-post", 24), "--ignore", "race")
    assert page.inner_text("#name").endswith("passed, ignoring race")
    assert page.inner_text("#diagnostics") == "Ignored: race. No other fault was found."


def test_a_file_that_was_not_read_is_counted(opened, tmp_path):
    (tmp_path / "broken.yaml").write_text("streams: [")
    page = opened(RULES / "race.good.yaml", tmp_path / "broken.yaml", exit_code=2)
    assert page.inner_text("#totals") == "1 passed, 1 not read"


def test_a_reload_keeps_the_case_the_diagnostic_and_the_step(opened):
    page = opened(rule_example("race") + "---\n" + rule_example("missing-data"))
    press(page, "j", "Home", "ArrowRight")
    line = selected_line(page)
    reload(page)
    assert page.inner_text("#name") == "MissingData.bad failed"
    assert (page.inner_text("#progress"), selected_line(page)) == ("after move 1 of 4", line)
    assert page.get_attribute(".card", "aria-current") == "true"


def test_a_link_to_nothing_opens_what_there_is(opened):
    link = "#case=1&diagnostic=9&step=99&task=99&time=x&zoom=a_b&buffer=none"
    page = opened(rule_example("missing-data"), fragment=link)
    assert (page.inner_text("#progress"), selected_line(page)) == ("after move 4 of 4", None)


def test_a_narrow_window_shows_the_timeline_below_a_short_list(opened):
    page = opened(RULES)
    page.set_viewport_size({"width": 500, "height": 800})
    timeline = page.locator("#timeline").bounding_box()
    assert timeline["width"] == page.evaluate("document.documentElement.clientWidth")
    assert page.locator("#strips").bounding_box()["y"] > timeline["y"] + timeline["height"]
    assert timeline["y"] < 600


def test_a_card_shows_the_cause_and_the_fix_as_a_diff(opened):
    page = opened(rule_example("missing-data"))
    assert page.inner_text(".card .task").startswith("1cause line 15: rank 0 stream 0 #3")
    assert page.inner_text(".removed").split("\n") == ["15", "-", "read rank 1 input[0x0,0x4) -> output[0x8,0xc)"]
    assert page.inner_text(".added").split("\n") == ["15", "+", "read rank 1 input[0x0,0x8) -> output[0x8,0x10)"]


def test_effects_follow_their_cause_and_open_on_a_click(opened):
    page = opened(OFFSET_TOO_SMALL)
    assert page.inner_text(".card.effect .title").startswith("effect: ")
    assert "removes this too" not in page.inner_text(".card.effect")
    page.click(".card.effect .title")
    assert "above removes this too" in page.inner_text(".card.effect")


def test_a_task_shows_its_source_lines_as_text(opened):
    source = 'dst: [output, 8, 4], source: ["src/kernel.cc:26 Pull<img>", "src/op.cc:49 Run"]'
    page = opened(rule_example("missing-data").replace("dst: [output, 8, 4]", source))
    assert page.locator(".card .frame").all_inner_texts() == ["at kernel.cc:26 Pull<img>", "at op.cc:49 Run"]
    page.fill("#search", "kernel.cc:26")
    press(page, "Enter")
    assert page.inner_text("#stack") == "at kernel.cc:26 Pull<img> < op.cc:49 Run"
    assert "not a source file in the folder" in page.inner_text("#source-note")


def test_a_fault_with_no_task_shows_its_source_lines(opened):
    page = opened(RULES / "api-misuse.bad.yaml")
    assert page.locator(".card .frame").all_inner_texts() == ["at kernel.cc:26 Handshake", "at kernel.cc:49 RunChunk"]


def test_the_filter_matches_the_starts_of_words(opened, tmp_path):
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/a.yaml").write_text(rule_example("race").replace("Race.bad", "AllReduce.one"))
    (tmp_path / "traces/b.yaml").write_text(rule_example("deadlock").replace("Deadlock.bad", "My.TRACE"))
    page = opened(tmp_path / "traces")
    for query, names in [("race", ["AllReduce.one"]), ("reduce", ["AllReduce.one"]), ("traces/b", ["My.TRACE"])]:
        page.fill("#case-filter", query)
        assert shown_cases(page) == names
    press(page, "Enter", "Home")
    assert (page.inner_text("#name"), page.input_value("#case-filter")) == ("My.TRACE failed", "traces/b")


def test_cases_of_one_name_are_told_apart(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file, code in (("old.yaml", "race"), ("new.yaml", "race"), ("other.yaml", "deadlock")):
        (tmp_path / file).write_text(rule_example(code))
    page = opened(Path("old.yaml"), "new.yaml", "other.yaml")
    assert shown_cases(page) == ["Race.bad\nold.yaml", "Race.bad\nnew.yaml", "Deadlock.bad"]
    same = "[{ name: 'a', file: 'f', line: 1 }, { name: 'a', file: 'f', line: 9 }, { name: 'a', file: 'f', line: 9 }]"
    assert page.evaluate(f"caseHints({same})") == ["f:1", "case 2", "case 3"]


def test_a_reload_keeps_the_zoom_of_both_panes(opened, sixteen_ranks):
    page = opened(sixteen_ranks())
    whole = picture(page, "timeline"), picture(page, "strips")
    press(page, "+", "+", "d", "s")
    page.select_option("#buffer", "ccl")
    page.focus("#strips")
    press(page, "+", "a")
    zoomed = picture(page, "timeline"), picture(page, "strips")
    reload(page)
    assert (picture(page, "timeline"), picture(page, "strips")) == zoomed
    assert not set(zoomed) & set(whole)


def test_the_diagnostics_of_another_case_start_at_the_top(opened, sixteen_ranks):
    page = opened(sixteen_ranks("drop-move", 3) + "---\n" + sixteen_ranks("drop-move", 3).replace("AllReduce.", "B."))
    page.set_viewport_size({"width": 1000, "height": 400})
    assert page.locator("#diagnostics").evaluate("box => { box.scrollTop = 9999; return box.scrollTop; }") > 100
    press(page, "j")
    assert page.locator("#diagnostics").evaluate("box => box.scrollTop") < 10


def test_selecting_text_is_no_click(opened):
    page = opened(rule_example("missing-data"))
    press(page, "Escape")
    box = page.locator(".card .help").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 8, steps=4)
    page.mouse.up()
    assert page.evaluate("String(getSelection())").startswith("help: change")
    assert page.get_attribute(".card", "aria-current") == "false"
    page.click(".card .task")
    assert selected_line(page) == 15


def test_the_keys_work_after_a_search(opened):
    page = opened(rule_example("race"))
    press(page, "/")
    page.keyboard.type("post")
    press(page, "Enter", "g")
    assert (page.input_value("#search"), selected_line(page)) == ("post", 20)
    press(page, "Enter")
    assert (page.inner_text("#matches"), selected_line(page)) == ("2 of 3", 17)
    press(page, "Shift+Enter")
    assert selected_line(page) == 14


def test_no_note_names_a_flag_of_the_text_report(page, report):
    checked = check_calls(list(load(RULES / "race.bad.yaml")), Options())
    note = "the fix has a second part: remove line 3; and likewise in 4 more places, which -v lists"
    diagnostics = tuple(replace(diagnostic, notes=(note,)) for diagnostic in checked.result.diagnostics)
    write_page(report, checked._replace(result=replace(checked.result, diagnostics=diagnostics)))
    page.goto(report.as_uri())
    assert page.inner_text(".card p.note").endswith("likewise in 4 more places, shown below")
