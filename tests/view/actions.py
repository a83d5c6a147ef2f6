"""What a user does on the canvases, and what is then drawn there."""

from hcclcheck.cost.network_file import read_speeds
from hcclcheck.rules.options import Options
from hcclcheck.view.case_data import checked_data
from hcclcheck.view.page import page as page_text

_WATCH_TEXT = """pane => {
  const view = { timeline, strips }[pane], texts = [], fillText = view.pen.fillText;
  view.pen.fillText = (text, ...rest) => { texts.push(String(text)); fillText.call(view.pen, text, ...rest); };
  view.paint();
  delete view.pen.fillText;
  return texts;
}"""
_COUNT_PIXELS = """([pane, color]) => {
  const { canvas, pen } = { timeline, strips }[pane], { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((_, at) => at % 4 === 0 && color.every((part, index) => data[at + index] === part)).length;
}"""
RED, PURPLE = (0xD0, 0x18, 0x18), (0x5B, 0x1A, 0x8F)


def write_page(path, checked):
    path.write_text(page_text([checked_data(checked, Options(), read_speeds(None))], []), encoding="utf-8")


def reload(page):
    """Once the address has caught up."""
    settle(page)
    page.evaluate("async () => { while (linkTimer) await new Promise(done => setTimeout(done, 20)); }")
    page.reload()


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def picture(page, pane):
    settle(page)
    return page.evaluate(f"document.querySelector('#{pane} canvas').toDataURL()")


def drawn_texts(page, pane="timeline"):
    return page.evaluate(_WATCH_TEXT, pane)


def pixels(page, pane, color):
    settle(page)
    return page.evaluate(_COUNT_PIXELS, [pane, list(color)])


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def task_at(page, line):
    return page.evaluate("line => data.tasks.line.indexOf(line)", line)


def selected_line(page):
    return page.evaluate("data.tasks.line[state.selected] ?? null")


def is_in_view(page, task):
    settle(page)
    script = """task => {
      const { x, width } = timeline.boxOf(task), { gutter } = timeline;
      const isAcross = x + width > gutter && x < gutter + timeline.width + 1;
      return isAcross && timeline.isRowInView(task) && !timeline.rows.isFolded(task);
    }"""
    return page.evaluate(script, task)


def _point(page, pane, script, argument):
    settle(page)
    x, y = page.evaluate(script, argument)
    corner = page.locator(f"#{pane} canvas").bounding_box()
    return corner["x"] + x, corner["y"] + y - page.evaluate(f"{pane}.box.scrollTop")


def task_point(page, line):
    script = "task => { const box = timeline.boxOf(task); return [box.x + box.width / 2, box.y + box.height / 2]; }"
    return _point(page, "timeline", script, task_at(page, line))


def row_point(page, row):
    """On the row's label."""
    return _point(page, "timeline", "row => [40, AXIS + (row + 0.5) * timeline.rowHeight]", row)


def byte_point(page, label, offset):
    """In the strip of that label, such as `rank 0 output`."""
    script = """([label, offset]) => {
      const row = strips.rows.find(it => strips.label(data.buffers.strips[it.number]) === label);
      return [strips.x((offset + 0.5) / data.buffers.strips[row.number].size), row.actual + STRIP / 2];
    }"""
    return _point(page, "strips", script, [label, offset])
