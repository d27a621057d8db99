// What the sanitizers found. One bug often fails many tests, so each is shown once.

function findingsSection(runs) {
  const results = gathered(runs, (run) => run.tests);
  const sightings = gathered(results, (result) =>
    result.findings?.map((finding) => ({ finding, result })),
  );
  const keyOf = ({ finding: f }) => JSON.stringify([f.check, f.file, f.line, f.summary || f.text]);
  const bugs = [...groupBy(sightings, keyOf).values()].sort((a, b) => b.length - a.length);
  const make = (group) => bugEntry(group, bugs.length === 1);
  const note = `${countText(bugs.length)} distinct`;
  return (
    bugs.length > 0 && section("findings", "Findings", note, inBatches(html("div"), bugs, make, 20))
  );
}

function bugEntry(sightings, isOpen) {
  const [{ finding }] = sightings;
  const tests = [...groupBy(sightings, ({ result }) => result.name)];
  const runsOf = (group) => [...new Set(group.map(({ result }) => result.run.title))].join(", ");
  const item = ([name, group]) =>
    html("li", {}, testLink(name), report.runs.length > 1 && faint(` ${runsOf(group)}`));
  const summary = html(
    "summary",
    {},
    findingTitle(finding),
    ` ${finding.summary} `,
    faint(`in ${countText(tests.length, "test")}`),
  );
  const content = () => [outputView(finding.text, []), inBatches(html("ul"), tests, item, 200)];
  return html("div", { class: "finding" }, folded(summary, content, isOpen));
}

function findingDetail(finding, patterns) {
  return html(
    "div",
    { class: "finding" },
    html("h4", {}, findingTitle(finding)),
    outputView(finding.text || finding.summary, finding.text ? patterns : []),
  );
}

function findingTitle(finding) {
  return [
    html("strong", { class: "bad" }, checkOf(finding)),
    finding.file && [" ", html("code", {}, `${finding.file}:${finding.line}`)],
  ];
}
