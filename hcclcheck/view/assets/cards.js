// The diagnostics, each as a card: its cause, its witness, its effects and its fix.

const MOST_WITNESS_ROWS = 30, MOST_OPEN_HUNKS = 2;
const DIFF_STYLES = { "-": "removed", "+": "added", " ": "" };

function listDiagnostics(data, errors, tasks, show) {
  const cards = data.diagnostics.map(found => card(found, data.diagnostics, tasks, show));
  byId("diagnostics").replaceChildren(
    ...(cards.length ? cards : [noDiagnostic(data)]),
    ...errors.map(error => element("p", "error", `Not read: ${error}`)));
}

function noDiagnostic({ status, ignored }) {
  if (ignored.length) return element("p", "warning", `Ignored: ${ignored.join(", ")}. No other fault was found.`);
  return element("p", status, status === "passed" ? "No fault, in any schedule." : "No diagnostic.");
}

function card(found, all, tasks, show) {
  const cause = all[found.effectOf], hiddenRows = found.witness.length - MOST_WITNESS_ROWS;
  const label = element("span", found.severity, `${found.severity}[${found.code}]`);
  const made = element("div", cause ? "card effect" : "card");
  made.addEventListener("click", () => show(found));
  made.append(
    element("button", "title", cause ? "effect: " : "", label, ` ${found.message}`),
    ...found.stack.map(frameLine),
    ...found.witness.slice(0, MOST_WITNESS_ROWS).map((cited, at) =>
      button("task", () => show(found, cited.task), element("b", "", at + 1), ...citation(cited, tasks))));
  if (hiddenRows > 0) made.append(element("p", "", `… ${hiddenRows} more tasks`));
  made.append(...found.lines.map(labelledLine), ...diff(found.diff));
  if (cause) made.append(labelledLine({ label: "note", text: `the fix of the ${cause.code} above removes this too` }));
  return made;
}

function citation({ task, remark, isCause }, tasks) {
  return [
    isCause ? element("em", "", "cause ") : "", tasks.fullPlace(task), element("br", ""),
    tasks.action(task), remark && ` (${remark})`, ...tasks.stack(task).map(frameLine),
  ];
}

// Without its folders, which the tooltip has.
function shortPlace({ place }) { return place.replace(/^[^:]*[/\\]/, ""); }

function frameLine(frame) {
  const line = element("span", frame.isFocus ? "frame focus" : "frame", `at ${shortPlace(frame)}`);
  if (frame.isFocus && frame.text) line.append(`: ${frame.text}`);
  line.title = frame.place;
  return line;
}

function labelledLine({ label, text }) { return element("p", label, element("b", "", `${label}: `), text); }

function diff(hunks) {
  const diffLine = ({ sign, line, text }) => element("div", DIFF_STYLES[sign],
    element("span", "number", line ?? ""), element("span", "sign", sign), element("span", "", text));
  const made = hunks.map(hunk => element("div", "hunk", ...hunk.map(diffLine)));
  const rest = made.splice(MOST_OPEN_HUNKS);
  if (!rest.length) return made;
  const more = element("details", "", element("summary", "", `${rest.length} more place${rest.length > 1 ? "s" : ""}`));
  rest.forEach(hunk => more.append(hunk));
  return [...made, more];
}
