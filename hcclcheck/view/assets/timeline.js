// Tasks by rank and stream, on an axis of order or of estimated time.

const AXIS = 20, LOWEST_ROW = 14, ROOMY_ROW = 28, TALLEST_ROW = 60;
// In pixels: a task of this width has room for a few words.
const READABLE = 90;
const FADED = 0.3;

class Timeline extends Pane {
  open(data, tasks) {
    this.data = data;
    this.tasks = tasks;
    this.rows = new Rows(tasks);
    this.makeRoomFor(tasks.streams.map(stream => stream.name), 28);
    // If any task is in focus, all others fade.
    this.focus = new Set();
    this.steps = most(data.tasks.step) + 1;
    this.box.scrollTop = 0;
    this.setAxis();
    this.look(0, 1);
  }

  setAxis() {
    const { timed } = this.state, { step } = this.data.tasks;
    this.starts = timed ? this.data.timing.start : step;
    this.ends = timed ? this.data.timing.end : step.map(at => at + 1);
    this.total = Math.max(0, most(this.ends)) || 1;
    // The tasks of a stream that only edges order can overlap, so `reach` is the latest end up to each.
    for (const stream of this.tasks.streams) {
      stream.tasks = Int32Array.from({ length: stream.end - stream.start }, (_, at) => stream.start + at);
      stream.tasks.sort((one, other) => this.starts[one] - this.starts[other] || one - other);
      let reached = 0;
      stream.reach = Float64Array.from(stream.tasks, task => reached = Math.max(reached, this.ends[task]));
    }
  }

  // Goes to the other axis, and keeps in view what was in view: the marked tasks, or else all.
  switchAxis(marked) {
    const isWhole = this.to - this.from === 1;
    const isSeen = task => this.ends[task] >= this.from * this.total && this.ends[task] <= this.to * this.total;
    const kept = marked.filter(isSeen), seen = Array.from(this.ends.keys()).filter(isSeen);
    const open = seen.filter(task => this.isRowInView(task) && !this.rows.isFolded(task));
    this.setAxis();
    if (!isWhole && seen.length) this.lookAt([kept, open, seen].find(tasks => tasks.length), true);
  }

  // Folds the streams that have none of these tasks, unless all streams fit with room for arrows.
  focusOn(tasks) {
    this.focus = new Set(tasks);
    const allFit = AXIS + this.tasks.streams.length * ROOMY_ROW <= this.box.clientHeight;
    if (tasks.length && !allFit) this.rows.keepOnly(tasks);
    else this.rows.fold([]);
    this.measure();
  }

  // Returns the height of all rows.
  layOut() {
    const count = this.rows.list.length, even = Math.floor((this.box.clientHeight - AXIS) / (count || 1));
    this.rowHeight = Math.max(LOWEST_ROW, Math.min(TALLEST_ROW, even));
    return AXIS + count * this.rowHeight;
  }

  top(task) { return AXIS + this.rows.of(task) * this.rowHeight; }

  // Whether a part of it is between the left and the right edge.
  isAcross(task) { return this.ends[task] >= this.from * this.total && this.starts[task] <= this.to * this.total; }

  isRowInView(task) {
    const top = this.top(task) - this.box.scrollTop;
    return top >= AXIS - 1 && top + this.rowHeight <= this.box.clientHeight + 1;
  }

  // Brings tasks into view, or the first of them if their rows do not fit.
  reveal(tasks, zoomIn) {
    if (!tasks.length) return;
    this.rows.openFor(tasks);
    this.measure();
    this.lookAt(tasks, zoomIn);
    const tops = tasks.map(task => this.top(task)), top = least(tops), bottom = most(tops) + this.rowHeight;
    if (bottom - top <= this.box.clientHeight - AXIS) this.scrollTo(top, bottom, AXIS);
    else this.scrollTo(tops[0], tops[0] + this.rowHeight, AXIS);
    this.redraw();
  }

  lookAt(tasks, zoomIn) {
    // A wait may be idle for most of the time, so only its end is looked at.
    const startOf = task => this.state.timed && this.tasks.kind(task) === KINDS.w ? this.ends[task] : this.starts[task];
    const from = least(tasks.map(startOf)) / this.total, to = most(tasks.map(task => this.ends[task])) / this.total;
    const span = Math.max((to - from) * 1.15, zoomIn ? this.width / READABLE / this.steps : this.to - this.from);
    if (zoomIn || from < this.from || to > this.to) this.look((from + to - span) / 2, span);
  }

