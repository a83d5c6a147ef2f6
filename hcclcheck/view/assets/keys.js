// Binds the keys, the buttons and the boxes to their actions, and starts the page.

// Zoom and pan go to the strips while they have the focus.
const activePane = () => document.activeElement === strips.box ? strips : timeline;

function zoom(factor) {
  const pane = activePane(), share = pane === timeline && timeline.starts[state.selected] / timeline.total;
  pane.zoom(factor, share > pane.from && share < pane.to ? share : undefined);
}

const KEYS = {
  arrowright: () => stepTo(state.moves + 1), arrowleft: stepBack,
  home: () => stepTo(0), end: () => stepTo(Infinity),
  "+": () => zoom(1.6), "=": () => zoom(1.6), "-": () => zoom(1 / 1.6), 0: fit,
  a: () => activePane().pan(-120), d: () => activePane().pan(120),
  w: () => activePane().box.scrollBy(0, -80), s: () => activePane().box.scrollBy(0, 80),
  n: () => nextDiagnostic(1), p: () => nextDiagnostic(-1), j: () => nextCase(1), k: () => nextCase(-1),
  t: toggleAxis, c: togglePath, "[": () => stepAlongPath(-1), "]": () => stepAlongPath(1),
  g: goToPartner, "/": () => byId("search").focus(), escape: clearMarks,
};
const BUTTONS = {
  first: "home", back: "arrowleft", forward: "arrowright", last: "end", "zoom-in": "+", "zoom-out": "-", fit: "0",
  time: "t", path: "c", "path-back": "[", "path-forward": "]",
};

function onKeyInBox({ key, shiftKey, target }) {
  if (key === "Enter" && target.id === "search") nextMatch(shiftKey ? -1 : 1);
  if (key !== "Escape") return;
  if (target.type === "search") {
    target.value = "";
    target.dispatchEvent(new Event("input"));
  }
  target.blur();
}

document.addEventListener("keydown", event => {
  // While an input method is open, Enter and Esc belong to it.
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input[type=search], select")) return onKeyInBox(event);
  const action = KEYS[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});
for (const [id, key] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => KEYS[key]());
byId("search").addEventListener("input", event => search(event.target.value));
byId("case-filter").addEventListener("input", event => filterCases(report.cases, event.target.value));
byId("cursor").addEventListener("input", event => stepTo(Number(event.target.value)));
byId("buffer").addEventListener("change", event => strips.choose(event.target.value));
window.addEventListener("hashchange", openLink);

listCases(report, openAtFault);
openLink();
