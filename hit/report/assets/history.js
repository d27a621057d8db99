// A test over many runs: a bar for each, as tall as its time and coloured by its verdict.

const RUNS_IN_A_ROW = 30;

function historyStrip(test, column) {
  const runs = column.history.slice(-RUNS_IN_A_ROW);
  return historyChart("strip", runs, testBars(test, runs));
}

function testHistory(test, column) {
  const bars = testBars(test, column.history).map((bar, index) => ({
    ...bar,
    ...runControl(column, column.history[index], bar.text),
  }));
  const trends = (column.trendsOf.get(test.name) ?? []).map(({ title, text }) =>
    html("span", { class: "odd" }, ` · ${title}: ${text}`),
  );
  return html(
    "div",
    { class: "detail" },
    html("h3", {}, `${countText(bars.length, "run")} up to ${columnTitle(column)}`, trends),
    historyChart("history", column.history, bars),
  );
}

// The same for whole runs, with a bar as tall as the number of failures.
function runHistory(column) {
  const failures = column.history.map((run) => run.tests.filter(fails).length);
  const most = Math.max(1, extent(failures)[1]);
  const bars = column.history.map((run, index) => ({
    tone: run.has_failed ? "bad" : "good",
    height: failures[index] / most,
    ...runControl(column, run, run.totals),
  }));
  return historyChart("history", column.history, bars);
}

function testBars(test, runs) {
  const results = runs.map((run) => test.results[run.index]);
  // A timeout would flatten the passes beside it.
  const passes = results.filter((result) => result && !fails(result));
  const longest = extent([1e-9, ...passes.map((result) => result.seconds ?? 0)])[1];
  return results.map((result) => ({
    tone: result ? toneOf(result.status) : "absent",
    height: result && fails(result) ? 1 : (result?.seconds ?? 0) / longest,
    text: result ? `${result.status}, ${secondsText(result.seconds ?? 0)}` : "absent",
  }));
}

function runControl(column, run, text) {
  const label = [`${run.title} ${dateText(run.started)}`.trim(), text].join("\n");
  const isChoice = column.runs.length > 1 && column.runs.includes(run);
  return {
    isShown: isChoice && run === shownRun(column),
    attributes: { ...withTip(label), ...(isChoice && { click: () => showRun(run) }) },
  };
}

function historyChart(kind, runs, bars) {
  const label = bars.map((bar) => bar.text ?? bar.tone).join("; ");
  return html(
    "span",
    { class: `bars ${kind}`, role: "img", "aria-label": label, style: `--bars: ${runs.length}` },
    bars.map(({ tone, height, isShown, attributes }) =>
      html("i", {
        class: `${tone}${isShown ? " shown" : ""}`,
        style: `--height: ${height}`,
        ...attributes,
      }),
    ),
  );
}