  rowAt(y) { return y < this.box.scrollTop + AXIS ? null : this.rows.list[Math.floor((y - AXIS) / this.rowHeight)]; }

  itemAt(x, y) {
    const row = this.rowAt(y);
    if (!row || row.isFolded || x < this.gutter) return null;
    const { tasks } = row.streams[0], at = this.shareAt(x) * this.total;
    const slack = 2 * (this.to - this.from) * this.total / this.width;
    const next = firstWhere(tasks.length, index => this.starts[tasks[index]] > at + slack);
    const near = Array.from(tasks.subarray(Math.max(0, next - 50), next)).filter(task => this.ends[task] >= at - slack);
    return near.findLast(task => this.starts[task] <= at && at < this.ends[task]) ?? near.at(-1) ?? null;
  }

  click(x, y) {
    const row = this.rowAt(y);
    if (!row || (!row.isFolded && x >= this.gutter)) return this.events.selectTask(this.itemAt(x, y));
    this.rows.toggle(row);
    this.measure();
    this.redraw();
  }

  draw(pen, scrolled, width, height) {
    const size = this.rowHeight, first = Math.floor(scrolled / size);
    const last = Math.min(this.rows.list.length, Math.ceil((scrolled + height) / size));
    const shown = this.rows.list.slice(first, last);
    let allArrows;
    pen.translate(0, -scrolled);
    shown.forEach((row, at) => this.drawRow(pen, row, AXIS + (first + at) * size, width));
    this.clipped(scrolled, () => {
      for (const row of shown) if (!row.isFolded) this.drawStream(pen, row.streams[0]);
      allArrows = new Marks(this, first, last).draw();
    });
    pen.translate(0, scrolled);
    this.drawAxis(pen, width, allArrows);
    if (this.data.calls > 1) this.drawCallNames(pen);
    this.drawOutOfView(pen, width, height);
    if (!this.tasks.count) pen.fillText("This case has no tasks.", this.gutter, 2 * AXIS);
  }

  drawRow(pen, row, y, width) {
    const size = this.rowHeight, count = row.streams.length, word = this.data.words.stream;
    pen.fillStyle = row.isFolded ? "#eceff4" : row.rank % 2 ? "#f6f8fb" : "#fff";
    pen.fillRect(0, y, width, size - row.isFolded);
    pen.fillStyle = rankColor(row.rank, this.data.ranks);
    pen.fillRect(0, y, 5, size);
    pen.fillStyle = row.isFolded ? FAINT : INK;
    this.writeIn(this.rows.label(row), 7, this.gutter - 9, y + size / 2);
    if (row.isFolded) pen.fillText(`${count} ${word}${count > 1 ? "s" : ""} folded`, this.gutter + 2, y + size / 2);
  }

  boxOf(task, start = this.starts[task]) {
    const [x, whole] = this.extent(start / this.total, this.ends[task] / this.total);
    const size = this.rowHeight, margin = Math.round(size * (size > 24 ? 0.27 : 0.12));
    const gap = whole > 40 ? 3 : whole > 3 ? 1 : 0;
    return { x, y: this.top(task) + margin, width: Math.max(whole - gap, 1), height: size - 2 * margin };
  }

  // How a task is drawn: faded if others are in focus, and hollow if it has not run.
  styleOf(task) {
    const isFaded = this.focus.size > 0 && !this.focus.has(task) && task !== this.state.selected;
    return { isFaded, isHollow: !this.tasks.hasRun(task, this.state.moves) };
  }

  drawStream(pen, { tasks, reach }) {
    const from = this.from * this.total, to = this.to * this.total, scale = this.width / (to - from);
    // Tasks of under two pixels are drawn as one bar, in the colour of the moves among them.
    let bar = null;
    const flush = () => {
      if (!bar) return;
      const { x, y, height } = this.boxOf(bar.first);
      Object.assign(pen, { globalAlpha: bar.isPale ? FADED : 1, fillStyle: bar.kind.color });
      pen.fillRect(x, y, Math.max(1, this.x(bar.end / this.total) - x), height);
      bar = null;
    };
    for (let at = firstWhere(tasks.length, index => reach[index] >= from); at < tasks.length; at++) {
      const task = tasks[at], start = this.starts[task], end = this.ends[task], kind = this.tasks.kind(task);
      if (start > to) break;
      if ((end - start) * scale >= 2) {
        flush();
        this.drawTask(pen, task);
        continue;
      }
      const { isFaded, isHollow } = this.styleOf(task), isPale = isFaded || isHollow;
      const changes = bar && (kind.isMove ? kind !== bar.kind : (start - bar.moved) * scale > 2 && bar.moved >= 0);
      const isApart = bar && ((start - bar.end) * scale > 1 || isPale !== bar.isPale);
      if (isApart || (changes && (bar.end - bar.start) * scale > 2)) flush();
      bar ??= { first: task, start, end, kind, isPale, moved: -1 };
      bar.end = Math.max(bar.end, end);
      if (kind.isMove) Object.assign(bar, { kind, moved: end });
    }
    flush();
    pen.globalAlpha = 1;
  }

