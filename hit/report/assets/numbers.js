// Sorts, rounds and spells values.

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// As `flatMap`, which is several times slower. `listOf` may return nothing.
function gathered(items, listOf) {
  const all = [];
  for (const item of items) for (const each of listOf(item) ?? []) all.push(each);
  return all;
}

function extent(numbers) {
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}

function leastBy(items, costOf) {
  return items.reduce((best, item) => (costOf(item) < costOf(best) ? item : best), items[0]);
}

function clamped(value, low, high) {
  return Math.max(low, Math.min(value, high));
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
  const isPlain = !value || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e7);
  return isPlain
    ? value.toLocaleString("en", { maximumSignificantDigits: 3 })
    : Number(value.toPrecision(3)).toExponential();
}

function countText(count, noun = "") {
  return count.toLocaleString("en") + (noun && ` ${noun}${count === 1 ? "" : "s"}`);
}

function secondsText(seconds) {
  return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
}

function durationText(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 120) return secondsText(seconds);
  const parts = [
    minutes >= 60 && `${Math.floor(minutes / 60)} h`,
    minutes % 60 && `${minutes % 60} min`,
  ];
  return parts.filter(Boolean).join(" ");
}

function dateText(seconds) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return seconds > 0 ? new Date(1000 * seconds).toLocaleString("en-GB", style) : "";
}

function sizeText(bytes) {
  const power = [3, 2, 1].find((each) => bytes >= 1024 ** each) ?? 0;
  return `${Number((bytes / 1024 ** power).toPrecision(4))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
