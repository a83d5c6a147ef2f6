// Ties the parts together: the open case, what is marked, and what the user can do.

const report = JSON.parse(byId("data").textContent);
const state = {
  at: 0, // the open case
  moves: 0, // how many have run
  timed: false,
  showPath: false,
  diagnostic: null,
  witness: [], // the tasks of `diagnostic`
  selected: null, // a task
  selectedMove: null, // its number among the moves, if it is one
  sourceLine: null, // a line that the user chose in place of the task's own
  notice: "", // said in place of a selected task
  matches: [], // the tasks that the search found
  match: -1, // the one of them that Enter went to
};
const events = { updateReadouts, updateLink, selectTask, showWriter, showSourceLine, findTasksOf };
const timeline = new Timeline(byId("timeline"), state, events);
const strips = new Strips(byId("strips"), state, events);
const source = new SourcePane(state, events);
let data, tasks, contents;

function openCase(at) {
  data = report.cases[at];
  contents = new Contents(data);
  tasks = new Tasks(data, contents.writes);
  Object.assign(state, { at, diagnostic: null, witness: [], selected: null, sourceLine: null, notice: "" });
  state.moves = contents.writes.length;
  state.timed &&= Boolean(data.timing);
  state.showPath &&= Boolean(data.timing);
  showHeading(data, tasks);
  showScheduleNote(data);
  showLegends(data);
  source.open(data, tasks);
  timeline.open(data, tasks);
  strips.open(data, contents);
  byId("time").disabled = byId("path").disabled = !data.timing;
  byId("cursor").max = contents.writes.length;
  const names = [...new Set(data.buffers.strips.map(strip => strip.name))];
  byId("buffer").replaceChildren(new Option("all buffers", ""), ...names.map(name => new Option(name, name)));
  markCurrent(byId("cases"), at);
  listDiagnostics(data, report.errors, tasks, showDiagnostic);
  clearSearch();
  refocus();
  refresh();
}

function openAtFault(at) {
  openCase(at);
  if (verdictOf(data) !== "passed" && data.diagnostics.length) showDiagnostic(data.diagnostics[0]);
}

function openLink() {
  const link = readLink();
  if (!report.cases[link.case - 1]) {
    return openAtFault(Math.max(0, report.cases.findIndex(one => one.status === "failed")));
  }
  state.timed = Boolean(link.time);
  state.showPath = false;
  openCase(link.case - 1);
  if (data.diagnostics[link.diagnostic - 1]) showDiagnostic(data.diagnostics[link.diagnostic - 1]);
  if (link.path) togglePath();
  if (link.task < tasks.count) goTo(link.task);
  state.moves = Math.min(link.step ?? Infinity, contents.writes.length);
  if (data.buffers.strips.some(strip => strip.name === link.buffer)) strips.choose(link.buffer);
  if (link.zoom) timeline.view = link.zoom;
  if (link.bytes) strips.view = link.bytes;
  refresh();
}

function refresh() {
  state.selectedMove = tasks.moveOf.get(state.selected) ?? null;
  showProgress(tasks, state.moves);
  byId("time").setAttribute("aria-pressed", state.timed);
  byId("path").setAttribute("aria-pressed", state.showPath);
  byId("path-back").hidden = byId("path-forward").hidden = !state.showPath;
  byId("buffer").value = strips.chosen;
  markCurrent(byId("diagnostics"), data.diagnostics.indexOf(state.diagnostic));
  source.update();
  updateReadouts();
  timeline.redraw();
  strips.redraw();
  updateLink();
}

function updateLink() {
  writeLink({
    case: state.at + 1, diagnostic: data.diagnostics.indexOf(state.diagnostic) + 1 || null, step: state.moves,
    task: state.selected, time: state.timed ? 1 : null, path: state.showPath ? 1 : null,
    zoom: timeline.view, bytes: strips.view, buffer: strips.chosen || null,
  });
}

function updateReadouts() {
  const byte = strips.pointed();
  showTask(timeline.pointed() ?? state.selected, tasks, state, goTo);
  byId("bytes").textContent = byte ? strips.describe(byte) : BYTES_HINT;
}

// Folds and fades all but the critical path and the open diagnostic.
function refocus() {
  const path = state.showPath ? tasks.path.map(leg => leg.task) : [];
  const needed = state.diagnostic?.cycle.map(link => link.needed) ?? [];
  timeline.focusOn([...path, ...state.witness, ...needed]);
}

