// The buttons that narrow the list. Those of one kind add up, and kinds narrow each other.

// `valuesOf` takes a test and the columns in scope, each with the run that it shows.
const FILTER_KINDS = [
  {
    key: "verdict",
    title: "Verdict",
    order: report.statuses,
    toneOf,
    isPossible: true,
    valuesOf: (test, scope) => shownResults(test, scope).map((result) => result.status),
  },
  {
    key: "since",
    title: "Since the baseline",
    toneOf: (title) =>
      gathered(report.runs, (run) => run.baseline?.changes).find((c) => c.title === title)?.tone ??
      "idle",
    isPossible: report.runs.some((run) => run.baseline),
    valuesOf: (test, scope) => changesOf(test, scope).map((change) => change.title),
  },
  {
    key: "finding",
    title: "Findings",
    toneOf: () => "bad",
    isPossible: report.runs.some((run) => run.tests.some((result) => result.findings)),
    valuesOf: (test, scope) => gathered(shownResults(test, scope), (r) => r.findings).map(checkOf),
  },
  {
    key: "history",
    title: "History",
    toneOf: () => "odd",
    isPossible: report.columns.some((column) => column.history.length),
    valuesOf: (test, scope) => [
      ...trendsOf(test, scope).map((trend) => trend.title),
      ...(hiddenResults(test, scope).some(fails) ? ["failed in another run"] : []),
    ],
  },
  {
    key: "runs",
    title: "Between runs",
    toneOf: () => "odd",
    isPossible: report.columns.length > 1,
    valuesOf: (test, scope, all) =>
      differs(test, scope.length > 1 ? scope : all) ? ["differs"] : [],
  },
  {
    key: "output",
    title: "Output",
    toneOf: () => "odd",
    isPossible: report.runs.some((run) => run.tests.some((result) => result.is_cut)),
    valuesOf: (test, scope) => (isCut(test, scope) ? ["cut"] : []),
  },
];
const FILTER_KEYS = ["on", ...FILTER_KINDS.map((kind) => kind.key)];

class Filters {
  #columns = report.columns.map((column) => ({ ...column, run: shownRun(column) }));
  #kinds = FILTER_KINDS.map((kind) => ({ ...kind, chips: this.#chipsOf(kind) })).filter(
    (kind) => kind.chips.length,
  );
  #runChips = this.#columns.length > 1 ? this.#columns.map(runChip) : [];
  element = html(
    "div",
    { class: "filters" },
    chipGroup("Only on", this.#runChips),
    this.#kinds.map((kind) => chipGroup(kind.title, kind.chips)),
  );

  get columns() {
    return this.#columns;
  }

  get hasEveryChosenChip() {
    const chipsOf = (key) => this.#kinds.find((kind) => kind.key === key)?.chips ?? [];
    return FILTER_KINDS.every(({ key }) =>
      address.all(key).every((value) => chipsOf(key).some((each) => each.value === value)),
    );
  }

  // The columns that the search and the other filters look at.
  get scope() {
    const chosen = this.#columns.filter((each) => address.all("on").includes(columnTitle(each)));
    return chosen.length ? chosen : this.#columns;
  }

  // Also shows on each button how many tests it stands for, given the other kinds' choices.
  apply(tests) {
    const scope = this.scope;
    const kinds = this.#kinds.map((kind) => {
      const chosen = kind.chips
        .map((each) => each.value)
        .filter((value) => address.all(kind.key).includes(value));
      const values = tests.map((test) => kind.valuesOf(test, scope, this.#columns));
      const admits = (index) => !chosen.length || values[index].some((v) => chosen.includes(v));
      return { ...kind, chosen, values, admits };
    });
    for (const kind of kinds) {
      const others = kinds.filter((other) => other !== kind && other.chosen.length);
      const left = kind.values.filter((_, index) => others.every((other) => other.admits(index)));
      for (const { value, button } of kind.chips) {
        button.ariaPressed = kind.chosen.includes(value);
        button.dataset.count = countText(left.filter((values) => values.includes(value)).length);
      }
    }
    for (const { value, button } of this.#runChips) {
      button.ariaPressed = address.all("on").includes(value);
    }
    return tests.filter((_, index) => kinds.every((kind) => kind.admits(index)));
  }

  // A chosen value keeps its button where no test has it, or the list would seem to match it.
  #chipsOf(kind) {
    const valuesOf = (test) => kind.valuesOf(test, this.#columns, this.#columns);
    const found = new Set(kind.isPossible ? gathered(allTests, valuesOf) : []);
    for (const value of address.all(kind.key)) found.add(value);
    const known = kind.order?.filter((value) => found.has(value)) ?? [];
    return [...new Set([...known, ...[...found].sort()])]
      .sort((a, b) => TONES.indexOf(kind.toneOf(a)) - TONES.indexOf(kind.toneOf(b)))
      .map((value) => chip(kind.key, value, kind.toneOf(value)));
  }
}

function chip(key, value, tone) {
  const click = () => address.toggle(key, value);
  return { value, button: html("button", { class: `chip ${tone}`, click }, value) };
}

function runChip(column) {
  return chip("on", columnTitle(column), "plain");
}

function chipGroup(title, chips) {
  const buttons = chips.map((each) => each.button);
  return (
    chips.length > 0 && html("div", { role: "group", "aria-label": title }, faint(title), buttons)
  );
}

function columnTitle(column) {
  return column.runs.at(-1).title;
}

function shownResults(test, columns) {
  return columns.map(({ run }) => test.results[run.index]).filter(Boolean);
}

// Those of the runs that share a column with the one shown, latest first.
function hiddenResults(test, columns) {
  const runs = gathered(columns, ({ runs, run }) => runs.filter((each) => each !== run));
  return resultsIn(test, runs).reverse();
}

function trendsOf(test, columns) {
  return gathered(columns, (column) => column.trendsOf.get(test.name));
}

function changesOf(test, columns) {
  return gathered(columns, ({ run }) => run.changesOf.get(test.name));
}

function differs(test, columns) {
  const statusIn = ({ run }) => test.results[run.index]?.status;
  return columns.some((column) => statusIn(column) !== statusIn(columns[0]));
}

function isCut(test, columns) {
  return columns.some(({ runs }) => runs.some((run) => test.results[run.index]?.is_cut));
}

function checkOf(finding) {
  return finding.check || "set-up";
}
