// The list of tests, as the address asks for it. Rows are made as they scroll into view.

const ROWS_AT_ONCE = 60;
// Each gives a test its place, and names break ties.
const ORDERS = {
  "Failures first": urgency,
  "By name": () => 0,
  "Slowest first": (test, scope) =>
    -extent([0, ...shownResults(test, scope).map((result) => result.seconds ?? 0)])[1],
};

class TestList {
  #filters = new Filters();
  #search;
  #question;
  #isTyping = false;
  #matching = [];
  #first = 0;
  #input = html("input", {
    type: "search",
    placeholder: 'Search names, reasons and output; "quote" a phrase',
    "aria-label": "Search",
    input: () => {
      // A whole query is one step for Back, however many keys it took.
      address.change({ q: this.#input.value }, { amends: this.#isTyping });
      this.#isTyping = true;
    },
    change: () => (this.#isTyping = false),
  });
  #order = html(
    "select",
    { "aria-label": "Order", change: () => address.change({ order: this.#order.value }) },
    Object.keys(ORDERS).map((name) => html("option", {}, name)),
  );
  #count = html("span", { class: "faint", id: "count", role: "status" });
  #clear = link("Clear", () => {
    address.change(TestList.#NO_QUESTION);
    this.#input.focus();
  });
  #warning = html("p", { class: "odd", id: "warning", role: "status" });
  #earlier = link("", () => this.#addEarlierRows());
  #rows = html("div", {
    class: "rows",
    keydown: (event) => event.target.matches(".row") && this.#onKey(event),
    focusin: (event) => event.target.matches(".row") && this.#makeTabStop(event.target),
  });
  #end = html("div", { style: "height: 1px" });
  #list = html("div", { class: "list", tabindex: -1 }, this.#earlier, this.#rows, this.#end);
  #watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && this.#addRows(), {
    root: this.#list,
    rootMargin: "400px",
  });
  #onKey = onKeys({
    ArrowDown: ({ target }) => target.parentNode.nextSibling?.firstChild.focus(),
    ArrowUp: ({ target }) => {
      if (!target.parentNode.previousSibling) this.#addEarlierRows();
      target.parentNode.previousSibling?.firstChild.focus();
    },
  });
  element = section(
    "tests",
    "Tests",
    "↑ ↓ move between rows, / searches",
    html("div", { class: "controls" }, this.#input, this.#order, this.#count, this.#clear),
    this.#filters.element,
    this.#warning,
    // Outside of what scrolls, the head can never cover a row.
    headRow(this.#filters.columns),
    this.#list,
  );

  static #NO_QUESTION = Object.fromEntries(["q", ...FILTER_KEYS].map((key) => [key, ""]));

  get hasEveryChosenFilter() {
    return this.#filters.hasEveryChosenChip;
  }

  update() {
    const question = JSON.stringify(["q", "order", ...FILTER_KEYS].map((key) => address.all(key)));
    if (question !== this.#question) {
      this.#question = question;
      this.#answer();
    }
    for (const row of this.#rows.children) this.#syncRow(row);
  }

  show(name) {
    const isListed = this.#matching.includes(testsByName.get(name));
    address.change({ ...(!isListed && TestList.#NO_QUESTION), test: name });
    this.revealOpenTest();
  }

  revealOpenTest() {
    this.#isTyping = false;
    const places = address.all("test").map((name) => this.#matching.indexOf(testsByName.get(name)));
    const index = places.findLast((place) => place >= 0);
    if (index === undefined) return;
    if (!this.#rows.children[index - this.#first]) this.#displayFrom(index);
    const row = this.#rows.children[index - this.#first];
    this.#list.scrollTop = row.offsetTop;
    this.element.scrollIntoView({ block: "nearest" });
    row.firstChild.focus();
  }

  focusSearch() {
    this.#input.focus();
  }

  #answer() {
    const { scope } = this.#filters;
    const runs = scope.flatMap((column) => column.runs);
    const search = (this.#search = new Search(address.one("q")));
    const inScope = allTests.filter((test) => runs.some((run) => test.results[run.index]));
    const found = search.isEmpty ? inScope : inScope.filter((test) => search.finds(test, runs));
    const order = Object.hasOwn(ORDERS, address.one("order"))
      ? address.one("order")
      : "Failures first";
    this.#matching = this.#filters
      .apply(found)
      .map((test) => [ORDERS[order](test, scope), test])
      .sort((a, b) => a[0] - b[0])
      .map(([, test]) => test);

    this.#input.value = address.one("q");
    this.#order.value = order;
    this.#count.textContent = `${countText(this.#matching.length)} of ${countText(allTests.length)}`;
    this.#clear.hidden = !Object.keys(TestList.#NO_QUESTION).some((key) => address.one(key));
    const cut = search.isEmpty ? 0 : inScope.filter((test) => isCut(test, scope)).length;
    this.#warning.textContent = cut
      ? `The output of ${countText(cut, "test")} was cut, and the search misses what was left out.`
      : "";
    this.#displayFrom(0);
  }

  #displayFrom(first) {
    this.#setFirst(first);
    this.#rows.replaceChildren();
    this.#addRows();
    this.#list.scrollTop = 0;
    if (this.#rows.firstChild) this.#makeTabStop(this.#rows.firstChild.firstChild);
  }

  #setFirst(first) {
    this.#first = first;
    this.#earlier.textContent = `Show more of the ${countText(first)} above`;
    this.#earlier.hidden = !first;
  }

  #addRows() {
    const next = this.#first + this.#rows.childElementCount;
    this.#rows.append(...this.#rowsBetween(next, next + ROWS_AT_ONCE));
    // Watching afresh reports the end again if it is still in view.
    this.#watcher.disconnect();
    if (next + ROWS_AT_ONCE < this.#matching.length) this.#watcher.observe(this.#end);
  }

  #addEarlierRows() {
    const first = Math.max(0, this.#first - ROWS_AT_ONCE);
    this.#rows.prepend(...this.#rowsBetween(first, this.#first));
    this.#setFirst(first);
  }

  #rowsBetween(from, to) {
    const { columns, scope } = this.#filters;
    return this.#matching.slice(from, to).map((test) => {
      const summary = rowSummary(test, { columns, scope }, this.#search);
      summary.addEventListener("click", (event) => {
        event.preventDefault();
        address.toggle("test", test.name);
      });
      return this.#syncRow(html("details", { "data-test": test.name }, summary));
    });
  }

  #syncRow(row) {
    const isOpen = address.all("test").includes(row.dataset.test);
    if (isOpen === row.open) return row;
    row.open = isOpen;
    while (row.children[1]) row.lastChild.remove();
    const test = testsByName.get(row.dataset.test);
    return filled(row, {}, isOpen ? testDetails(test, this.#filters.columns, this.#search) : []);
  }

  // With one stop for all rows, Tab gets past the list however long it is.
  #makeTabStop(summary) {
    for (const each of this.#rows.querySelectorAll(".row[tabindex='0']")) each.tabIndex = -1;
    summary.tabIndex = 0;
  }
}

function urgency(test, scope) {
  const [shown, changes] = [shownResults(test, scope), changesOf(test, scope)];
  if (changes.some((change) => change.title === "newly failing")) return 0;
  if (shown.some(fails)) return 1;
  if (changes.some((change) => change.title === "figures worse")) return 2;
  if (trendsOf(test, scope).length || shown.some((result) => result.status === "flaky")) return 3;
  if (hiddenResults(test, scope).some(fails)) return 4;
  return shown.some((result) => result.status === NOT_RUN) ? 5 : 6;
}
