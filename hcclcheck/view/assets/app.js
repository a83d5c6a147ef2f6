// Ties the parts together: the open case, what is highlighted, and the keys.

const report = JSON.parse(byId("data").textContent);
const state = { at: 0, timed: false, showPath: false };
const events = { hoverTask, selectTask, showDiagnostic, showWriter, hoverBytes };
const timeline = new Timeline(byId("timeline"), state, events);
const strips = new Strips(byId("strips"), state, events);
let data;

function openCase(at) {
  state.at = at;
  data = report.cases[at];
  state.timed &&= Boolean(data.timing);
  state.showPath &&= Boolean(data.timing);
  state.writeOf = new Map(data.buffers.writes.map((write, number) => [write[0], number]));
  timeline.open(data);
  strips.open(data);
  document.title = `${data.name} - hcclcheck`;
  byId("name").replaceChildren(data.name, " ", element("span", data.status, data.status));
  const time = data.timing && `about ${timeText(data.timing.end[data.timing.path.at(-1)] || 0)} (${data.timing.origin})`;
  const facts = [data.about, `${data.tasks.step.length.toLocaleString("en")} tasks`, data.file, data.outcome, time];
  byId("about").textContent = facts.filter(Boolean).join(" · ");
  byId("time").disabled = byId("path").disabled = !data.timing;
  byId("cursor").max = data.buffers.writes.length;
  const names = [...new Set(data.buffers.strips.map(strip => strip.name))];
  byId("buffer").replaceChildren(new Option("all buffers", ""), ...names.map(name => new Option(name, name)));
  const ranks = [...new Set(Array.from({ length: 8 }, (_, at) => Math.floor(at * data.ranks / 8)))];
  fillLegend("sources", [...ranks.map((rank, at) => [at ? rank : `${data.words.rank} ${rank}`, rankColor(rank, data.ranks)]), ["wrong", ALARM]]);
  markCurrent(byId("cases"), at);
  listDiagnostics(data, report.errors, timeline, events);
  hoverBytes("");
  clear();
  if (data.status === "failed" && data.diagnostics.length) showDiagnostic(0);
}

function refresh() {
  const { writes } = data.buffers;
  state.doneUpTo = state.moves === writes.length ? Infinity : state.moves ? data.tasks.step[writes[state.moves - 1][0]] : -1;
  byId("cursor").value = state.moves;
  byId("progress").textContent = `after move ${state.moves} of ${writes.length}`;
  byId("time").setAttribute("aria-pressed", state.timed);
  byId("path").setAttribute("aria-pressed", state.showPath);
  markCurrent(byId("diagnostics"), state.diagnostic);
  hoverTask(-1);
  timeline.redraw();
  strips.redraw();
}

function clear() {
  byId("search").value = byId("matches").textContent = "";
  Object.assign(state, { diagnostic: -1, selected: -1, witness: [], others: [], matches: [], range: null });
  state.moves = data.buffers.writes.length;
  refresh();
}

function hoverTask(task) {
  if (task < 0) task = state.selected;
  if (task < 0) return byId("detail").replaceChildren("Point at a task; click a move to see the buffers after it.");
  const line = data.tasks.line[task] ? `line ${data.tasks.line[task]}: ` : "", { timing } = data;
  const stack = data.tasks.stacks[data.tasks.stack[task]], source = stack.length ? `, at ${stack.join(" < ")}` : "";
  const when = timeline.stuck.has(task) ? "never finishes" : timing && `${timeText(timing.start[task])} to ${timeText(timing.end[task])}`;
  byId("detail").textContent = `${line}${timeline.place(task)}  ${timeline.action(task)}${when ? `  (${when})` : ""}${source}`;
}

function hoverBytes(text) {
  byId("bytes").textContent = text || "Point at a strip to read it; click to find its writer. Bands are a reduction.";
}

function selectTask(task) {
  state.selected = task;
  if (state.writeOf.has(task)) {
    state.moves = state.writeOf.get(task) + 1;
    strips.reveal(data.buffers.writes[state.moves - 1][4]);
  }
  refresh();
}

function showWriter(task) {
  state.selected = task;
  timeline.reveal([task], false);
  refresh();
}

function stepTo(moves) {
  state.moves = Math.max(0, Math.min(moves, data.buffers.writes.length));
  const task = state.moves ? data.buffers.writes[state.moves - 1][0] : -1;
  if (task >= 0) timeline.reveal([task], false);
  selectTask(task);
}

