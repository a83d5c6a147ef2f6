// What is drawn over the timeline's tasks: arrows, outlines, numbers, the critical path and the borders of calls.

// More than this would hide the tasks, and take long to draw.
const MOST_ARROWS = 1500;
const MOST_BADGES = 99, BADGE = 18;

class Marks {
  // The rows from `first` up to `last` are in view.
  constructor(timeline, first, last) {
    const { pen, tasks, rows, state } = timeline;
    Object.assign(this, { timeline, pen, tasks, rows, state, first, last });
  }

  inView(task) { return this.rows.of(task) >= this.first && this.rows.of(task) < this.last; }

  // Returns whether all arrows in view were drawn.
  draw() {
    const { matches, diagnostic, witness, selected, showPath } = this.state;
    const isComplete = this.drawArrows();
    if (this.tasks.data.calls > 1) this.drawCallBorders();
    if (showPath) this.drawPath();
    this.outline(matches, FOUND, 1.5);
    this.outline(diagnostic?.others ?? [], ALARM, 1, [3, 2]);
    this.outline(witness, ALARM, 2.5);
    this.outline(selected === null ? [] : [selected], ACCENT, 2.5);
    this.drawCycle(diagnostic?.cycle ?? []);
    this.drawBadges();
    return isComplete;
  }

  stroke(strokeStyle, lineWidth, dashes = []) {
    this.pen.setLineDash(dashes);
    Object.assign(this.pen, { strokeStyle, lineWidth }).stroke();
    this.pen.setLineDash([]);
  }

  drawArrows() {
    const { arrows } = this.tasks.columns, { ends, total, from, to, focus } = this.timeline;
    const marked = new Set([this.state.selected, ...this.state.witness]), plain = [], own = [];
    for (let at = 0; at < arrows.length; at += 2) {
      const post = arrows[at], wait = arrows[at + 1];
      if (ends[wait] < from * total || ends[post] > to * total) continue;
      if (marked.has(post) || marked.has(wait)) own.push([post, wait]);
      else if (this.rows.isFolded(post) || this.rows.isFolded(wait)) continue;
      else if (this.inView(post) || this.inView(wait)) plain.push([post, wait]);
    }
    const areFew = plain.length <= MOST_ARROWS;
    if (areFew) this.strokeArrows(plain, `rgb(60 72 92 / ${focus.size || plain.length > 200 ? 0.22 : 0.55})`, 1);
    this.strokeArrows(own, ACCENT, 2);
    return areFew;
  }

  // Where arrows meet a task: its middle, or on the time axis its end.
  anchor(task) {
    const { timeline } = this, at = timeline.ends[task] - (this.state.timed ? 0 : 0.5);
    return { x: timeline.x(at / timeline.total), y: timeline.top(task) + timeline.rowHeight / 2 };
  }

  strokeArrows(pairs, color, width) {
    this.pen.beginPath();
    for (const [earlier, later] of pairs) {
      const from = this.anchor(earlier), to = this.anchor(later);
      const edge = Math.sign(to.y - from.y) * this.timeline.rowHeight * 0.27;
      this.pen.moveTo(from.x, from.y + edge);
      this.pen.lineTo(to.x, to.y - edge);
      this.addHead(to.x, to.y - edge, Math.atan2(to.y - from.y - 2 * edge, to.x - from.x), 4 + 2 * width);
    }
    this.stroke(color, width);
  }

  addHead(x, y, angle, length) {
    for (const side of [-0.45, 0.45]) {
      this.pen.moveTo(x, y);
      this.pen.lineTo(x - length * Math.cos(angle + side), y - length * Math.sin(angle + side));
    }
  }

