// The tasks of one case: where each is, what it is called, and whether it has run. A task is its number.

const KINDS = {
  c: { name: "copy", color: "#8fd0a4", isMove: true },
  t: { name: "transfer", color: "#86b6f2", isMove: true },
  r: { name: "reduce", color: "#c9a2ec", isMove: true },
  p: { name: "post", color: "#f5d36b" },
  w: { name: "wait", color: "#cfd5de" },
  n: { name: "nop", color: "#d9c7b0" },
};

function timeText(microseconds, digits = 4) {
  const [size, unit] = microseconds >= 1e6 ? [1e6, "s"] : microseconds >= 1e3 ? [1e3, "ms"] : [1, "µs"];
  return `${Number((microseconds / size).toPrecision(digits))} ${unit}`;
}

// The frame of a stack that a report points at.
const focusOf = stack => stack.find(frame => frame.isFocus);

const longPlace = ({ file, line }) => line ? `${file}:${line}` : file;
const shortPlace = ({ file, line }) => longPlace({ file: file.replace(/^.*[/\\]/, ""), line });
const frameText = frame => `${shortPlace(frame)} ${frame.function ?? ""}`.trim();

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
      else this.streams.push({ rank, id, name, nameInRank: name.replace(/^\S+ \d+ /, ""), start, end });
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

  // With its line in the trace, or else in the source. A diagnostic has its own `stack` for the task.
  fullPlace(task, stack = this.stack(task)) {
    const line = this.columns.line[task], frame = focusOf(stack);
    return (line ? `line ${line}: ` : frame ? `${shortPlace(frame)}: ` : "") + this.place(task);
  }

  // The tasks at the far ends of its arrows: a post's wait, or a wait's post, also if that wait never finishes.
  partners(task) {
    // Both lists are from, to, from, to, ...
    return [this.columns.awaited, this.columns.arrows].flatMap(ends => {
      const partners = [];
      for (let at = ends.indexOf(task); at >= 0; at = ends.indexOf(task, at + 1)) {
        partners.push(ends[at % 2 ? at - 1 : at + 1]);
      }
      return partners;
    });
  }

  lacksPost(task) {
    return this.stuck.has(task) && this.kind(task) === KINDS.w && !this.columns.awaited.includes(task);
  }

  // Moves run one by one, from left to right. Any other task has run if it is not right of the last of them.
  hasRun(task, moves) {
    if (this.stuck.has(task)) return false;
    if (moves === this.writes.length) return true;
    if (this.moveOf.has(task)) return this.moveOf.get(task) < moves;
    return moves > 0 && this.columns.step[task] <= this.columns.step[this.writes[moves - 1].task];
  }
}
