// The page's state lives in its address, so that a link, a reload and Back all restore it.

class Address extends EventTarget {
  #values = new URLSearchParams(location.hash.slice(1));

  constructor() {
    super();
    addEventListener("popstate", () => {
      this.#values = new URLSearchParams(location.hash.slice(1));
      this.dispatchEvent(new Event("change"));
      this.dispatchEvent(new Event("arrival"));
    });
  }

  one(key) {
    return this.#values.get(key) ?? "";
  }

  all(key) {
    return this.#values.getAll(key);
  }

  // Each change is a value or a list of them. One that `amends` is no step for Back.
  change(changes, { amends = false } = {}) {
    const before = `${this.#values}`;
    for (const [key, values] of Object.entries(changes)) {
      this.#values.delete(key);
      for (const value of [values].flat()) if (value) this.#values.append(key, value);
    }
    this.#values.sort();
    if (`${this.#values}` === before) return;
    history[amends ? "replaceState" : "pushState"](null, "", `#${this.#values}`);
    this.dispatchEvent(new Event("change"));
  }

  toggle(key, value) {
    const values = new Set(this.all(key));
    if (!values.delete(value)) values.add(value);
    this.change({ [key]: [...values] });
  }
}

const address = new Address();

// A column of many runs shows the one that the address names, or else the latest.
function shownRun(column) {
  return column.runs.find((run) => address.all("run").includes(run.title)) ?? column.runs.at(-1);
}

function showRun(chosen) {
  const runs = report.columns.map((each) => (each.runs.includes(chosen) ? chosen : shownRun(each)));
  const earlier = runs.filter((run, index) => run !== report.columns[index].runs.at(-1));
  address.change({ run: earlier.map((run) => run.title) });
}
