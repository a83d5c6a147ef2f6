// What the colours and the outlines mean.

const MOST_LEGEND_RANKS = 16;

const filled = (name, background) => ({ name, style: { background } });
const outlined = (name, color, line = "solid") => ({ name, style: { border: `2px ${line} ${color}` } });

function fillLegend(id, entries) {
  byId(id).replaceChildren(...entries.map(({ name, style }) => {
    const swatch = element("i", "");
    Object.assign(swatch.style, style);
    return element("span", "", swatch, name);
  }));
}

function showLegends({ ranks, words, calls }) {
  fillLegend("kinds", [
    ...Object.values(KINDS).map(({ name, color }) => filled(name, color)),
    outlined("not run", KINDS.t.color),
    { name: "faded: not involved", style: { background: KINDS.t.color, opacity: FADED } },
    outlined("witness", ALARM), outlined("same fault", ALARM, "dotted"), outlined("selected", ACCENT),
    outlined("found", FOUND), filled("critical path", CRITICAL),
    ...(calls > 1 ? [{ name: "next call", style: { background: INK, width: "2px" } }] : []),
  ]);
  // An odd stride gives both odd and even ranks, whose shades differ.
  const stride = Math.ceil(ranks / MOST_LEGEND_RANKS) | 1;
  const shown = Array.from({ length: Math.ceil(ranks / stride) }, (_, at) => at * stride);
  fillLegend("sources", [
    ...shown.map(rank => filled(rank ? rank : `${words.rank} 0`, rankColor(rank, ranks))),
    filled("reduced", `linear-gradient(${rankColor(0, 2)} 50%, ${rankColor(1, 2)} 50%)`), filled("undefined", BLANK),
    filled("wrong", ALARM), outlined("at fault", ALARM),
    outlined("read", ACCENT, "dotted"), outlined("written", ACCENT),
  ]);
}