function showDiagnostic(at, task = -1) {
  const found = data.diagnostics[at], witness = found.witness.map(entry => entry[0]);
  Object.assign(state, { diagnostic: at, witness, others: found.others, range: rangeOf(found), selected: -1 });
  state.moves = data.buffers.writes.length;
  timeline.reveal(task < 0 ? witness : [task], true);
  if (state.range) strips.reveal(state.range.number);
  selectTask(task);
}

function rangeOf({ strip, where }) {
  return strip === null ? null : { number: strip, start: where[0], end: where[1] };
}

function search(query) {
  const wanted = query.trim().toLowerCase(), { texts, text, line, index } = data.tasks;
  const place = /^(\d+):(\d+):(\d+)$/.exec(wanted)?.slice(1).map(Number), number = /^(?:line )?(\d+)$/.exec(wanted)?.[1];
  const holds = texts.map(action => action.toLowerCase().includes(wanted));
  const isAt = (task, { rank, stream }) => rank === place[0] && stream === place[1] && index[task] === place[2];
  const all = wanted ? Array.from(text.keys()) : [], byLine = all.filter(task => number && line[task] === Number(number));
  state.matches = byLine.length ? byLine : all.filter(task => place ? isAt(task, timeline.rows[timeline.rowOf[task]]) : holds[text[task]]);
  state.match = -1;
  byId("matches").textContent = wanted ? `${state.matches.length} found${state.matches.length ? "; Enter goes there" : ""}` : "";
  timeline.redraw();
}

function nextMatch(way) {
  const count = state.matches.length;
  if (!count) return;
  state.match = state.match < 0 && way < 0 ? count - 1 : (state.match + way + count) % count;
  byId("matches").textContent = `${state.match + 1} of ${count}`;
  timeline.reveal([state.matches[state.match]], true);
  selectTask(state.matches[state.match]);
}

function nextDiagnostic(way) {
  const count = data.diagnostics.length;
  if (count) showDiagnostic((Math.max(state.diagnostic, way < 0 ? 0 : -1) + way + count) % count);
}

function nextCase(way) {
  let at = state.at + way;
  while (byId("cases").children[at]?.hidden) at += way;
  if (report.cases[at]) openCase(at);
}

function toggle(key) {
  if (!data.timing) return;
  state[key] = !state[key];
  if (key === "timed") timeline.setAxis();
  refresh();
}

// Zoom and pan go to the strips while they have the focus.
const inHand = () => document.activeElement === strips.box ? strips : timeline;
const zoom = factor => {
  const pane = inHand(), share = pane === timeline && timeline.starts[state.selected] / timeline.total;
  pane.zoom(factor, share > pane.from && share < pane.to ? share : undefined);
};
const KEYS = {
  arrowright: () => stepTo(state.moves + 1), arrowleft: () => stepTo(state.moves - 1),
  home: () => stepTo(0), end: () => stepTo(Infinity),
  "+": () => zoom(1.6), "=": () => zoom(1.6), "-": () => zoom(1 / 1.6), 0: () => inHand().look(0, 1),
  a: () => inHand().pan(-120), d: () => inHand().pan(120),
  w: () => inHand().box.scrollBy(0, -80), s: () => inHand().box.scrollBy(0, 80),
  n: () => nextDiagnostic(1), p: () => nextDiagnostic(-1), j: () => nextCase(1), k: () => nextCase(-1),
  t: () => toggle("timed"), c: () => toggle("showPath"), "/": () => byId("search").focus(), escape: clear,
};
const BUTTONS = {
  first: "home", back: "arrowleft", forward: "arrowright", last: "end", "zoom-in": "+", "zoom-out": "-", fit: "0", time: "t", path: "c",
};

document.addEventListener("keydown", event => {
  const action = KEYS[event.key.toLowerCase()];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input[type=search], select")) {
    if (event.key === "Enter" && event.target.id === "search") nextMatch(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") event.target.blur();
  } else if (action) {
    event.preventDefault();
    action();
  }
});
for (const [id, key] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => KEYS[key]());
byId("search").addEventListener("input", event => search(event.target.value));
byId("cursor").addEventListener("input", event => stepTo(Number(event.target.value)));
byId("buffer").addEventListener("change", event => strips.choose(event.target.value));
fillLegend("kinds", Object.values(KINDS).slice(0, 5));
listCases(report.cases, openCase);
openCase(Math.max(0, report.cases.findIndex(one => one.status === "failed")));
