// What is drawn over the timeline's tasks: arrows, outlines, numbers, the critical path and the borders of calls.

// More than this would hide the tasks, and take long to draw.
const MOST_ARROWS = 1500;
const MOST_BADGES = 99, BADGE = 18, NARROWEST_MARK = 3;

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
    // Red comes last, so that nothing hides it however small its task is. The selection goes around it.
    this.outline(selected === null ? [] : [selected], ACCENT, 2.5, { gap: 3 });
    this.outline(diagnostic?.others ?? [], ALARM, 1.5, { dashes: [3, 2] });
    this.fillNarrow(diagnostic?.others ?? []);
    this.outline(witness, ALARM, 2.5);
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
    const marked = new Set([this.state.selected, ...this.state.witness]), plain = [], bold = [];
    for (let at = 0; at < arrows.length; at += 2) {
      const post = arrows[at], wait = arrows[at + 1];
      if (ends[wait] < from * total || ends[post] > to * total) continue;
      if (marked.has(post) || marked.has(wait)) bold.push([post, wait]);
      else if (this.rows.isFolded(post) || this.rows.isFolded(wait)) continue;
      else if (this.inView(post) || this.inView(wait)) plain.push([post, wait]);
    }
    const areFew = plain.length <= MOST_ARROWS;
    if (areFew) this.strokeArrows(plain, `rgb(60 72 92 / ${focus.size || plain.length > 200 ? 0.22 : 0.55})`, 1);
    this.strokeArrows(bold, ACCENT, 2);
    this.drawAwaited();
    return areFew;
  }

  // From the post that the selected wait never gets, or to the wait that the selected post never reaches.
  drawAwaited() {
    const { awaited } = this.tasks.columns, at = awaited.indexOf(this.state.selected), post = at - at % 2;
    if (at >= 0) this.strokeArrows([awaited.slice(post, post + 2)], ACCENT, 2, [5, 3]);
  }

  // Where arrows meet a task: its middle, or on the time axis its end.
  anchor(task) {
    const { timeline } = this, at = timeline.ends[task] - (this.state.timed ? 0 : 0.5);
    return { x: timeline.x(at / timeline.total), y: timeline.top(task) + timeline.rowHeight / 2 };
  }

  strokeArrows(pairs, color, width, dashes) {
    this.pen.beginPath();
    for (const [earlier, later] of pairs) {
      const from = this.anchor(earlier), to = this.anchor(later);
      const edge = Math.sign(to.y - from.y) * this.timeline.rowHeight * 0.27;
      this.pen.moveTo(from.x, from.y + edge);
      this.pen.lineTo(to.x, to.y - edge);
      this.addHead(to.x, to.y - edge, Math.atan2(to.y - from.y - 2 * edge, to.x - from.x), 4 + 2 * width);
    }
    this.stroke(color, width, dashes);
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

  outline(tasks, color, lineWidth, { dashes, gap = 1 } = {}) {
    let previous = {};
    this.pen.beginPath();
    for (const task of tasks) {
      if (!this.inView(task)) continue;
      const leg = this.state.showPath && this.tasks.path[this.tasks.legOf.get(task)];
      const box = leg ? this.legBox(leg) : this.timeline.boxOf(task), { x, y, width, height } = box;
      const isCovered = y === previous.y && width < 4 && Math.abs(x - previous.x) < 4;
      if (isCovered || !this.timeline.isAcross(task)) continue;
      this.pen.rect(x - gap, y - gap, width + 2 * gap, height + 2 * gap);
      previous = box;
    }
    this.stroke(color, lineWidth, dashes);
  }

  // Dashes around a sliver are lost among the tasks beside it.
  fillNarrow(tasks) {
    this.pen.fillStyle = ALARM;
    for (const task of tasks.filter(task => this.inView(task))) {
      const { x, y, width, height } = this.timeline.boxOf(task);
      if (width < NARROWEST_MARK && this.timeline.isAcross(task)) this.pen.fillRect(x - 1, y, NARROWEST_MARK, height);
    }
  }

  // A number sits at the start of its task. Numbers that would overlap, or pass the right edge, move aside.
  badges() {
    const { timeline } = this, edge = timeline.gutter + timeline.width + 12, freeFrom = new Map(), freeTo = new Map();
    const badges = this.state.witness.slice(0, MOST_BADGES)
      .map((task, at) => ({ ...timeline.boxOf(task), task, number: at + 1 }))
      .filter(badge => timeline.isAcross(badge.task))
      .sort((one, other) => one.x - other.x);
    for (const badge of badges) {
      badge.x = Math.max(badge.x - 1, freeFrom.get(badge.y) ?? timeline.gutter);
      freeFrom.set(badge.y, badge.x + BADGE + 1);
    }
    for (const badge of badges.reverse()) {
      badge.x = Math.min(badge.x, (freeTo.get(badge.y) ?? edge) - BADGE - 1);
      freeTo.set(badge.y, badge.x);
    }
    return badges;
  }

  drawBadges() {
    const { pen } = this;
    pen.save();
    Object.assign(pen, { font: `bold ${FONT}`, textAlign: "center" });
    for (const { x, y, height, number } of this.badges()) {
      pen.fillStyle = ALARM;
      pen.fillRect(x, y - 1, BADGE, height + 2);
      pen.fillStyle = "#fff";
      pen.fillText(number, x + BADGE / 2, y + height / 2 + 1);
    }
    pen.restore();
  }
}
