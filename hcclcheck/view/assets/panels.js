// The lists beside the pictures. Users' text only ever becomes a text node.

const MOST_WITNESS_ROWS = 30;
const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function markCurrent(box, current) {
  Array.from(box.children).forEach((child, at) => child.setAttribute("aria-current", at === current));
  box.children[current]?.scrollIntoView({ block: "nearest" });
}

function listCases(cases, open) {
  const label = { passed: "passed", failed: "failed", inconclusive: "not sure" };
  cases.forEach((data, at) => {
    const button = element("button", "", element("span", `status ${data.status}`, label[data.status]), element("span", "", data.name));
    button.title = data.file;
    button.addEventListener("click", () => open(at));
    byId("cases").append(button);
  });
  const counts = Object.keys(label).map(status => [cases.filter(data => data.status === status).length, status]);
  byId("totals").textContent = counts.filter(([count]) => count).map(pair => pair.join(" ")).join(", ");
  byId("case-filter").hidden = cases.length < 2;
  byId("case-filter").addEventListener("input", event => {
    const wanted = event.target.value.toLowerCase();
    cases.forEach((data, at) => {
      byId("cases").children[at].hidden = !`${data.status} ${data.name}`.toLowerCase().includes(wanted);
    });
  });
}

function listDiagnostics(data, errors, timeline, events) {
  const cards = data.diagnostics.map((found, at) => {
    const title = element("button", "title", element("span", found.severity, `${found.severity}[${found.code}]`), ` ${found.message}`);
    const card = element("div", "card", title);
    card.addEventListener("click", () => events.showDiagnostic(at));
    found.witness.slice(0, MOST_WITNESS_ROWS).forEach(([task, remark], turn) => {
      const line = data.tasks.line[task] ? `line ${data.tasks.line[task]}, ` : "";
      const said = `${timeline.action(task)}${remark ? ` (${remark})` : ""}`;
      const row = element("button", "task", element("b", "", `${turn + 1} `), line, timeline.place(task), element("br", ""), said);
      row.addEventListener("click", event => {
        event.stopPropagation();
        events.showDiagnostic(at, task);
      });
      card.append(row);
    });
    if (found.witness.length > MOST_WITNESS_ROWS) card.append(element("p", "", `… ${found.witness.length - MOST_WITNESS_ROWS} more tasks`));
    card.append(...found.lines.map(([label, text]) => element("p", label, element("b", "", `${label}: `), text)));
    return card;
  });
  const clean = data.status === "passed" ? "No fault, in any schedule." : "No diagnostic.";
  byId("diagnostics").replaceChildren(
    ...(cards.length ? cards : [element("p", data.status, clean)]),
    ...errors.map(error => element("p", "error", `Not read: ${error}`)));
}

function fillLegend(id, entries) {
  byId(id).replaceChildren(...entries.map(([name, color]) => {
    const swatch = element("i", "");
    swatch.style.background = color;
    return element("span", "", swatch, name);
  }));
}
