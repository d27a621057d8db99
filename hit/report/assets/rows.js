// A test's row: its name, why it matters, and a verdict for each column.

function headRow(columns) {
  const titles = columns.map(({ run, history }) => [
    history.length > 0 && html("span", { class: "strip" }, "History"),
    html("span", { class: "verdict" }, run.title),
  ]);
  return html(
    "div",
    { class: "row head" },
    html("span", { class: "subject" }, "Name"),
    html("span", { class: "verdicts" }, titles),
  );
}

function rowSummary(test, { columns, scope }, search) {
  const marks = [
    ...changesOf(test, scope).filter((change) => change.tone === "bad"),
    ...trendsOf(test, scope),
  ];
  const badges = [...groupBy(marks, (mark) => mark.title).values()].map(([{ title, tone, text }]) =>
    html("span", { class: `badge ${tone}`, title: text }, title),
  );
  const verdicts = columns.map((column) => [
    column.history.length > 0 && historyStrip(test, column),
    verdictCell(test.results[column.run.index], column.run),
  ]);
  return html(
    "summary",
    { class: "row", tabindex: -1 },
    html(
      "span",
      { class: "subject" },
      html("span", { class: "name" }, test.name),
      badges,
      html("span", { class: "reason faint" }, reasonOf(test, scope)),
      matchLine(test, scope, search),
    ),
    html("span", { class: "verdicts" }, verdicts),
  );
}

function verdictCell(result, run) {
  // A test that an unfinished run doesn't name may still be one of its own.
  const absence = run.stopped_because ? "no verdict" : "-";
  return html(
    "span",
    { class: "verdict", "data-run": run.title },
    html("span", { class: result ? toneOf(result.status) : "faint" }, result?.status ?? absence),
    result?.seconds > 0 && faint(secondsText(result.seconds)),
  );
}

// That of the gravest result, so a failure never borrows the reason of a skip.
function reasonOf(test, scope) {
  const results = [...shownResults(test, scope), ...hiddenResults(test, scope).filter(fails)];
  const candidates = results.filter((result) => result.reason || gravity(result) <= 1);
  const gravest = leastBy(candidates, (result) => gravity(result) + (result.reason ? 0 : 0.5));
  if (!gravest?.reason) return "";
  return report.runs.length > 1 ? `${gravest.run.title}: ${gravest.reason}` : gravest.reason;
}

function matchLine(test, scope, search) {
  if (search.terms.every((term) => term.test(test.name))) return null;
  const results = [...shownResults(test, scope), ...hiddenResults(test, scope)];
  const texts = results.flatMap(searchedTexts);
  const text = texts.find((each) => search.patternsFor(each, test.name).length);
  if (text && reasonOf(test, scope).endsWith(text)) return null;
  return (
    text && html("code", { class: "found" }, excerpt(text, search.patternsFor(text, test.name)))
  );
}