  drawTask(pen, task) {
    const box = this.boxOf(task), { x, y, width, height } = box, kind = this.tasks.kind(task);
    const { isFaded, isHollow } = this.styleOf(task);
    // The idle time of a wait is not a cost of the critical path, whose own part `Marks` draws.
    const isIdle = this.state.showPath && this.state.timed && kind === KINDS.w;
    pen.globalAlpha = isFaded || isIdle ? FADED : 1;
    pen.fillStyle = pen.strokeStyle = kind.color;
    pen.lineWidth = 1.5;
    if (isHollow) pen.strokeRect(x + 0.75, y + 0.75, width - 1.5, height - 1.5);
    else pen.fillRect(x, y, width, height);
    Object.assign(pen, { globalAlpha: 1, fillStyle: isFaded || isIdle ? "#7c8696" : INK });
    this.drawLabel(task, box);
  }

  drawLabel(task, { x, y, width, height }) {
    if (width < NARROWEST_LABEL) return;
    const left = Math.max(x, this.gutter) + (this.state.witness.includes(task) ? BADGE : 0);
    this.writeIn(this.tasks.action(task), left, x + width - left, y + height / 2 + 0.5);
  }

  drawAxis(pen, width, allArrows) {
    const { timed } = this.state;
    pen.fillStyle = "#f5f7fa";
    pen.fillRect(0, 0, width, AXIS - 2);
    pen.fillStyle = FAINT;
    pen.fillText(!allArrows ? "zoom in to see arrows" : timed ? "estimated time" : "order, not time", 12, 10);
    const rough = (this.to - this.from) * this.total * 110 / this.width, power = 10 ** Math.floor(Math.log10(rough));
    const tick = Math.max(timed ? 1e-4 : 1, power * [1, 2, 5, 10].find(times => times * power >= rough));
    for (let count = Math.ceil(this.from * this.total / tick); count * tick <= this.to * this.total; count++) {
      const x = this.x(count * tick / this.total);
      pen.fillRect(x, 4, 1, AXIS - 6);
      pen.fillText(timed ? timeText(count * tick, 9) : count * tick, x + 4, 10);
    }
  }

  // On the axis, where the first main stream starts each call. The call at the left edge keeps its name in view.
  drawCallNames(pen) {
    const main = this.tasks.streams[0];
    for (const { call, start, end } of this.data.tasks.runs.filter(run => run.start < main.end)) {
      if (call < 0 || this.ends[end - 1] <= this.from * this.total) continue;
      this.drawTag(pen, `call ${call + 1}`, Math.max(this.gutter, this.x(this.starts[start] / this.total) - 2), 1, INK);
    }
  }

  drawOutOfView(pen, width, height) {
    const cited = this.state.witness.map((task, at) => ({ task, number: at + 1 }));
    const hidden = cited.filter(({ task }) => !this.isRowInView(task)), upperEdge = this.box.scrollTop + AXIS;
    for (const isAbove of [true, false]) {
      const numbers = hidden.filter(({ task }) => (this.top(task) < upperEdge) === isAbove).map(({ number }) => number);
      const text = `${isAbove ? "▲" : "▼"} ${numbers.slice(0, 8).join(", ")}${numbers.length > 8 ? ", …" : ""}`;
      const x = width - pen.measureText(text).width - 12;
      if (numbers.length) this.drawTag(pen, text, x, isAbove ? AXIS : height - 18, ALARM);
    }
  }

  drawTag(pen, text, x, y, color) {
    pen.fillStyle = color;
    pen.fillRect(x, y, pen.measureText(text).width + 8, 16);
    pen.fillStyle = "#fff";
    pen.fillText(text, x + 4, y + 9);
  }
}
