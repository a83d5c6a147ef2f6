// Tasks by rank and stream, on an axis of order or of estimated time.

const KINDS = {
  c: ["copy", "#8fd0a4"], t: ["transfer", "#86b6f2"], r: ["reduce", "#c9a2ec"],
  p: ["post", "#f5d36b"], w: ["wait", "#cfd5de"], n: ["nop", "#e9ecf1"],
};
const AXIS = 20;
// More than this would hide the tasks, and take long to draw.
const MOST_ARROWS = 1500;

function timeText(microseconds, digits = 4) {
  const [size, unit] = microseconds >= 1e6 ? [1e6, "s"] : microseconds >= 1e3 ? [1e3, "ms"] : [1, "µs"];
  return `${Number((microseconds / size).toPrecision(digits))} ${unit}`;
}

class Timeline extends Pane {
  open(data) {
    this.data = data;
    this.tasks = data.tasks;
    this.rows = [];
    this.rowOf = new Int32Array(data.tasks.step.length);
    this.callOf = new Int32Array(data.tasks.step.length);
    for (const [rank, stream, call, start, end] of data.tasks.runs) {
      const last = this.rows.at(-1);
      if (last && last.rank === rank && last.stream === stream) last.end = end;
      else this.rows.push({ rank, stream, start, end });
      this.rowOf.fill(this.rows.length - 1, start, end);
      this.callOf.fill(call, start, end);
    }
    this.calls = data.tasks.runs.some(run => run[2] > 0);
    this.stuck = new Set(data.tasks.stuck);
    this.path = new Set(data.timing ? data.timing.path : []);
    this.box.scrollTop = 0;
    this.setAxis();
  }

  setAxis() {
    const timed = this.state.timed, { step } = this.tasks;
    this.starts = timed ? this.data.timing.start : step;
    this.ends = timed ? this.data.timing.end : step.map(at => at + 1);
    this.total = this.ends.reduce((most, at) => Math.max(most, at), 0) || 1;
    // The tasks of a stream that only edges order can overlap, so `reach` is the latest end up to each.
    for (const row of this.rows) {
      row.tasks = Int32Array.from({ length: row.end - row.start }, (_, at) => row.start + at);
      row.tasks.sort((one, other) => this.starts[one] - this.starts[other] || one - other);
      let reached = 0;
      row.reach = Float64Array.from(row.tasks, task => reached = Math.max(reached, this.ends[task]));
    }
    this.look(0, 1);
  }

  // Returns the height of all rows.
  layOut() {
    this.rowHeight = Math.max(14, Math.min(44, Math.floor((this.box.clientHeight - AXIS) / (this.rows.length || 1))));
    return AXIS + this.rows.length * this.rowHeight;
  }

  top(task) { return AXIS + this.rowOf[task] * this.rowHeight; }

  place(task) {
    const { rank, stream } = this.rows[this.rowOf[task]], words = this.data.words;
    const call = this.calls ? `call ${this.callOf[task] + 1} ` : "";
    return `${call}${words.rank} ${rank} ${words.stream} ${stream} ${words.step}${this.tasks.index[task]}`;
  }

  action(task) { return this.tasks.texts[this.tasks.text[task]]; }

  // Brings tasks into view, wide enough to read if they fit.
  reveal(tasks, zoomIn) {
    if (!tasks.length) return;
    this.measure();
    const least = values => values.reduce((one, other) => Math.min(one, other));
    const from = least(tasks.map(task => this.starts[task])) / this.total;
    const to = -least(tasks.map(task => -this.ends[task])) / this.total;
    const readable = this.state.timed ? 0.02 : this.total < 25 ? 1 : this.width / 56 / this.total;
    const span = Math.max((to - from) * 1.3, zoomIn ? readable : this.to - this.from);
    if (zoomIn || from < this.from || to > this.to) this.look((from + to - span) / 2, span);
    const tops = tasks.map(task => this.top(task)), top = least(tops), bottom = -least(tops.map(at => -at)) + this.rowHeight;
    const fits = bottom - top <= this.box.clientHeight - AXIS;
    this.scrollTo(fits ? top : tops[0], fits ? bottom : tops[0] + this.rowHeight, AXIS);
    this.redraw();
  }

