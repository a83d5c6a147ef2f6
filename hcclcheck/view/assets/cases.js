// The list of cases, its filter, and the heading of the open case.

const VERDICTS = {
  passed: "passed", "as-expected": "fails as expected", failed: "failed", inconclusive: "inconclusive",
};

function verdictOf(data) { return data.status === "passed" && data.expect.length ? "as-expected" : data.status; }

// For each case, what tells it from others of its name: its file, then its line, then its number in the list.
function caseHints(cases) {
  const hints = cases.map(() => "");
  const withLine = data => data.file || !data.line ? longPlace(data) : `line ${data.line}`;
  const ways = [data => data.file, withLine, (_, at) => `case ${at + 1}`];
  for (const way of ways) {
    const counts = new Map(), keys = cases.map((data, at) => `${data.name}\n${hints[at]}`);
    keys.forEach(key => counts.set(key, (counts.get(key) ?? 0) + 1));
    keys.forEach((key, at) => { if (counts.get(key) > 1) hints[at] = way(cases[at], at); });
  }
  return hints;
}

function listCases({ cases, errors }, open) {
  const hints = caseHints(cases);
  cases.forEach((data, at) => {
    const status = element("span", `status ${verdictOf(data)}`, VERDICTS[verdictOf(data)]);
    const name = element("span", "", data.name, hints[at] && element("small", "", hints[at]));
    const row = button("", () => open(at), status, name);
    row.title = data.file;
    byId("cases").append(row);
  });
  const counts = Object.entries(VERDICTS).map(([verdict, words]) => {
    const count = cases.filter(data => verdictOf(data) === verdict).length;
    return count && `${count} ${count > 1 ? words.replace("fails", "fail") : words}`;
  });
  byId("totals").append(counts.filter(Boolean).join(", "));
  if (errors.length) byId("totals").append(", ", element("span", "not-read", `${errors.length} not read`));
  byId("case-filter").hidden = cases.length < 2;
}

// Whether a word of the text starts with `wanted`. So `race` is not in `traces`, and `reduce` is in `AllReduce`.
function startsAWord(wanted, text) {
  const isInWord = at => /^(?:[A-Za-z][a-z]|[A-Z]{2}(?![a-z]))/.test(text.slice(at - 1, at + 2));
  const starts = text.matchAll(new RegExp(`(?=${escaped(wanted)})`, "gi"));
  return Array.from(starts).some(({ index }) => index === 0 || !isInWord(index));
}

// A case stays if it has every word of the query.
function filterCases(cases, query) {
  const wanted = query.split(/\s+/).filter(Boolean), rows = Array.from(byId("cases").children);
  cases.forEach((data, at) => {
    const codes = data.diagnostics.map(diagnostic => `${diagnostic.severity}[${diagnostic.code}]`);
    const text = [VERDICTS[verdictOf(data)], data.name, data.file, ...codes].join(" ");
    rows[at].hidden = !wanted.every(word => startsAWord(word, text));
  });
  byId("no-case").hidden = rows.some(row => !row.hidden);
}

function showHeading(data, tasks) {
  const { timing, ignored } = data;
  document.title = `${data.name} - hcclcheck`;
  byId("name").replaceChildren(data.name, " ", element("span", verdictOf(data), VERDICTS[verdictOf(data)]));
  if (ignored.length) byId("name").append(element("span", "warning", `, ignoring ${ignored.join(", ")}`));
  const time = timing && `about ${timeText(timing.total)} (${timing.origin})`;
  const facts = [data.about, `${tasks.count.toLocaleString("en")} tasks`, data.file, data.outcome, time];
  byId("about").textContent = facts.filter(Boolean).join(" · ");
}

// A race can leave every buffer right in the one schedule that the page shows.
function showScheduleNote(data) {
  const isRacy = data.ignored.includes("race") || data.diagnostics.some(({ code }) => code === "race");
  const warning = " With a race, another schedule can give wrong bytes, even if these look right.";
  byId("schedule").textContent = `This is one schedule of many.${isRacy ? warning : ""}`;
  byId("schedule").className = isRacy ? "warning" : "";
}
