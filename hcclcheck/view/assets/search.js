// Finds tasks by the words in which the page names them.

const escaped = text => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

// Splits `line 36: call 2 rank 0 stream 1 #7 post` or `0:1:7@2` into its parts. Any of them may be left out.
function parseQuery(query, tasks) {
  const { words } = tasks.data;
  const part = (word, name) => `(?:${escaped(word.trim())} ?(?<${name}>\\d+)\\b[:, ]*)?`;
  const short = /^(?<rank>\d+):(?<stream>\d+)(?::(?<index>\d+)?)?(?:@(?<call>\d+))?$/;
  // The longest name first, since `stream 0 transfers` starts with `stream 0`.
  const names = [...new Set(tasks.streams.map(stream => stream.nameInRank))].sort((a, b) => b.length - a.length);
  const stream = words.byName
    ? `(?:(?<name>${names.map(escaped).join("|")})\\b[:, ]*)?`
    : `${part(words.stream, "stream")}(?:\\(.*?\\) ?)?`;
  const long = [
    "^(?:(?<source>\\S+:\\d+): )?", part("line", "line"), part("call", "call"), part(words.rank, "rank"), stream,
    part(words.step, "index"), "(?<text>.*)",
  ];
  return (short.exec(query) ?? new RegExp(long.join(""), "i").exec(query)).groups;
}

// For each task, whether its action, kind, stream or source lines have the text. `rank 1` is not in `rank 10`.
function textTest(text, tasks) {
  const pattern = new RegExp(escaped(text) + (/[ :]\d+$/.test(text) ? "(?!\\d)" : ""), "i"), { columns } = tasks;
  const inAction = columns.texts.map(action => pattern.test(action));
  const isInFrame = frame => pattern.test(`${longPlace(frame)} ${frame.function}`);
  const inStack = columns.stacks.map(stack => stack.some(isInFrame));
  const inName = tasks.streams.map(stream => pattern.test(stream.nameInRank));
  return task => inAction[columns.text[task]] || inStack[columns.stack[task]] || inName[tasks.streamNumbers[task]]
    || tasks.kind(task).name === text;
}

// An operator's threads go by the numbers in their names. Of a rank's threads with one number, the first kind is meant.
function numberedStreams(number, tasks) {
  const { byName, threadKinds } = tasks.data.words;
  if (!byName) return tasks.streams.filter(stream => stream.id === number);
  const named = threadKinds.flatMap(kind => tasks.streams.filter(stream => stream.nameInRank === `${kind} ${number}`));
  return named.filter(stream => stream === named.find(({ rank }) => rank === stream.rank));
}

function findTasks(typed, tasks) {
  const query = typed.trim().replace(/\s+/g, " "), { columns } = tasks;
  if (!query) return [];
  const all = Array.from(columns.step.keys());
  const isAt = (line, task) => line === (columns.line[task] || focusOf(tasks.stack(task))?.line);
  const byLine = /^[1-9]\d*$/.test(query) ? all.filter(task => isAt(Number(query), task)) : [];
  if (byLine.length) return byLine;
  const { source, line, call, rank, stream, name, index, text } = parseQuery(query, tasks);
  const is = (wanted, value) => wanted === undefined || Number(wanted) === value;
  const streams = new Set(stream === undefined ? tasks.streams : numberedStreams(Number(stream), tasks));
  const tests = [source, text].filter(Boolean).map(part => textTest(part, tasks));
  return all.filter(task => is(rank, tasks.stream(task).rank) && streams.has(tasks.stream(task))
    && (!name || name.toLowerCase() === tasks.stream(task).nameInRank.toLowerCase())
    && is(index, columns.index[task]) && is(call, tasks.calls[task] + 1) && (!line || isAt(Number(line), task))
    && tests.every(test => test(task)));
}