  // Each arrow says "must run before": a wait before the post behind it, and that post before the next wait.
  drawCycle(links) {
    const { pen } = this, { rowHeight } = this.timeline;
    this.strokeArrows(links.map(({ needed, wait }) => [needed, wait]), ALARM, 2.5);
    pen.beginPath();
    for (const { blocker, needed } of links.filter(link => link.blocker !== link.needed)) {
      const from = this.anchor(blocker), to = this.anchor(needed);
      // On the side of the row that the arrow to the wait does not use.
      const side = links.some(link => link.needed === needed && this.anchor(link.wait).y > to.y) ? -1 : 1;
      const edge = side * rowHeight * 0.27, bend = side * rowHeight * 0.46;
      pen.moveTo(from.x, from.y + edge);
      pen.lineTo(from.x, from.y + bend);
      pen.lineTo(to.x, to.y + bend);
      pen.lineTo(to.x, to.y + edge);
      this.addHead(to.x, to.y + edge, -side * Math.PI / 2, 7);
    }
    this.stroke(ALARM, 2);
  }

  // On the time axis, a wait is marked only while its post is on the way. Before that, other tasks hold things up.
  legBox({ task, start }) {
    return this.timeline.boxOf(task, this.state.timed ? start : this.timeline.starts[task]);
  }

  drawPath() {
    const { pen } = this, boxes = this.tasks.path.map(leg => this.legBox(leg));
    pen.beginPath();
    for (const { x, y, width, height } of boxes) {
      pen.lineTo(x, y + height / 2);
      pen.moveTo(x + width, y + height / 2);
    }
    this.stroke(CRITICAL, 1.5);
    this.tasks.path.forEach(({ task }, at) => {
      if (!this.inView(task)) return;
      const box = boxes[at];
      pen.fillStyle = CRITICAL;
      pen.fillRect(box.x, box.y, Math.max(box.width, 2), box.height);
      pen.fillStyle = "#fff";
      this.timeline.drawLabel(task, box);
    });
  }

  // Streams do not start a call together, so each has its own border.
  drawCallBorders() {
    const { pen, timeline } = this;
    pen.beginPath();
    for (const { call, start } of this.tasks.columns.runs) {
      if (call < 1 || !this.inView(start) || this.rows.isFolded(start)) continue;
      const x = timeline.x(timeline.starts[start] / timeline.total) - 1;
      pen.moveTo(x, timeline.top(start));
      pen.lineTo(x, timeline.top(start) + timeline.rowHeight);
    }
    this.stroke(INK, 2);
  }

  outline(tasks, color, lineWidth, dashes) {
    let previous = {};
    this.pen.beginPath();
    for (const task of tasks) {
      if (!this.inView(task)) continue;
      const leg = this.state.showPath && this.tasks.path[this.tasks.legOf.get(task)];
      const box = leg ? this.legBox(leg) : this.timeline.boxOf(task), { x, y, width, height } = box;
      const isCovered = y === previous.y && width < 4 && Math.abs(x - previous.x) < 4;
      if (isCovered || x + width < LABELS - 2 || x > LABELS + this.timeline.width + 12) continue;
      this.pen.rect(x - 1, y - 1, width + 2, height + 2);
      previous = box;
    }
    this.stroke(color, lineWidth, dashes);
  }

  // A number sits at the start of its task, or right of another number that is there already.
  drawBadges() {
    const { pen } = this, freeFrom = new Map();
    const boxes = this.state.witness.slice(0, MOST_BADGES).map(task => this.timeline.boxOf(task));
    const badges = boxes.map((box, at) => ({ ...box, number: at + 1 })).filter(box => box.x + box.width >= LABELS);
    pen.save();
    Object.assign(pen, { font: `bold ${FONT}`, textAlign: "center" });
    for (const { x, y, height, number } of badges.sort((one, other) => one.x - other.x)) {
      const left = Math.max(x - 1, freeFrom.get(y) ?? LABELS);
      freeFrom.set(y, left + BADGE + 1);
      pen.fillStyle = ALARM;
      pen.fillRect(left, y - 1, BADGE, height + 2);
      pen.fillStyle = "#fff";
      pen.fillText(number, left + BADGE / 2, y + height / 2 + 1);
    }
    pen.restore();
  }
}
