// Builds elements. Strings always become text, never markup.

const report = JSON.parse(document.getElementById("data").textContent);
const NOT_RUN = "not run";

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function faint(text) {
  return html("span", { class: "faint" }, text);
}

function toneOf(status) {
  if (report.failing.includes(status)) return "bad";
  if (status === "passed") return "good";
  return status === "skipped" || status === "excluded" ? "idle" : "odd";
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function extent(numbers) {
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}

// The multiples of 1, 2 or 5 times a power of ten that cover a range in about `count` steps.
function roundTicks(low, high, count) {
  const rough = (high - low || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

function numberText(value) {
  return Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });
}

function secondsText(seconds) {
  return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
}
