from tests.support import TRACES, rule_example
from tests.view.actions import (
    PURPLE,
    RED,
    drawn_texts,
    is_in_view,
    picture,
    pixels,
    press,
    row_point,
    selected_line,
    settle,
    task_at,
    task_point,
)


def style_at(page, line):
    return page.evaluate("task => timeline.styleOf(task)", task_at(page, line))


def witness_is_in_view(page):
    witness = page.evaluate("state.witness")
    return len(witness) > 1 and all(is_in_view(page, task) for task in witness)


def test_a_race_of_far_ranks_is_in_view_and_numbered_and_the_rest_is_folded_or_faded(opened, sixteen_ranks):
    page = opened(sixteen_ranks("early-post", 24))
    page.click("#diagnostics .title")
    assert witness_is_in_view(page)
    texts = drawn_texts(page)
    assert {"▸ ranks 1-7", "▸ ranks 9-15"} <= set(texts)
    assert {"1", "2", "3"} <= set(texts)
    faded = [style_at(page, line)["isFaded"] for line in (38, 39)]
    assert faded == [True, False]


def test_a_rank_folds_and_opens_on_a_click(opened, sixteen_ranks):
    page = opened(sixteen_ranks())
    page.mouse.click(*row_point(page, 0))
    assert drawn_texts(page)[:3] == ["▸ rank 0", "8 streams folded", "▾ rank 1 stream 0"]
    page.mouse.click(*row_point(page, 0))
    assert drawn_texts(page)[:2] == ["▾ rank 0 stream 0", "▾ rank 0 stream 1"]


def test_a_witness_that_is_scrolled_away_leaves_a_sign(opened, sixteen_ranks):
    page = opened(sixteen_ranks("early-post", 24))
    page.mouse.click(*row_point(page, 2))
    assert "▼ 1, 3" in drawn_texts(page)


def test_a_link_and_a_key_lead_from_a_post_to_its_wait_and_back(opened, sixteen_ranks):
    page = opened(sixteen_ranks())
    page.mouse.click(*task_point(page, 36))
    page.click("#detail button")
    assert "rank 8 stream 0 #23  wait ready from rank 0" in page.inner_text("#detail")
    assert is_in_view(page, page.evaluate("state.selected"))
    press(page, "g")
    assert selected_line(page) == 36
    assert is_in_view(page, task_at(page, 36))


def test_the_cycle_of_a_deadlock_is_drawn_and_its_tasks_do_not_fade(opened):
    page = opened(TRACES / "rules/deadlock.bad.yaml")
    page.click("#diagnostics .title")
    assert not any(style_at(page, line)["isFaded"] for line in (13, 15, 18, 19))
    ends = "link => [link.blocker, link.needed, link.wait].map(task => data.tasks.line[task])"
    assert page.evaluate(f"state.diagnostic.cycle.map({ends})") == [[18, 19, 13], [13, 15, 18]]
    with_cycle = pixels(page, "timeline", RED)
    page.evaluate("() => { state.diagnostic.cycle = []; timeline.redraw(); }")
    assert pixels(page, "timeline", RED) < with_cycle - 300


def test_the_critical_path_marks_only_time_that_counts_and_can_be_stepped_along(opened, sixteen_ranks):
    page = opened(sixteen_ranks())
    press(page, "c", "t")
    assert pixels(page, "timeline", PURPLE) > 3000
    marked = page.evaluate("tasks.path.map(leg => new Marks(timeline, 0, 0).legBox(leg).width)")
    assert 0.9 < sum(marked) / page.evaluate("timeline.width") < 1.05
    press(page, "]", "]")
    page.click("#path-forward")
    assert f"critical path, 3 of {len(marked)}: adds" in page.inner_text("#detail")
    press(page, "[")
    assert "critical path, 2 of" in page.inner_text("#detail")
    assert is_in_view(page, page.evaluate("state.selected"))