  taskAt(x, y) {
    const row = this.rows[Math.floor((y - AXIS) / this.rowHeight)];
    if (!row || x < LABELS || y < this.box.scrollTop + AXIS) return -1;
    const at = this.shareAt(x) * this.total, slack = 2 * (this.to - this.from) * this.total / this.width;
    const next = firstWhere(row.tasks.length, index => this.starts[row.tasks[index]] > at + slack);
    const near = Array.from(row.tasks.subarray(Math.max(0, next - 50), next)).filter(task => this.ends[task] >= at - slack);
    return near.findLast(task => this.starts[task] <= at && at < this.ends[task]) ?? near.at(-1) ?? -1;
  }

  hover(x, y) { if (this.data) this.events.hoverTask(this.taskAt(x, y)); }

  click(x, y) { this.events.selectTask(this.taskAt(x, y)); }

  draw(pen, scrolled, width, height) {
    const size = this.rowHeight, first = Math.floor(scrolled / size);
    const last = Math.min(this.rows.length, Math.ceil((scrolled + height) / size));
    pen.translate(0, -scrolled);
    for (let number = first; number < last; number++) {
      const { rank, stream } = this.rows[number], y = AXIS + number * size, words = this.data.words;
      pen.fillStyle = rank % 2 ? "#f3f5f9" : "#fff";
      pen.fillRect(0, y, width, size);
      pen.fillStyle = rankColor(rank, this.data.ranks);
      pen.fillRect(0, y, 5, size);
      pen.fillStyle = stream ? FAINT : INK;
      pen.fillText(`${words.rank} ${rank}  ${words.stream} ${stream}`, 12, y + size / 2);
    }
    this.clipped(scrolled, () => {
      for (let number = first; number < last; number++) this.drawRow(pen, this.rows[number], AXIS + number * size);
      this.hiddenArrows = !this.drawArrows(pen, first, last);
      this.drawMarks(pen, first, last);
    });
    pen.translate(0, scrolled);
    this.drawAxis(pen, width);
  }

  boxOf(task) {
    const [left, width] = this.extent(this.starts[task] / this.total, this.ends[task] / this.total);
    const size = this.rowHeight, margin = Math.round(size * (size > 20 ? 0.24 : 0.12));
    return [left, this.top(task) + margin, Math.max(width - (width > 40 ? 3 : width > 3 ? 1 : 0), 1), size - 2 * margin];
  }

  drawRow(pen, row, y) {
    const from = this.from * this.total, to = this.to * this.total, { kind, step } = this.tasks, { doneUpTo } = this.state;
    const scale = this.width / (to - from), alpha = task => step[task] > doneUpTo || this.stuck.has(task) ? 0.3 : 1;
    // Tasks of under two pixels are drawn as one bar, in the colour of the moves among them.
    let bar = null;
    const flush = () => {
      if (!bar) return;
      const [left, top, , height] = this.boxOf(bar.first);
      Object.assign(pen, { globalAlpha: alpha(bar.first), fillStyle: KINDS[bar.kind][1] });
      pen.fillRect(left, top, Math.max(1, this.x(bar.end / this.total) - left), height);
      bar = null;
    };
    for (let at = firstWhere(row.tasks.length, index => row.reach[index] >= from); at < row.tasks.length; at++) {
      const task = row.tasks[at], start = this.starts[task], end = this.ends[task], isMove = "ctr".includes(kind[task]);
      if (start > to) break;
      if ((end - start) * scale < 2) {
        const changes = bar && (isMove ? kind[task] !== bar.kind : (start - bar.moved) * scale > 2 && bar.moved >= 0);
        const isApart = bar && ((start - bar.end) * scale > 1 || alpha(task) !== alpha(bar.first));
        if (isApart || (changes && (bar.end - bar.start) * scale > 2)) flush();
        bar ??= { first: task, start, end, kind: kind[task], moved: -1 };
        bar.end = Math.max(bar.end, end);
        if (isMove) Object.assign(bar, { kind: kind[task], moved: end });
        continue;
      }
      flush();
      const box = this.boxOf(task);
      Object.assign(pen, { globalAlpha: alpha(task), fillStyle: KINDS[kind[task]][1] }).fillRect(...box);
      if (box[2] < 24) continue;
      pen.fillStyle = INK;
      this.writeIn(this.action(task), box[0], box[2], y + this.rowHeight / 2);
    }
    flush();
    pen.globalAlpha = 1;
  }

