// The lines of C++ or Python around the selected task, or around the open diagnostic.

class SourcePane {
  constructor(state, events) {
    this.state = state;
    this.events = events;
  }

  open(data, tasks) {
    this.tasks = tasks;
    this.files = new Map(data.sources.map(({ file, lines, note }) => [file, { lines: new Map(lines), note }]));
    // The lines that issue tasks, or call what does.
    this.issuing = new Set(data.tasks.stacks.flat().map(longPlace));
    this.shown = null;
    byId("source").hidden = !this.files.size;
    byId("source").classList.toggle("empty", !data.sources.some(file => file.lines.length));
  }

  textAt({ file, line }) { return this.files.get(file)?.lines.get(line); }

  // The stack of the selected task, or else that which the text report starts with.
  stack() {
    const { diagnostic, selected } = this.state, cited = diagnostic?.witness ?? [];
    if (selected !== null) return cited.find(({ task }) => task === selected)?.stack ?? this.tasks.stack(selected);
    return cited[0]?.stack ?? diagnostic?.stack ?? [];
  }

  update() {
    const { diagnostic, selected, sourceLine } = this.state, wanted = [diagnostic, selected, sourceLine];
    if (!this.files.size || wanted.every((part, at) => part === this.shown?.[at])) return;
    this.shown = wanted;
    const stack = this.stack(), place = sourceLine ?? focusOf(stack) ?? diagnostic?.suspects[0];
    const file = place?.file ?? this.usualFile(), { lines, note } = this.files.get(file) ?? { lines: new Map() };
    byId("stack").replaceChildren(...(stack.length ? this.frameLinks(stack, place) : [file]));
    byId("source-note").textContent = note ? `${file}: ${note}` : "";
    byId("code").replaceChildren(...Array.from(lines.keys(), line => this.row({ file, line }, place, lines)));
    const current = byId("code").querySelector("[aria-current=true]");
    byId("code").scrollTop = current ? current.offsetTop - (byId("code").clientHeight - current.offsetHeight) / 2 : 0;
  }

  // The file with the most lines to show.
  usualFile() {
    return Array.from(this.files).reduce((one, other) => other[1].lines.size > one[1].lines.size ? other : one)[0];
  }

  frameLinks(stack, place) {
    return stack.flatMap((frame, depth) => {
      const link = button("link", () => this.events.showSourceLine(frame), frameText(frame));
      link.title = longPlace(frame);
      link.setAttribute("aria-current", longPlace(frame) === longPlace(place));
      return [depth ? " < " : "at ", link];
    });
  }

  row(place, current, lines) {
    const { witness = [], suspects = [], stack = [] } = this.state.diagnostic ?? {};
    const isHere = other => other?.file === place.file && other.line === place.line;
    const numbers = witness.flatMap((cited, at) => isHere(focusOf(cited.stack)) ? [at + 1] : []);
    const row = element("div", "",
      element("span", "cited", ...numbers.slice(0, 2).map(number => element("b", "", number))),
      element("span", "number", place.line), element("code", "", lines.get(place.line)));
    row.setAttribute("aria-current", isHere(current));
    row.classList.toggle("after-gap", place.line > 1 && !lines.has(place.line - 1));
    row.classList.toggle("at-fault", numbers.length > 0 || isHere(focusOf(stack)));
    row.classList.toggle("suspect", suspects.some(isHere));
    if (this.issuing.has(longPlace(place))) {
      row.classList.add("issuing");
      row.addEventListener("click", () => this.events.findTasksOf(place));
    }
    return row;
  }
}
