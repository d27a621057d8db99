// The heading, and a card for each column: where it ran, its totals, and what has changed.

function heading() {
  const clauses = report.headline.map(([tone, text], index) => [
    index > 0 && faint("; "),
    html("span", { class: tone }, text),
  ]);
  return html("h1", {}, "hit report: ", clauses);
}

function totalsCard(column) {
  const run = shownRun(column);
  const counts = Object.entries(run.counts);
  if (run.not_run.length) counts.push([NOT_RUN, run.not_run.length]);
  const times = [
    `build ${durationText(run.build_seconds)}`,
    run.build_only ? `${run.built} built, none run` : `tests ${durationText(run.test_seconds)}`,
    dateText(run.started),
  ];
  return html(
    "section",
    { class: "totals" },
    html(
      "h2",
      {},
      column.runs.length > 1 ? runChoice(column) : run.title,
      " ",
      faint([run.device, run.shard && `shard ${run.shard}`].filter(Boolean).join(", ")),
    ),
    html(
      "div",
      { class: "bar" },
      counts.map(([status, n]) => html("span", { class: toneOf(status), style: `flex: ${n}` })),
    ),
    html(
      "p",
      { class: "counts" },
      counts.map(([status, n]) =>
        html("span", { class: toneOf(status) }, `${countText(n)} ${status}`),
      ),
      faint(times.filter(Boolean).join(" · ")),
    ),
    run.stopped_because && html("p", { class: "bad" }, `Stopped: ${run.stopped_because}`),
    run.suppressed.length
      ? foldedList(run.use_of_suppressions, "odd", run.suppressed)
      : run.use_of_suppressions && html("p", { class: "faint" }, run.use_of_suppressions),
    foldedList("Toolchain and notes", "faint", [run.toolchain, ...run.notes].filter(Boolean)),
    html("div", { class: "past" }, baselineChanges(run), trends(column)),
  );
}

function trends(column) {
  const title = html("h3", {}, `Over ${column.history.length} runs `, faint("failures in each"));
  return (
    column.history.length > 0 &&
    html("div", { class: "trends" }, title, runHistory(column), column.trends.map(listing))
  );
}

function runChoice(column) {
  const choose = (event) => showRun(report.runs[event.target.value]);
  const option = (run) =>
    html("option", { value: run.index }, `${run.title}${run.has_failed ? " ✕" : ""}`);
  const attributes = { id: `run-${column.runs[0].index}`, "aria-label": "Run", change: choose };
  const choice = html("select", attributes, column.runs.map(option).reverse());
  choice.value = shownRun(column).index;
  return choice;
}

function baselineChanges({ baseline }) {
  if (!baseline) {
    const lack = html("p", { class: "changes odd" }, "No baseline, so all of its failures count");
    return report.runs.some((run) => run.baseline) && lack;
  }
  const { title, changes, steady_figures } = baseline;
  return html(
    "div",
    { class: "changes" },
    html(
      "h3",
      {},
      changes.length ? "Since the baseline " : "No change since the baseline ",
      faint(title),
    ),
    changes.map(listing),
    steady_figures > 0 && faint(`${countText(steady_figures, "figure")} within noise`),
  );
}

function listing({ title, tone, entries }) {
  const summary = `${title[0].toUpperCase()}${title.slice(1)}: ${countText(entries.length)}`;
  return foldedList(summary, tone, entries, ([test, text]) => [testLink(test), text && ` ${text}`]);
}

function testLink(name) {
  return testsByName.has(name) ? link(name, () => showTest(name)) : name;
}