  // Returns whether all in view were drawn.
  drawArrows(pen, first, last) {
    const { arrows } = this.tasks, { selected, witness, showPath } = this.state;
    const from = this.from * this.total, to = this.to * this.total, plain = [], own = [], critical = [];
    const isShown = task => this.rowOf[task] >= first && this.rowOf[task] < last, blamed = new Set([selected, ...witness]);
    for (let at = 0; at < arrows.length; at += 2) {
      const post = arrows[at], wait = arrows[at + 1];
      if (this.ends[wait] < from || this.ends[post] > to) continue;
      if (blamed.has(post) || blamed.has(wait)) own.push(at);
      else if (showPath && this.path.has(post) && this.path.has(wait)) critical.push(at);
      else if (isShown(post) || isShown(wait)) plain.push(at);
    }
    const few = plain.length <= MOST_ARROWS;
    if (few) this.strokeArrows(pen, plain, `rgb(60 72 92 / ${plain.length > 200 ? 0.22 : 0.55})`, 1);
    this.strokeArrows(pen, critical.slice(0, MOST_ARROWS), GOLD, 2);
    this.strokeArrows(pen, own, ACCENT, 2);
    return few;
  }

  strokeArrows(pen, chosen, color, width) {
    const { arrows } = this.tasks, half = this.rowHeight / 2, inset = this.state.timed ? 0 : 0.5;
    pen.beginPath();
    for (const at of chosen) {
      const [[x, y], [toX, toY]] = [arrows[at], arrows[at + 1]].map(task =>
        [this.x((this.ends[task] - inset) / this.total), this.top(task) + half]);
      const edge = Math.sign(toY - y) * half * 0.55, angle = Math.atan2(toY - y - 2 * edge, toX - x);
      pen.moveTo(x, y + edge);
      pen.lineTo(toX, toY - edge);
      for (const side of [-0.45, 0.45]) {
        pen.moveTo(toX, toY - edge);
        pen.lineTo(toX - 6 * Math.cos(angle + side), toY - edge - 6 * Math.sin(angle + side));
      }
    }
    Object.assign(pen, { strokeStyle: color, lineWidth: width }).stroke();
  }

  drawMarks(pen, first, last) {
    const { showPath, matches, others, witness, selected } = this.state;
    const outline = (tasks, color, lineWidth, dashes = []) => {
      let previous = [];
      pen.beginPath();
      for (const task of tasks) {
        if (this.rowOf[task] < first || this.rowOf[task] >= last) continue;
        const [x, y, width, height] = this.boxOf(task);
        const isCovered = y === previous[1] && width < 4 && Math.abs(x - previous[0]) < 4;
        if (isCovered || x + width < LABELS - 2 || x > LABELS + this.width + 12) continue;
        pen.rect(x - 1, y - 1, width + 2, height + 2);
        previous = [x, y];
      }
      pen.setLineDash(dashes);
      Object.assign(pen, { strokeStyle: color, lineWidth }).stroke();
    };
    outline(showPath ? this.path : [], GOLD, 2);
    outline(matches, "#0b8f8f", 1.5);
    outline(others, ALARM, 1, [3, 2]);
    outline(witness, ALARM, 2.5);
    outline(selected < 0 ? [] : [selected], ACCENT, 2);
    pen.font = `bold ${FONT}`;
    witness.slice(0, 99).forEach((task, at) => {
      const [x, y] = this.boxOf(task);
      pen.fillStyle = ALARM;
      pen.fillRect(x - 2, y - 11, at > 8 ? 19 : 13, 12);
      pen.fillStyle = "#fff";
      pen.fillText(at + 1, x + 1, y - 4);
    });
  }

  drawAxis(pen, width) {
    pen.fillStyle = "#f5f7fa";
    pen.fillRect(0, 0, width, AXIS - 2);
    pen.fillStyle = FAINT;
    pen.fillText(this.hiddenArrows ? "zoom in to see arrows" : this.state.timed ? "estimated time" : "order, not time", 12, 10);
    const rough = (this.to - this.from) * this.total * 110 / this.width, power = 10 ** Math.floor(Math.log10(rough));
    const tick = Math.max(this.state.timed ? 1e-4 : 1, power * [1, 2, 5, 10].find(times => times * power >= rough));
    for (let count = Math.ceil(this.from * this.total / tick); count * tick <= this.to * this.total; count++) {
      const x = this.x(count * tick / this.total);
      pen.fillRect(x, 4, 1, AXIS - 6);
      pen.fillText(this.state.timed ? timeText(count * tick, 9) : count * tick, x + 4, 10);
    }
  }
}
