// Unpacks what page_data.py wrote, and indexes it by the tests' names.

const NOT_RUN = "not run";
const TONES = ["bad", "odd", "good", "idle"];

const report = await unpacked(document.getElementById("data").textContent);
const allRuns = [...report.runs, ...report.baselines];
for (const [index, run] of allRuns.entries()) run.index = index;
for (const run of report.runs) run.changesOf = entriesByTest(run.baseline?.changes ?? []);
for (const column of report.columns) {
  column.runs = column.runs.map((index) => allRuns[index]);
  column.history = column.history.map((index) => allRuns[index]);
  column.trendsOf = entriesByTest(column.trends);
}

// Each has a name, and `results` by the index of the run.
const testsByName = indexedTests();
const allTests = [...testsByName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));

async function unpacked(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

function entriesByTest(listings) {
  const entries = listings.flatMap(({ title, tone, entries }) =>
    entries.map(([test, text]) => ({ test, title, tone, text })),
  );
  return groupBy(entries, (entry) => entry.test);
}

function indexedTests() {
  const tests = new Map();
  for (const run of allRuns) {
    const reason = run.stopped_because;
    const unfinished = run.not_run.map((name) => ({ name, status: NOT_RUN, reason }));
    for (const result of [...unfinished, ...run.tests]) {
      const { name } = result;
      if (!tests.has(name) && isGiven(run)) tests.set(name, { name, results: [] });
      if (tests.has(name)) tests.get(name).results[run.index] = result;
      result.run = run;
    }
  }
  return tests;
}

// The others are baselines, of which the page has only the verdicts and times.
function isGiven(run) {
  return run.index < report.runs.length;
}

function resultsIn(test, runs) {
  return runs.map((run) => test.results[run.index]).filter(Boolean);
}

function fails(result) {
  return report.failing.includes(result.status);
}

function toneOf(status) {
  if (report.failing.includes(status)) return "bad";
  if (status === "passed") return "good";
  return status === "skipped" || status === "excluded" ? "idle" : "odd";
}
