// The tasks of one case: where each is, what it is called, and whether it has run. A task is its number.

const KINDS = {
  c: { name: "copy", color: "#8fd0a4", isMove: true },
  t: { name: "transfer", color: "#86b6f2", isMove: true },
  r: { name: "reduce", color: "#c9a2ec", isMove: true },
  p: { name: "post", color: "#f5d36b" },
  w: { name: "wait", color: "#cfd5de" },
  n: { name: "nop", color: BLANK },
};

function timeText(microseconds, digits = 4) {
  const [size, unit] = microseconds >= 1e6 ? [1e6, "s"] : microseconds >= 1e3 ? [1e3, "ms"] : [1, "µs"];
  return `${Number((microseconds / size).toPrecision(digits))} ${unit}`;
}

class Tasks {
  constructor(data, writes) {
    this.data = data;
    this.columns = data.tasks;
    this.writes = writes;
    this.count = data.tasks.step.length;
    this.streams = [];
    this.streamNumbers = new Int32Array(this.count);
    this.calls = new Int32Array(this.count);
    for (const { rank, stream: id, name, call, start, end } of data.tasks.runs) {
      const last = this.streams.at(-1);
      if (last?.rank === rank && last.id === id) last.end = end;
      else this.streams.push({ rank, id, name, start, end });
      this.streamNumbers.fill(this.streams.length - 1, start, end);
      // A task between two calls has a negative call.
      this.calls.fill(Math.max(call, 0), start, end);
    }
    this.stuck = new Set(data.tasks.stuck);
    this.moveOf = new Map(writes.map((write, number) => [write.task, number]));
    // The tasks of the critical path that take time, each with the time from which it counts.
    this.path = data.timing?.path ?? [];
    this.legOf = new Map(this.path.map((leg, number) => [leg.task, number]));
  }

  stream(task) { return this.streams[this.streamNumbers[task]]; }

  kind(task) { return KINDS[this.columns.kind[task]]; }

  action(task) { return this.columns.texts[this.columns.text[task]]; }

  stack(task) { return this.columns.stacks[this.columns.stack[task]]; }

  place(task) {
    const call = this.data.calls > 1 ? `call ${this.calls[task] + 1} ` : "";
    return `${call}${this.stream(task).name} ${this.data.words.step}${this.columns.index[task]}`;
  }

  // With its line, if it has one.
  fullPlace(task) {
    const line = this.columns.line[task];
    return (line ? `line ${line}: ` : "") + this.place(task);
  }

  // The tasks at the far ends of its arrows: a post's wait, or a wait's post. `arrows` is from, to, from, to, ...
  partners(task) {
    const { arrows } = this.columns, found = [];
    for (let at = arrows.indexOf(task); at >= 0; at = arrows.indexOf(task, at + 1)) {
      found.push(arrows[at % 2 ? at - 1 : at + 1]);
    }
    return found;
  }

  // Moves run one by one, from left to right. Any other task has run if it is not right of the last of them.
  hasRun(task, moves) {
    if (this.stuck.has(task)) return false;
    if (moves === this.writes.length) return true;
    if (this.moveOf.has(task)) return this.moveOf.get(task) < moves;
    return moves > 0 && this.columns.step[task] <= this.columns.step[this.writes[moves - 1].task];
  }
}
