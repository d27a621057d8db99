// What an open row shows: each run's findings, output and rerun command, and the history.

const MILLISECONDS_COPIED = 1500;

function testDetails(test, columns, search) {
  const isFound = (result) =>
    searchedTexts(result).some((text) => search.patternsFor(text, test.name).length);
  const shown = shownResults(test, columns).sort(
    (a, b) => isFound(b) - isFound(a) || gravity(a) - gravity(b),
  );
  const others = hiddenResults(test, columns).filter((r) => gravity(r) <= 1 || isFound(r));
  // If the runs shown don't explain the row, the latest one that does is open.
  const isTelling = others.some(isFound) ? isFound : fails;
  const telling = !shown.some(isTelling) && others.find(isTelling);
  return [
    columns.filter((column) => column.history.length).map((column) => testHistory(test, column)),
    shown.map((result) =>
      html(
        "div",
        { class: "detail" },
        html("h3", {}, verdictLine(result)),
        resultBody(result, search),
      ),
    ),
    others.map((result) => {
      const summary = html("summary", {}, verdictLine(result));
      const body = folded(summary, () => resultBody(result, search), result === telling);
      return html("div", { class: "detail" }, body);
    }),
  ];
}

// The lower it is, the more a result has to say.
function gravity({ status }) {
  return status === "excluded" ? TONES.length : TONES.indexOf(toneOf(status));
}

function verdictLine({ run, status, reason }) {
  return [
    `${run.title} `,
    html("span", { class: toneOf(status) }, status, reason && `: ${reason}`),
  ];
}

function resultBody(result, search) {
  const { name, output, devices } = result;
  const facts = [
    result.place,
    result.runner,
    devices && `device${devices.length > 1 ? "s" : ""} ${devices.join(", ")}`,
    result.attempts > 1 && `${result.attempts} attempts`,
  ];
  const hasFailed = fails(result) || result.status === "flaky" || result.status === "xfail";
  const failure = output && hasFailed && result.status !== "xpass" ? failureIn(result) : null;
  const findings = (result.findings ?? []).map((finding) =>
    findingDetail(finding, search.patternsFor(finding.text, name)),
  );
  const changes = (result.run.changesOf.get(name) ?? []).map(({ title, tone, text }) => [
    html("span", { class: tone }, title),
    text && `: ${text}`,
  ]);
  return [
    html("p", { class: "faint" }, facts.filter(Boolean).join(" · ")),
    foldedList("Since the baseline", "odd", changes),
    findings,
    foldedList("Suppressed findings", "odd", result.suppressed ?? []),
    output && outputView(output, search.patternsFor(output, name), failure),
    result.rerun && rerunLine(result.rerun),
  ];
}

function rerunLine(command) {
  const code = html("code", {}, command);
  let timer;
  const copy = () => {
    // navigator.clipboard is absent on plain http, where CI servers often are.
    getSelection().selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = "Copy"), MILLISECONDS_COPIED);
  };
  const button = html("button", { click: copy }, "Copy");
  return html("p", { class: "rerun" }, button, code);
}
