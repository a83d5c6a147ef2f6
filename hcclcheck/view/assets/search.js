// Finds tasks by the words in which the page names them.

const escaped = text => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

// Splits `line 36: call 2 rank 0 stream 1 #7 post` or `0:1:7@2` into its parts. Any of them may be left out.
function parseQuery(query, words) {
  const part = (word, name) => `(?:${escaped(word.trim())} ?(?<${name}>\\d+)\\b[:, ]*)?`;
  const short = /^(?<rank>\d+):(?<stream>\d+)(?::(?<index>\d+)?)?(?:@(?<call>\d+))?$/;
  const long = [
    "^", part("line", "line"), part("call", "call"), part(words.rank, "rank"), part(words.stream, "stream"),
    "(?:\\(.*?\\) ?)?", part(words.step, "index"), "(?<text>.*)",
  ];
  return (short.exec(query) ?? new RegExp(long.join(""), "i").exec(query)).groups;
}

// For each task, whether its action, kind, stream or source lines have the text. `rank 1` is not in `rank 10`.
function textTest(text, tasks) {
  const pattern = new RegExp(escaped(text) + (/[ :]\d+$/.test(text) ? "(?!\\d)" : ""), "i"), { columns } = tasks;
  const inAction = columns.texts.map(action => pattern.test(action));
  const inStack = columns.stacks.map(stack => stack.some(frame => pattern.test(frame.place)));
  const inName = tasks.streams.map(stream => pattern.test(stream.name.replace(/^\S+ \d+ /, "")));
  return task => inAction[columns.text[task]] || inStack[columns.stack[task]] || inName[tasks.streamNumbers[task]]
    || tasks.kind(task).name === text;
}

function findTasks(typed, tasks) {
  const query = typed.trim().replace(/\s+/g, " "), { columns } = tasks;
  if (!query) return [];
  const all = Array.from(columns.step.keys());
  const byLine = /^[1-9]\d*$/.test(query) ? all.filter(task => columns.line[task] === Number(query)) : [];
  if (byLine.length) return byLine;
  const { line, call, rank, stream, index, text } = parseQuery(query, tasks.data.words);
  const is = (wanted, value) => wanted === undefined || Number(wanted) === value;
  const hasText = text ? textTest(text, tasks) : () => true;
  return all.filter(task => is(rank, tasks.stream(task).rank) && is(stream, tasks.stream(task).id)
    && is(index, columns.index[task]) && is(call, tasks.calls[task] + 1) && is(line, columns.line[task])
    && hasText(task));
}
