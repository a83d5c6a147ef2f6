// The diagnostics, each as a card: its cause, its witness, its effects and its fix.

const MOST_WITNESS_ROWS = 30, MOST_OPEN_HUNKS = 2;
const DIFF_STYLES = { "-": "removed", "+": "added", " ": "" };

// `show` takes a diagnostic, and one of its tasks or a line of source.
function listDiagnostics(data, errors, tasks, show) {
  const cards = data.diagnostics.map(diagnostic => card(diagnostic, data.diagnostics, tasks, show));
  byId("diagnostics").replaceChildren(
    ...(cards.length ? cards : [noDiagnostic(data)]),
    ...errors.map(error => element("p", "error", `Not read: ${error}`)));
  byId("diagnostics").scrollTop = 0;
}

function noDiagnostic({ status, ignored }) {
  if (ignored.length) return element("p", "warning", `Ignored: ${ignored.join(", ")}. No other fault was found.`);
  return element("p", status, status === "passed" ? "No fault, in any schedule." : "No diagnostic.");
}

function card(diagnostic, all, tasks, show) {
  const { severity, code, message, stack, witness, suspects, lines } = diagnostic;
  const cause = all[diagnostic.effectOf], hiddenRows = witness.length - MOST_WITNESS_ROWS;
  const sourceLink = place => button("link", () => show(diagnostic, null, place), shortPlace(place));
  const label = element("span", severity, `${severity}[${code}]`);
  const suspect = place => element("p", "suspect", element("b", "", "suspect: "), sourceLink(place), codeLine(place));
  const made = element("div", cause ? "card effect" : "card");
  made.addEventListener("click", () => show(diagnostic));
  made.append(
    element("button", "title", cause ? "effect: " : "", label, ` ${message}`),
    codeLine(focusOf(stack)), ...stack.map(frameLine),
    ...witness.slice(0, MOST_WITNESS_ROWS).map((cited, at) =>
      button("task", () => show(diagnostic, cited.task), element("b", "", at + 1), ...citation(cited, tasks))));
  if (hiddenRows > 0) made.append(element("p", "", `… ${hiddenRows} more tasks`));
  made.append(...lines.map(labelledLine), ...diff(diagnostic.diff, sourceLink), ...suspects.map(suspect));
  if (cause) made.append(labelledLine({ label: "note", text: `the fix of the ${cause.code} above removes this too` }));
  return made;
}

// With its line of source. Where that is not known, with its whole stack.
function citation({ task, remark, isCause, stack }, tasks) {
  const code = codeLine(focusOf(stack));
  return [
    isCause ? element("em", "", "cause ") : "", tasks.fullPlace(task, stack), code || element("br", ""),
    tasks.action(task), remark && ` (${remark})`, ...(code ? [] : stack.map(frameLine)),
  ];
}

function codeLine(place) {
  const text = place && source.textAt(place)?.trim();
  return text ? element("code", "", text) : "";
}

// Without its folders, which the tooltip has.
function frameLine(frame) {
  const line = element("span", frame.isFocus ? "frame focus" : "frame", `at ${frameText(frame)}`);
  line.title = longPlace(frame);
  return line;
}

function labelledLine({ label, text }) { return element("p", label, element("b", "", `${label}: `), text); }

function diff(hunks, sourceLink) {
  const diffLine = ({ sign, line, text }) => element("div", DIFF_STYLES[sign],
    element("span", "number", line ?? ""), element("span", "sign", sign), element("span", "", text));
  const made = hunks.map(({ place, lines }) =>
    element("div", "hunk", place ? element("div", "", sourceLink(place)) : "", ...lines.map(diffLine)));
  const rest = made.splice(MOST_OPEN_HUNKS);
  if (!rest.length) return made;
  const more = element("details", "", element("summary", "", `${rest.length} more place${rest.length > 1 ? "s" : ""}`));
  rest.forEach(hunk => more.append(hunk));
  return [...made, more];
}