def test_the_time_axis_keeps_the_place(opened, sixteen_ranks):
    page = opened(sixteen_ranks("early-post", 24))
    before = picture(page, "timeline")
    press(page, "t")
    assert witness_is_in_view(page)
    assert page.evaluate("timeline.to - timeline.from") < 0.5
    press(page, "t")
    assert picture(page, "timeline") == before


def test_calls_have_names_and_borders(opened, sixteen_ranks):
    page = opened(sixteen_ranks(), "--repeat", 2)
    assert {"call 1", "call 2"} <= set(drawn_texts(page))
    assert page.inner_text("#progress").endswith("in call 2 of 2")
    press(page, "Home", "ArrowRight")
    assert page.inner_text("#progress").endswith("in call 1 of 2")
    assert "next call" in page.inner_text("#kinds")


def test_a_narrow_box_has_as_much_of_its_label_as_fits(opened, sixteen_ranks):
    page = opened(sixteen_ranks())
    press(page, "+")
    assert any(text and "post".startswith(text) for text in drawn_texts(page))
    assert "0-15" in " ".join(drawn_texts(page, "strips"))


def test_the_legends_name_every_mark_and_rank(opened, sixteen_ranks):
    page = opened(sixteen_ranks())
    marks = set(page.locator("#kinds span").all_inner_texts())
    assert {"witness", "same fault", "selected", "found", "critical path", "not run", "faded: not involved"} <= marks
    assert page.locator("#sources span").all_inner_texts()[:16] == ["rank 0", *map(str, range(1, 16))]


def test_only_moves_that_the_buffers_show_are_drawn_as_done(opened):
    page = opened(rule_example("missing-data"))
    press(page, "Home", "ArrowRight", "ArrowRight", "ArrowRight")
    is_hollow = {it: style_at(page, it)["isHollow"] for it in (15, 23)}
    assert is_hollow == {15: True, 23: False}


def test_a_stuck_wait_leads_to_the_post_that_it_needs(opened):
    page = opened(rule_example("deadlock"))
    page.mouse.click(*task_point(page, 13))
    assert page.inner_text("#detail button") == "G: go to the post at line 19: rank 1 stream 0 #1"
    press(page, "g")
    assert selected_line(page) == 19
    press(page, "g")
    assert selected_line(page) == 13


def test_a_wait_with_no_post_says_so(opened):
    page = opened(rule_example("deadlock").replace("post, peer: 0, notify: open", "nop"))
    page.mouse.click(*task_point(page, 13))
    assert page.inner_text("#detail").endswith("(never finishes: the trace has no post for it)")
    assert "nop" in page.locator("#kinds span").all_inner_texts()


def test_a_long_row_name_is_whole(opened):
    name = "CCU thread 1 loop 0 clone 15 transfers"
    page = opened(rule_example("race").replace("- rank: 1\n", f"- rank: 1\n    name: {name}\n"))
    assert f"▾ rank 1 stream 0 ({name})" in drawn_texts(page)


def test_zoomed_out_no_red_mark_is_hidden(opened, hccl):
    page = opened(hccl("gen", "allreduce", "--ranks", 32, "--fault", "drop-move", "--seed", 2).stdout)
    press(page, "0")
    other = page.evaluate("state.diagnostic.others.find(task => !timeline.rows.isFolded(task))")
    page.fill("#search", "copy")
    page.evaluate("task => selectTask(task)", other)
    settle(page)
    color = """task => {
      const { x, y, height } = timeline.boxOf(task);
      return Array.from(timeline.pen.getImageData(x, y + height / 2, 1, 1).data.slice(0, 3));
    }"""
    assert tuple(page.evaluate(color, other)) == RED
    right_edges = page.evaluate("new Marks(timeline, 0, 0).badges().map(badge => badge.x + BADGE)")
    assert len(right_edges) == page.evaluate("state.witness.length")
    assert max(right_edges) <= page.evaluate("timeline.box.clientWidth")
