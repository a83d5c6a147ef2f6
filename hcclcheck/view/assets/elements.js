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
  Array.from(box.children).forEach(it => it.setAttribute("aria-current", it === child));
  if (isNew) child?.scrollIntoView({ block: "nearest" });
}
