// The scales of the timeline and of the plots.

const PLOT = { width: 400, height: 200, left: 54, right: 24, top: 10, bottom: 22 };

function timeTicks(from, span, width) {
  const [unit, seconds] = span > 4 * 3600 ? ["h", 3600] : span > 600 ? ["min", 60] : ["s", 1];
  const ticks = roundTicks(from / seconds, (from + span) / seconds, Math.max(2, width / 100));
  return ticks
    .map((tick) => ({ tick, x: (width * (tick * seconds - from)) / span }))
    .filter(({ x }) => x >= 0 && x < width - 40)
    .map(({ tick, x }) => [
      svg("line", { class: "tick", x1: x, x2: x, y1: 0, y2: 16 }),
      svg("text", { x: x + 4, y: 14 }, `${Number(tick.toPrecision(12))} ${unit}`),
    ]);
}

function plotAxes(x, y) {
  const right = PLOT.width - PLOT.right;
  return [
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: PLOT.left, x2: right, y1: y.at(tick), y2: y.at(tick) }),
      svg("text", { x: PLOT.left - 9, y: y.at(tick) + 4, "text-anchor": "end" }, numberText(tick)),
    ]),
    x.ticks.map((tick) =>
      svg("text", { x: x.at(tick), y: PLOT.height - 4, "text-anchor": "middle" }, sizeText(tick)),
    ),
  ];
}

function sizeAxis(sizes) {
  const position = (size) => Math.log2(Math.max(size, 0.5));
  const [low, high] = extent(sizes.map(position));
  const width = PLOT.width - PLOT.left - PLOT.right;
  const at = (size) =>
    PLOT.left + width * (high > low ? (position(size) - low) / (high - low) : 0.5);
  const ticks = [];
  for (const size of [...sizes].sort((a, b) => a - b)) {
    if (!ticks.length || at(size) - at(ticks.at(-1)) >= 55) ticks.push(size);
  }
  return { at, ticks };
}

// A rate is linear from zero, which shows where it levels off. Times span decades.
function valueAxis(values, unit) {
  const [low, high] = extent(values);
  const isLogarithmic = !unit.endsWith("/s") && low > 0 && high > 20 * low;
  const ticks = isLogarithmic
    ? powersOfTen(low, high)
    : roundTicks(Math.min(low, 0), Math.max(high, 0), 5);
  const position = isLogarithmic ? Math.log10 : (value) => value;
  const [bottom, top] = [ticks[0], ticks.at(-1)];
  const height = PLOT.height - PLOT.top - PLOT.bottom;
  const within = (value) => Math.min(Math.max(value, bottom), top);
  const at = (value) =>
    PLOT.top +
    (height * (position(top) - position(within(value)))) / (position(top) - position(bottom));
  return { at, ticks };
}

function powersOfTen(low, high) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const step = Math.ceil((last - first) / 8);
  return Array.from(
    { length: Math.ceil((last - first) / step) + 1 },
    (_, index) => 10 ** (first + index * step),
  );
}
