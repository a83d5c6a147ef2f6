// Making elements. Users' text only ever becomes a text node.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", event => {
    event.stopPropagation();
    onClick();
  });
  return made;
}

function markCurrent(box, current) {
  const child = box.children[current], isNew = child?.getAttribute("aria-current") !== "true";
  Array.from(box.children).forEach(other => other.setAttribute("aria-current", other === child));
  if (isNew) child?.scrollIntoView({ block: "nearest" });
}

// A browser reports a click at the end of a drag that selects text, and on a double click that selects a word.
function ignoreClicksThatSelect() {
  let pressed = { x: 0, y: 0 };
  document.addEventListener("pointerdown", event => { pressed = { x: event.clientX, y: event.clientY }; }, true);
  document.addEventListener("click", event => {
    const hasMoved = Math.abs(event.clientX - pressed.x) + Math.abs(event.clientY - pressed.y) >= 4;
    // A click that a key makes has a `detail` of 0.
    const maySelect = event.detail > 1 || (event.detail === 1 && hasMoved);
    if (maySelect && !getSelection().isCollapsed && !event.target.closest(".bar")) event.stopPropagation();
  }, true);
}
