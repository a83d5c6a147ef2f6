"""The cases, the diagnostics, the search and the link."""

from tests.support import TRACES, rule_example
from tests.view.actions import press, selected_line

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
    page.reload()
    assert page.inner_text("#name") == "MissingData.bad failed"
    assert (page.inner_text("#progress"), selected_line(page)) == ("after move 1 of 4", line)
    assert page.get_attribute(".card", "aria-current") == "true"


def test_a_link_to_nothing_opens_what_there_is(opened):
    page = opened(rule_example("missing-data"))
    page.goto(page.url.partition("#")[0] + "#case=1&diagnostic=9&step=99&task=99&time=x")
    page.reload()
    assert (page.inner_text("#progress"), selected_line(page)) == ("after move 4 of 4", None)


def test_a_narrow_window_shows_the_timeline_below_a_short_list(opened):
    page = opened(RULES)
    page.set_viewport_size({"width": 500, "height": 800})
    timeline = page.locator("#timeline").bounding_box()
    assert timeline["width"] == 500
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
    assert page.inner_text("#detail").endswith("at kernel.cc:26 Pull<img> < op.cc:49 Run")


def test_a_fault_with_no_task_shows_its_source_lines(opened):
    page = opened(RULES / "api-misuse.bad.yaml")
    assert page.locator(".card .frame").all_inner_texts() == ["at kernel.cc:26 Handshake", "at kernel.cc:49 RunChunk"]
