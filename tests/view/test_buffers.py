from tests.support import rule_example
from tests.view.actions import RED, byte_point, drawn_texts, picture, pixels, press, selected_line


def test_the_read_out_follows_the_step(opened):
    page = opened(rule_example("wrong-source"))
    page.mouse.move(*byte_point(page, "rank 1 output", 4))
    assert page.inner_text("#bytes").startswith("rank 1 output[0x0,0x20): input[0x0,0x20) of rank 0")
    press(page, "Home")
    assert page.inner_text("#bytes").startswith("rank 1 output[0x0,0x20): undefined")


def test_the_read_out_is_whole(opened, sixteen_ranks):
    page = opened(sixteen_ranks("drop-move", 3))
    page.mouse.move(*byte_point(page, "rank 0 output", 0xC80))
    assert page.inner_text("#bytes").endswith("expected: input[0xc00,0xd00) of ranks 0-15, reduced")
    fits = "it => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight"
    assert page.locator("#bytes").evaluate(fits)


def test_a_step_back_from_wrong_bytes_shows_the_state_before_their_write(opened, sixteen_ranks):
    page = opened(sixteen_ranks("drop-move", 3))
    page.mouse.click(*byte_point(page, "rank 0 output", 0xC80))
    assert selected_line(page) == 61
    assert "of ranks 0-7, reduced" in page.inner_text("#bytes")
    press(page, "ArrowLeft")
    assert selected_line(page) == 61
    assert "not run yet" in page.inner_text("#detail")
    assert page.inner_text("#bytes").startswith("rank 0 output[0x0,0x1000): undefined")


def test_bytes_that_no_task_writes_say_so(opened):
    page = opened(rule_example("missing-data"))
    page.mouse.click(*byte_point(page, "rank 0 output", 2))
    assert selected_line(page) == 12
    page.mouse.click(*byte_point(page, "rank 0 output", 9))
    assert page.inner_text("#detail") == "No task has written this yet."
    page.mouse.click(*byte_point(page, "rank 0 output", 14))
    assert (selected_line(page), page.inner_text("#detail")) == (None, "No task writes this.")


def test_fit_resets_both_panes(opened):
    page = opened(rule_example("missing-data"))
    before = picture(page, "timeline"), picture(page, "strips")
    press(page, "+")
    page.select_option("#buffer", "output")
    page.focus("#strips")
    press(page, "+", "+")
    assert picture(page, "strips") != before[1]
    page.click("#fit")
    assert (picture(page, "timeline"), picture(page, "strips")) == before


def test_a_diagnostic_always_shows_its_bytes(opened):
    page = opened(rule_example("missing-data"))
    page.select_option("#buffer", "input")
    assert pixels(page, "strips", RED) == 0
    page.click("#diagnostics .title")
    assert pixels(page, "strips", RED) > 0
    assert page.input_value("#buffer") == ""


def test_escape_leaves_the_step_alone(opened):
    page = opened(rule_example("missing-data"))
    press(page, "Home", "ArrowRight", "Escape")
    assert (page.inner_text("#progress"), selected_line(page)) == ("after move 1 of 4", None)


def test_a_race_warns_that_the_buffers_are_of_one_schedule(opened, sixteen_ranks):
    page = opened(sixteen_ranks("early-post", 24))
    assert page.inner_text("#schedule").startswith("This is one schedule of many. With a race")


def test_a_few_wrong_bytes_of_a_large_buffer_are_zoomed_to(opened, hccl):
    page = opened(hccl("gen", "allgather", "--ranks", 2, "--count", 100_000, "--fault", "shorten-copy").stdout)
    assert page.evaluate("state.diagnostic.bytes.end - state.diagnostic.bytes.start") == 4
    assert "undefined" in drawn_texts(page, "strips")
    assert page.evaluate("strips.to - strips.from") < 0.001
