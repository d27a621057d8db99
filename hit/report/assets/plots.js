// The benchmarks' figures: a plot against size for each test and unit, and a table of the rest.

const PLOT = { width: 400, height: 190, left: 54, right: 24, top: 8, bottom: 20 };
const SERIES_COLOURS = 6;
const TREND_TONES = { worse: "bad", better: "good" };

function benchmarksSection() {
  const figures = report.runs.flatMap((run) =>
    run.tests.flatMap((test) =>
      test.measurements.map((figure) => ({
        ...figure,
        test: test.name,
        series: report.runs.length > 1 ? `${figure.name}, ${run.column}` : figure.name,
      })),
    ),
  );
  if (!figures.length) return null;
  const sized = groupBy(
    figures.filter((figure) => figure.size !== null),
    (figure) => `${figure.unit}\n${figure.test}`,
  );
  const single = groupBy(
    figures.filter((figure) => figure.size === null),
    (figure) => figure.test,
  );
  const plots = [...sized.keys()].sort().map((key) => plot(sized.get(key)));
  const key =
    "medians ± deviation" +
    (figures.some((figure) => figure.change)
      ? "; dashes are the baseline, rings a change beyond noise"
      : "");
  return html(
    "section",
    { id: "benchmarks" },
    html("h2", {}, "Benchmarks ", faint(key)),
    html("div", { class: "plots" }, plots, [...single.values()].map(figureTable)),
  );
}

function plot(figures) {
  const { test, unit } = figures[0];
  const x = sizeAxis(figures.map((figure) => figure.size));
  const y = valueAxis(
    figures.flatMap((figure) => [figure.median, figure.change?.from ?? figure.median]),
    unit,
  );
  const series = [...groupBy(figures, (figure) => figure.series)];
  const colour = (index) => `color: var(--series-${index % SERIES_COLOURS})`;
  return html(
    "figure",
    {},
    html("figcaption", {}, test, " ", faint(unit)),
    svg(
      "svg",
      {
        viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
        role: "img",
        "aria-label": `${test}, ${unit} against size`,
      },
      y.ticks.map((tick) => [
        svg("line", {
          class: "grid",
          x1: PLOT.left,
          x2: PLOT.width - PLOT.right,
          y1: y.at(tick),
          y2: y.at(tick),
        }),
        svg(
          "text",
          { x: PLOT.left - 6, y: y.at(tick) + 4, "text-anchor": "end" },
          numberText(tick),
        ),
      ]),
      x.ticks.map((tick) =>
        svg("text", { x: x.at(tick), y: PLOT.height - 4, "text-anchor": "middle" }, sizeText(tick)),
      ),
      series.map(([, points], index) => svg("g", { style: colour(index) }, curve(points, x, y))),
    ),
    html(
      "p",
      { class: "legend" },
      series.map(([name], index) => html("span", { style: colour(index) }, `● ${name}`)),
    ),
  );
}

function curve(figures, x, y) {
  figures.sort((a, b) => a.size - b.size);
  const points = (some, valueOf) =>
    some.map((figure) => `${x.at(figure.size)},${y.at(valueOf(figure))}`);
  const band = [
    ...points(figures, (f) => f.median + f.deviation),
    ...points(figures, (f) => f.median - f.deviation).reverse(),
  ];
  const compared = figures.filter((figure) => figure.change);
  return [
    svg("polygon", { class: "noise", points: band.join(" ") }),
    compared.length > 0 &&
      svg("polyline", {
        class: "curve before",
        points: points(compared, (f) => f.change.from).join(" "),
      }),
    svg("polyline", { class: "curve", points: points(figures, (f) => f.median).join(" ") }),
    figures.map((figure) => {
      const tone = TREND_TONES[figure.change?.trend];
      const hint = svg(
        "title",
        {},
        `${figureTitle(figure)}\n${valueText(figure)}\n${changeText(figure)}`,
      );
      return svg(
        "circle",
        { class: tone ?? "", cx: x.at(figure.size), cy: y.at(figure.median), r: tone ? 5 : 2.2 },
        hint,
      );
    }),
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

function figureTable(figures) {
  const rows = [...groupBy(figures, (figure) => figure.name).values()]
    .flat()
    .map((figure) =>
      html(
        "tr",
        {},
        html("td", {}, figure.series),
        html("td", {}, valueText(figure)),
        html(
          "td",
          { class: TREND_TONES[figure.change?.trend] ?? "faint", title: changeText(figure) },
          figure.change?.percent,
        ),
      ),
    );
  return html("figure", {}, html("figcaption", {}, figures[0].test), html("table", {}, rows));
}

function figureTitle(figure) {
  return (
    (figure.series ?? figure.name) + (figure.size === null ? "" : ` at ${sizeText(figure.size)}`)
  );
}

function valueText({ median, deviation, unit }) {
  return `${numberText(median)} ± ${numberText(deviation)} ${unit}`;
}

function changeText({ change }) {
  return change ? `${change.percent} from ${numberText(change.from)}: ${change.trend}` : "";
}

function sizeText(bytes) {
  const power = [3, 2, 1].find((each) => bytes >= 1024 ** each) ?? 0;
  return `${Number((bytes / 1024 ** power).toPrecision(4))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
