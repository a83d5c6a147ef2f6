// Binds the keys, the buttons and the boxes to their actions, and starts the page.

// Zoom and pan go to the strips while they have the focus.
const activePane = () => document.activeElement === strips.box ? strips : timeline;

function zoom(factor) {
  const pane = activePane(), share = pane === timeline && timeline.starts[state.selected] / timeline.total;
  pane.zoom(factor, share > pane.from && share < pane.to ? share : undefined);
}

function startSearch() {
  byId("search").focus();
  byId("search").select();
}

const KEYS = {
  arrowright: () => stepTo(state.moves + 1), arrowleft: stepBack,
  home: () => stepTo(0), end: () => stepTo(Infinity),
  "+": () => zoom(1.6), "=": () => zoom(1.6), "-": () => zoom(1 / 1.6), 0: fit,
  a: () => activePane().pan(-120), d: () => activePane().pan(120),
  w: () => activePane().box.scrollBy(0, -80), s: () => activePane().box.scrollBy(0, 80),
  n: () => nextDiagnostic(1), p: () => nextDiagnostic(-1), j: () => nextCase(1), k: () => nextCase(-1),
  t: toggleAxis, c: togglePath, "[": () => stepAlongPath(-1), "]": () => stepAlongPath(1),
  g: goToPartner, "/": startSearch, escape: clearMarks,
};
const BUTTONS = {
  first: "home", back: "arrowleft", forward: "arrowright", last: "end", "zoom-in": "+", "zoom-out": "-", fit: "0",
  time: "t", path: "c", "path-back": "[", "path-forward": "]",
};

// Enter ends the typing, so that the keys above work again.
function onKeyInBox({ key, shiftKey, target }) {
  if (key === "Enter" && target.id === "search" && state.matches.length) {
    nextMatch(shiftKey ? -1 : 1);
    timeline.box.focus({ preventScroll: true });
  }
  const firstCase = byId("cases").querySelector("button:not([hidden])");
  if (key === "Enter" && target.id === "case-filter" && firstCase) {
    firstCase.click();
    timeline.box.focus({ preventScroll: true });
  }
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
  // The list of buffers keeps the keys that move in it.
  const isInList = event.target.matches("select") && event.key.length > 1;
  if (isInList || event.target.matches("input[type=search]")) return onKeyInBox(event);
  if (event.key === "Enter" && !event.target.matches("button, summary")) return nextMatch(event.shiftKey ? -1 : 1);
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

ignoreClicksThatSelect();
listCases(report, openAtFault);
openLink();
