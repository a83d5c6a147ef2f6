// The list of cases, its filter, and the heading of the open case.

const VERDICTS = {
  passed: "passed", "as-expected": "fails as expected", failed: "failed", inconclusive: "inconclusive",
};

function verdictOf(data) { return data.status === "passed" && data.expect.length ? "as-expected" : data.status; }

function listCases({ cases, errors }, open) {
  cases.forEach((data, at) => {
    const status = element("span", `status ${verdictOf(data)}`, VERDICTS[verdictOf(data)]);
    const row = button("", () => open(at), status, element("span", "", data.name));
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

// A case stays if it has every word of the query.
function filterCases(cases, query) {
  const wanted = query.toLowerCase().split(/\s+/), rows = Array.from(byId("cases").children);
  cases.forEach((data, at) => {
    const codes = data.diagnostics.map(found => `${found.severity}[${found.code}]`);
    const words = [VERDICTS[verdictOf(data)], data.name, data.file, ...codes].join(" ").toLowerCase();
    rows[at].hidden = !wanted.every(word => words.includes(word));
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
  const isRacy = data.ignored.includes("race") || data.diagnostics.some(found => found.code === "race");
  const warning = " With a race, another schedule can give wrong bytes, even if these look right.";
  byId("schedule").textContent = `This is one schedule of many.${isRacy ? warning : ""}`;
  byId("schedule").className = isRacy ? "warning" : "";
}