// A move takes the buffers to the state after it, unless `moves` says otherwise.
function selectTask(task, moves = tasks.moveOf.has(task) ? tasks.moveOf.get(task) + 1 : state.moves) {
  Object.assign(state, { selected: task, moves, sourceLine: null, notice: "" });
  if (tasks.moveOf.has(task)) strips.reveal(contents.writes[tasks.moveOf.get(task)].dst);
  refresh();
}

// The read-out is then of this task, not of one that came to lie under the pointer.
function goTo(task, moves) {
  timeline.pointer = null;
  if (task !== null) timeline.reveal([task], false);
  selectTask(task, moves);
}

function goToPartner() {
  const [partner] = tasks.partners(state.selected);
  if (partner !== undefined) goTo(partner);
}

function showSourceLine(place) {
  state.sourceLine = place;
  source.update();
}

function findTasksOf(place) {
  byId("search").value = longPlace(place);
  search(longPlace(place));
  nextMatch(1);
  showSourceLine(place);
}

function showWriter({ strip, offset }) {
  const write = contents.writes[contents.lastWrite(strip, offset, state.moves)];
  if (write) return goTo(write.task);
  const isWrittenLater = contents.lastWrite(strip, offset, Infinity) >= 0;
  state.selected = null;
  state.notice = isWrittenLater ? "No task has written this yet." : "No task writes this.";
  refresh();
}

function stepTo(wanted) {
  const moves = Math.max(0, Math.min(wanted, contents.writes.length));
  goTo(contents.writes[moves - 1]?.task ?? null, moves);
}

// The move that is undone stays selected, so that the buffers show what it is about to read and write.
function stepBack() {
  if (state.moves) goTo(contents.writes[state.moves - 1].task, state.moves - 1);
}

function stepAlongPath(way) {
  if (!state.showPath) togglePath();
  const now = tasks.legOf.get(state.selected) ?? (way > 0 ? -1 : tasks.path.length);
  // The buffers stay as they are, since the path follows time and the moves follow order.
  if (tasks.path[now + way]) goTo(tasks.path[now + way].task, state.moves);
}

function showDiagnostic(diagnostic, task = null, sourceLine = null) {
  Object.assign(state, { diagnostic, witness: diagnostic.witness.map(cited => cited.task), showPath: false });
  refocus();
  timeline.reveal(Array.from(timeline.focus), true);
  state.moves = contents.writes.length;
  if (diagnostic.bytes) strips.showBytes(diagnostic.bytes);
  goTo(task);
  showSourceLine(sourceLine);
}

// The buffers stay at their step.
function clearMarks() {
  const [place] = state.selected === null ? state.witness : [state.selected], hadFocus = Boolean(state.diagnostic);
  Object.assign(state, { diagnostic: null, witness: [] });
  clearSearch();
  if (hadFocus) refocus();
  if (hadFocus && place !== undefined) timeline.reveal([place], false);
  selectTask(null);
}

function fit() {
  refocus();
  timeline.look(0, 1);
  strips.choose("");
  if (state.diagnostic?.bytes) strips.reveal(state.diagnostic.bytes.strip);
  refresh();
}

function toggleAxis() {
  if (!data.timing) return;
  state.timed = !state.timed;
  timeline.switchAxis(state.selected === null ? state.witness : [state.selected, ...state.witness]);
  refresh();
}

function togglePath() {
  if (!data.timing) return;
  state.showPath = !state.showPath;
  refocus();
  refresh();
}

function search(query) {
  state.matches = findTasks(query, tasks);
  state.match = -1;
  const outcome = state.matches.length ? `${state.matches.length} found; Enter goes there` : "No task matches";
  byId("matches").textContent = query.trim() ? outcome : "";
  timeline.redraw();
}

function clearSearch() {
  byId("search").value = "";
  search("");
}

function nextMatch(way) {
  const count = state.matches.length;
  if (!count) return;
  state.match = state.match < 0 && way < 0 ? count - 1 : (state.match + way + count) % count;
  byId("matches").textContent = `${state.match + 1} of ${count}`;
  timeline.reveal([state.matches[state.match]], true);
  goTo(state.matches[state.match]);
}

function nextDiagnostic(way) {
  const all = data.diagnostics, now = Math.max(all.indexOf(state.diagnostic), way < 0 ? 0 : -1);
  if (all.length) showDiagnostic(all[(now + way + all.length) % all.length]);
}

function nextCase(way) {
  let at = state.at + way;
  while (byId("cases").children[at]?.hidden) at += way;
  if (report.cases[at]) openAtFault(at);
}
